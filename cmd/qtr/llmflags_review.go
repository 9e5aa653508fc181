package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"qtr/qa"
	"qtr/qa/observe/review"
)

// reviewFlags have the LLM review patches.
type reviewFlags struct {
	llm        *llmFlags
	weight     float64
	candidates int
}

func addReviewFlags(command *cobra.Command, llm *llmFlags) *reviewFlags {
	f, flags := &reviewFlags{llm: llm}, command.Flags()
	flags.Float64Var(&f.weight, "llm-weight", 0, "how far the LLM's review counts, as a `weight` from 0 to 1 (default: by a built-in test of the model)")
	flags.IntVar(&f.candidates, "llm-candidates", 0, fmt.Sprintf("review a bug's best `n` candidates, and more until one convinces (default %d)", review.DefaultRound))
	return f
}

func (f *reviewFlags) configure(_ console, settings *qa.Settings) (err error) {
	if f.llm.command.Flags().Changed("llm-weight") {
		settings.LLMWeight = &f.weight
	}
	settings.LLMCandidates = f.candidates
	if err := settings.Check(); err != nil {
		return usageErrorf("%w", err)
	}
	settings.LLM, err = f.llm.client()
	return err
}

// checks has doctor give the built-in test to the LLM, if one is named.
func (f *llmFlags) checks() []check {
	client, err := f.client()
	if client == nil && err == nil {
		return nil
	}
	return []check{{"llm", true, func(ctx context.Context, _ string) (string, error) {
		if err != nil {
			return "", err
		}
		grade, err := (&review.Exam{Client: client}).Grade(ctx)
		if err != nil {
			return "", fmt.Errorf("it did not finish the built-in test: %w", err)
		}
		name, err := client.Model(ctx)
		if grade.Weight() == 0 {
			return "", fmt.Errorf("%s %s, so its reviews have weight 0; --llm-weight overrules that", name, grade)
		}
		return fmt.Sprintf("%s %s, so its reviews have weight %g", name, grade, grade.Weight()), err
	}}}
}
