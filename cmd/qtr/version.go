package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"qtr/qa"
)

// version is set by the Makefile.
var version = "development"

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of qtr and of its built-in model",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			model, err := qa.ReadName("")
			if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "qtr %s (%s, %s/%s), model %s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, model)
			}
			return err
		},
	}
}
