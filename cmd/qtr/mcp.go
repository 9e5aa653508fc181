package main

import (
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"qtr/serve/agent"
)

type mcpOptions struct {
	service *serviceFlags
	locator *locatorFlags
}

func newMCPCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer score, rank and locate to a coding agent, over standard input and output",
		Example: "  qtr mcp --repo .",
		Args:    cobra.NoArgs,
	}
	o := &mcpOptions{addServiceFlags(command), addLocatorFlags(command)}
	command.RunE = func(command *cobra.Command, _ []string) error { return runMCP(command, o) }
	return command
}

func runMCP(c console, o *mcpOptions) error {
	service, err := o.service.open(c)
	if err != nil {
		return err
	}
	if service.Locator, err = o.locator.open(c); err != nil {
		return err
	}
	transport := &mcp.IOTransport{Reader: io.NopCloser(c.InOrStdin()), Writer: unclosed{c.OutOrStdout()}}
	ctx := withoutProgress(c.Context())
	if err := agent.NewServer(service, version, o.service.log(c)).Run(ctx, transport); ctx.Err() == nil {
		return err
	}
	return nil
}

// unclosed is standard output, which is not the transport's to close.
type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
