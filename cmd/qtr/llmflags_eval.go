package main

import (
	"context"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/eval"
)

// evalReviewFlags have eval measure an LLM's review.
type evalReviewFlags struct {
	review *reviewFlags
	sample int
}

func addEvalReviewFlags(command *cobra.Command) *evalReviewFlags {
	f := &evalReviewFlags{review: addReviewFlags(command, addLLMFlags(command))}
	command.Flags().IntVar(&f.sample, "sample", 0, "with an LLM: draw `n` bugs with both labels by --seed, with up to four patches each (default: all rows)")
	return f
}

// An evaluator is eval.Run, or its like.
type evaluator func(context.Context, *corpus.Corpus, eval.Options) (*eval.Result, error)

// choose returns eval.Run unless an LLM is named.
func (f *evalReviewFlags) choose(c console, options eval.Options) (evaluator, error) {
	review := eval.ReviewOptions{Options: options, Sample: f.sample}
	switch err := f.review.configure(c, &review.Settings); {
	case err != nil:
		return nil, err
	case review.Settings.LLM == nil && f.sample != 0:
		return nil, usageErrorf("--sample is for measuring an LLM; name one with --llm or --llm-command")
	case review.Settings.LLM == nil:
		return eval.Run, nil
	}
	if err := review.Check(); err != nil {
		return nil, usageErrorf("%w", err)
	}
	return func(ctx context.Context, labelled *corpus.Corpus, _ eval.Options) (*eval.Result, error) {
		return eval.Review(ctx, labelled, review)
	}, nil
}
