package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"qtr/internal/sandbox"
	"qtr/qa"
	testrun "qtr/qa/observe/run"
)

// runFlags name the project's test command. Nothing but --run makes qtr run a patch.
type runFlags struct {
	command   *cobra.Command
	options   testrun.Options
	gigabytes float64
}

func addRunFlags(command *cobra.Command) *runFlags {
	f, flags := &runFlags{command: command}, command.Flags()
	flags.StringVar(&f.options.Command, "run", "", "run this test `command` with each patch, in a sandbox, on a copy of --repo")
	flags.DurationVar(&f.options.Budget, "run-budget", testrun.DefaultBudget, "how long to search for inputs that tell a bug's patches apart; 0 for no search")
	flags.DurationVar(&f.options.Timeout, "run-timeout", testrun.DefaultTimeout, "how long one run of the tests may take")
	flags.Float64Var(&f.gigabytes, "run-memory", sandbox.DefaultMemory>>30, "the `gigabytes` of memory that one run of the tests may use")
	flags.StringArrayVar(&f.options.Sandbox.Pass, "run-env", nil, "give the tests this `variable`, as NAME or NAME=VALUE")
	flags.StringArrayVar(&f.options.Sandbox.Mounts, "run-mount", nil, "let the tests read this file or `folder`")
	flags.BoolVar(&f.options.Sandbox.Unconfined, "no-sandbox", false, "run the patches with all your rights, as in a throw-away container")
	return f
}

func (f *runFlags) enabled() bool { return f.command.Flags().Changed("run") }

func (f *runFlags) configure(c console, settings *qa.Settings) (err error) {
	flags := f.command.Flags()
	if !f.enabled() {
		for _, name := range []string{"run-budget", "run-timeout", "run-memory", "run-env", "run-mount", "no-sandbox"} {
			if flags.Changed(name) {
				return usageErrorf("--%s needs the test command in --run", name)
			}
		}
		return nil
	}
	switch {
	case !flags.Changed("repo") && !flags.Changed("base") && !flags.Changed("ref"):
		return usageErrorf("--run needs the project's folder in --repo")
	case !(f.gigabytes > 0 && f.gigabytes < 1<<20) || f.options.Timeout <= 0:
		return usageErrorf("--run-memory and --run-timeout must be above 0")
	}
	f.options.Sandbox.Environ, f.options.Sandbox.Memory = os.Environ(), int64(f.gigabytes*(1<<30))
	settings.Run, err = testrun.New(c.Context(), f.options)
	switch {
	case errors.As(err, new(*sandbox.UnavailableError)):
		return fmt.Errorf("--run will not run patches unprotected: %w. In a throw-away container, pass --no-sandbox", err)
	case err != nil && c.Context().Err() == nil:
		return usageErrorf("%w", err)
	}
	return err
}

func checkSandbox(ctx context.Context, _ string) (string, error) {
	box, err := sandbox.New(ctx, sandbox.Options{Environ: os.Environ()})
	if err != nil {
		return "", fmt.Errorf("for --run, %w", err)
	}
	return "bubblewrap, " + box.Program(), nil
}
