package main

import (
	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/locate"
)

// datasetFlags name labelled advisories and their clones.
type datasetFlags struct {
	advisories, repos string
	folds, judged     int
	seed              uint64
	judges            *judgeFlags
}

func addDatasetFlags(command *cobra.Command) *datasetFlags {
	f := &datasetFlags{judges: addJudgeFlags(command)}
	flags := command.Flags()
	flags.StringVar(&f.advisories, "advisories", "", "JSON Lines `file` of advisories with their fixes, or its folder")
	flags.StringVar(&f.repos, "repos", "", "`folder` that holds a clone of each repository, as OWNER/NAME")
	flags.IntVar(&f.folds, "folds", 5, "number of folds, each of whole repositories")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of all random choices")
	flags.IntVar(&f.judged, "llm-advisories", 0, "ask the LLM about only `n` advisories, drawn at random, half with several fixes; 0 is all")
	return f
}

// load checks the flags, and that the methods can run, before the slow work of indexing.
func (f *datasetFlags) load(command *cobra.Command, methods ...string) (*locate.Dataset, error) {
	if f.advisories == "" || f.repos == "" {
		return nil, usageErrorf("give --advisories and --repos")
	}
	if f.folds < 2 || f.judged < 0 {
		return nil, usageErrorf("--folds must be 2 or more, and --llm-advisories cannot be negative")
	}
	judge, err := f.judges.judge()
	if err != nil {
		return nil, err
	}
	for _, method := range methods {
		if _, err := locate.NewRanker(method); err != nil {
			return nil, usageErrorf("--model: %w", err)
		}
		if method == locate.LLMSPL && judge == nil {
			return nil, usageErrorf("--model %s needs --llm or --llm-command", method)
		}
	}
	labelled, err := advisory.ReadLabelled(f.advisories)
	if err != nil {
		return nil, err
	}
	dataset, err := locate.NewDataset(command.Context(), labelled, f.repos, f.folds, f.seed)
	if err == nil && judge != nil {
		judge.Strict = true // Answers are cached, so a second run goes on where this one failed.
		dataset.Consult(judge, f.judged)
	}
	return dataset, err
}
