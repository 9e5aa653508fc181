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
	flags, locator := addServiceFlags(command), addLocatorFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		service, err := flags.open(command)
		if err != nil {
			return err
		}
		if service.Locator, err = locator.open(command); err != nil {
			return err
		}
		transport := &mcp.IOTransport{Reader: io.NopCloser(command.InOrStdin()), Writer: unclosed{command.OutOrStdout()}}
		ctx := withoutProgress(command.Context())
		if err := agent.NewServer(service, version, flags.log(command)).Run(ctx, transport); ctx.Err() == nil {
			return err
		}
		return nil
	}
	return command
}

// unclosed is standard output, which is not the transport's to close.
type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
