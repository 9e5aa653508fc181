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
	flags.IntVar(&f.settings.Verdicts, "llm-top", 0, fmt.Sprintf("how many `commits` the LLM compares with the advisory (default %d; llm-spl 100)", rank.DefaultVerdicts))
	flags.IntVar(&f.settings.Pairs, "llm-pairs", 0, "how many `commits` llm-spl has it compare in pairs (default 8)")
	flags.IntVar(&f.settings.Tokens, "llm-tokens", 0, fmt.Sprintf("the `length` of a commit in a prompt (default %d)", rank.DefaultTokens))
	flags.Float64(llmWeightFlag, 0, "how far the LLM's answer counts, as a `weight` from 0 to 1 (default: as trained, or by a built-in test of the model)")
	return f
}

const llmWeightFlag = "llm-weight"

// givenWeight returns nil without --llm-weight.
func givenWeight(command *cobra.Command) (*float64, error) {
	if !command.Flags().Changed(llmWeightFlag) {
		return nil, nil
	}
	weight, err := command.Flags().GetFloat64(llmWeightFlag)
	if err != nil || !(0 <= weight && weight <= 1) {
		return nil, usageErrorf("--llm-weight must be from 0 to 1")
	}
	return &weight, nil
}

// judge returns nil without an LLM.
func (f *judgeFlags) judge() (_ *rank.Judge, err error) {
	if s := f.settings; min(s.Verdicts, s.Pairs, s.Tokens) < 0 || max(s.Verdicts, s.Pairs) > locate.MaxTop {
		return nil, usageErrorf("--llm-top, --llm-pairs and --llm-tokens cannot be negative, and the first two are at most %d", locate.MaxTop)
	}
	if f.settings.Weight, err = givenWeight(f.llm.command); err != nil {
		return nil, err
	}
	if f.settings.Client, err = f.llm.client(); f.settings.Client == nil {
		return nil, err
	}
	return &f.settings, nil
}
