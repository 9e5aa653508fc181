package main

import (
	"fmt"

	"github.com/spf13/cobra"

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
