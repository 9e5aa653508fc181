package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/eval"
	"qtr/qa/train"
)

// storedRuns is the flag by which train and eval replay what --run found.
type storedRuns struct{ path string }

func addStoredRunsFlag(command *cobra.Command) *storedRuns {
	f := new(storedRuns)
	command.Flags().StringVar(&f.path, "runs", "", "a `file` that 'qtr rank --run --format jsonl' wrote for patches of the corpus")
	return f
}

// read returns nil without the flag.
func (f *storedRuns) read() (train.Runs, error) {
	if f.path == "" {
		return nil, nil
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return train.ReadRuns(f.path, file)
}

// choose returns the evaluation of the runs, or the other one without the flag.
func (f *storedRuns) choose(command *cobra.Command, options eval.Options, other evaluator) (evaluator, error) {
	runs, err := f.read()
	if runs == nil {
		return other, err
	}
	if flags := command.Flags(); flags.Changed("protocol") || flags.Changed("llm") || flags.Changed("llm-command") {
		return nil, usageErrorf("--runs measures the patches in its file, and takes no --protocol or --llm")
	}
	if err := options.CheckRuns(); err != nil {
		return nil, usageErrorf("%w", err)
	}
	return func(ctx context.Context, labelled *corpus.Corpus, options eval.Options) (*eval.Result, error) {
		return eval.Runs(ctx, labelled, runs, options)
	}, nil
}
