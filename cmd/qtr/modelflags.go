package main

import (
	"context"

	"github.com/spf13/cobra"

	"qtr/eval/bats"
	"qtr/eval/codevec"
	"qtr/model/bert"
	"qtr/qa"
)

// modelFlags choose the model that judges patches, and adjust it.
type modelFlags struct {
	model, history    string
	threshold, cutoff float64
	settings          qa.Settings
	llm               *llmFlags
}

func addModelFlags(command *cobra.Command) *modelFlags {
	f := &modelFlags{llm: addLLMFlags(command)}
	flags := command.Flags()
	flags.StringVar(&f.model, "model", "default", "the `model`: default, quatrain, bats, or a file made by 'qtr train'")
	flags.Float64Var(&f.threshold, "threshold", 0, "keep patches with at least this `score` (default: set by --recall)")
	flags.Float64Var(&f.settings.Recall, "recall", 0, "set the threshold to keep this `share` of correct patches (default 0.9)")
	flags.Float64Var(&f.settings.BaseRate, "base-rate", 0, "the `share` of your tool's patches that are correct, if you know it")
	flags.StringVar(&f.history, "corpus", "", "for --model bats: the `folder` of earlier failing tests and their fixes")
	flags.Float64Var(&f.cutoff, "cutoff", bats.DefaultCutoff, "for --model bats: the least `similarity` of a neighbouring test")
	return f
}

func (f *modelFlags) open(command *cobra.Command) (qa.Scorer, error) {
	settings, err := f.checkedSettings(command)
	if err != nil {
		return nil, err
	}
	if f.model == "bats" {
		return f.openBATS(command.Context(), settings)
	}
	if f.history != "" || command.Flags().Changed("cutoff") {
		return nil, usageErrorf("--corpus and --cutoff are for --model bats; 'qtr train' makes a model from a corpus")
	}
	model, err := qa.Open(command.Context(), f.model)
	if err != nil {
		return nil, err
	}
	return model.With(settings)
}

func (f *modelFlags) checkedSettings(command *cobra.Command) (settings qa.Settings, err error) {
	settings, changed := f.settings, command.Flags().Changed
	if changed("threshold") {
		settings.Threshold = &f.threshold
	}
	if changed("recall") && settings.Recall == 0 || changed("base-rate") && settings.BaseRate == 0 {
		return settings, usageErrorf("--recall and --base-rate must be above 0")
	}
	if err := settings.Check(); err != nil {
		return settings, usageErrorf("%w", err)
	}
	settings.LLM, err = f.llm.client()
	return settings, err
}

func (f *modelFlags) openBATS(ctx context.Context, settings qa.Settings) (qa.Scorer, error) {
	switch {
	case f.history == "":
		return nil, usageErrorf("--model bats needs its history in --corpus")
	case settings.Recall != 0 || settings.BaseRate != 0 || settings.LLM != nil:
		return nil, usageErrorf("BATS gives no probability, so it takes no --recall, --base-rate or --llm")
	case !(f.cutoff >= 0 && f.cutoff <= 1):
		return nil, usageErrorf("--cutoff must be from 0 to 1")
	}
	history, err := loadCorpus(ctx, f.history)
	if err != nil {
		return nil, err
	}
	encoder, err := bert.Open(ctx, qa.DefaultEncoder)
	if err != nil {
		return nil, err
	}
	model, err := bats.New(ctx, history, codevec.With(encoder), f.cutoff)
	if err != nil {
		return nil, err
	}
	if settings.Threshold != nil {
		model.Threshold = *settings.Threshold
	}
	return model, nil
}
