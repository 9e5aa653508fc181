package main

import (
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"qtr/serve/agent"
)

func newMCPCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer score, rank and locate to a coding agent, over standard input and output",
		Example: "  qtr mcp --repo .",
		Args:    cobra.NoArgs,
	}
	f := addServiceFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error { return runMCP(command, f) }
	return command
}

func runMCP(c console, f *serviceFlags) error {
	service, err := f.open(c)
	if err != nil {
		return err
	}
	transport := &mcp.IOTransport{Reader: io.NopCloser(c.InOrStdin()), Writer: unclosed{c.OutOrStdout()}}
	ctx := withoutProgress(c.Context())
	if err := agent.NewServer(service, version, f.log(c)).Run(ctx, transport); ctx.Err() == nil {
		return err
	}
	return nil
}

// unclosed is standard output, which is not the transport's to close.
type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
