package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"qtr/internal/progress"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "qtr",
		Short:         "Tell whether a change is the answer to a problem",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRankCommand(),
		newFilterCommand(),
		newScoreCommand(),
		newDescribeCommand(),
		newLocateCommand(),
		newSetupCommand(),
		newDoctorCommand(),
		newTrainCommand(),
		newEvalCommand(),
		newServeCommand(),
		newWorkerCommand(),
		newMCPCommand(),
		newDataCommand(),
		newVersionCommand(),
	)
	return root
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	markFailures(root)
	command, err := root.ExecuteContextC(progress.With(ctx, stderr))
	return reportError(command, err)
}
