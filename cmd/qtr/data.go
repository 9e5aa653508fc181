package main

import (
	"github.com/spf13/cobra"
)

func newDataCommand() *cobra.Command {
	return newGroupCommand("data", "Build, check and count corpora of labelled patches",
		newDataImportCommand(), newDataFetchCommand(), newDataMineCommand(), newDataCheckCommand(), newDataStatsCommand())
}

// newGroupCommand returns a command that only holds others. Unlike cobra's own, it refuses a misspelt one.
func newGroupCommand(name, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(children...)
	return command
}

// addCorpusArgument lets a command take its corpus as an argument or as --corpus.
func addCorpusArgument(command *cobra.Command) func(args []string) (string, error) {
	command.Args = cobra.MaximumNArgs(1)
	dir := command.Flags().String("corpus", "", "the corpus `folder`")
	return func(args []string) (string, error) {
		switch {
		case len(args) == 1 && *dir == "":
			return args[0], nil
		case len(args) == 0 && *dir != "":
			return *dir, nil
		}
		return "", usageErrorf("name one corpus folder")
	}
}
