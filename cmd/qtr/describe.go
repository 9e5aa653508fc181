package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qtr/internal/sheet"
	"qtr/qa"
)

func newDescribeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "describe --patch FILE|-",
		Short: "Say in words what a patch does",
		Long: `Say in words what a patch does: by its commit message if it has one, by an LLM with --llm,
and otherwise by the built-in describer, which needs no network.`,
		Example: "  git diff | qtr describe --patch -",
		Args:    cobra.NoArgs,
	}
	patches, llm, format := addPatchFlags(command), addLLMFlags(command), addFormat(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := patches.check(); err != nil {
			return err
		}
		client, err := llm.client()
		if err != nil {
			return err
		}
		candidate, err := patches.load(command)
		if err != nil {
			return err
		}
		if err := patches.try(command, "", &candidate); err != nil {
			return err
		}
		told, err := qa.Describe(command.Context(), candidate, client)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		switch format.value {
		case "text":
			_, err = fmt.Fprintln(out, printable(told.Text))
			return err
		case "csv":
			return sheet.Write(out, []string{"description", "source", "files", "added", "removed"},
				append([]string{told.Text, string(told.Source)}, integerCells(told.Files, told.Added, told.Removed)...))
		}
		return writeJSON(out, format.value, told)
	}
	return command
}
