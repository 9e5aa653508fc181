package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/locate"
	"qtr/locate/rank"
)

// judgeFlags say what an LLM is asked about commits.
type judgeFlags struct {
	llm      *llmFlags
	settings rank.Judge
}

func addJudgeFlags(command *cobra.Command) *judgeFlags {
	f := &judgeFlags{llm: addLLMFlags(command)}
	flags := command.Flags()
	flags.IntVar(&f.settings.Verdicts, "llm-top", 0, fmt.Sprintf("how many `commits` the LLM judges against the advisory (default %d; llm-spl 100)", rank.DefaultVerdicts))
	flags.IntVar(&f.settings.Pairs, "llm-pairs", 0, fmt.Sprintf("how many `commits` it compares with each other (default %d; llm-spl 8)", rank.DefaultPairs))
	flags.IntVar(&f.settings.Tokens, "llm-tokens", 0, fmt.Sprintf("the `length` of a commit in a prompt (default %d)", rank.DefaultTokens))
	return f
}

// judge returns nil without --llm.
func (f *judgeFlags) judge() (_ *rank.Judge, err error) {
	if s := f.settings; min(s.Verdicts, s.Pairs, s.Tokens) < 0 || max(s.Verdicts, s.Pairs) > locate.MaxTop {
		return nil, usageErrorf("--llm-top, --llm-pairs and --llm-tokens cannot be negative, and the first two are at most %d", locate.MaxTop)
	}
	if f.settings.Client, err = f.llm.client(); f.settings.Client == nil {
		return nil, err
	}
	return &f.settings, nil
}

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
	flags.IntVar(&f.judged, "llm-advisories", 0, "ask the LLM about only `n` advisories, drawn at random; 0 is all")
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
			return nil, usageErrorf("--model %s needs --llm", method)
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
