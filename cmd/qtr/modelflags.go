package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/eval/bats"
	"qtr/eval/codevec"
	"qtr/model/bert"
	"qtr/qa"
	"qtr/qa/reader"
)

// stageFlags are the flags of one costly kind of evidence, such as an LLM's review.
type stageFlags interface {
	// configure checks the flags and, if they ask for the stage, turns it on.
	configure(console, *qa.Settings) error
}

// modelFlags choose the model that judges patches, and adjust it. Every command that judges has them.
type modelFlags struct {
	model, history    string
	threshold, cutoff float64
	settings          qa.Settings
	ignored           []string
	run               *runFlags
	llm               *llmFlags
	stages            []stageFlags
	// given reports whether the command line has a flag.
	given func(name string) bool
}

func addModelFlags(command *cobra.Command) *modelFlags {
	flags := command.Flags()
	f := &modelFlags{run: addRunFlags(command), llm: addLLMFlags(command), given: flags.Changed}
	f.stages = []stageFlags{
		f.run,
		addReviewFlags(command, f.llm),
	}
	flags.StringVar(&f.model, "model", "default", "the `model`: default, quatrain, bats, or a file made by 'qtr train'")
	flags.Float64Var(&f.threshold, "threshold", 0, "keep patches with at least this `score` (default: set by --recall)")
	flags.Float64Var(&f.settings.Recall, "recall", 0, "set the threshold to keep this `share` of correct patches (default 0.9)")
	flags.Float64Var(&f.settings.BaseRate, "base-rate", 0, "the `share` of your tool's patches that are correct, if you know it")
	flags.StringSliceVar(&f.ignored, "ignore-flag", nil, "report the flag with this `code`, but let it drop nothing; may be repeated")
	flags.StringVar(&f.history, "corpus", "", "for --model bats: the `folder` of earlier failing tests and their fixes")
	flags.Float64Var(&f.cutoff, "cutoff", bats.DefaultCutoff, "for --model bats: the least `similarity` of a neighbouring test")
	return f
}

func (f *modelFlags) open(c console) (qa.Scorer, error) {
	settings, err := f.checkedSettings(c)
	if err != nil {
		return nil, err
	}
	if f.model == "bats" {
		return f.openBATS(c.Context(), settings)
	}
	if f.history != "" || f.given("cutoff") {
		return nil, usageErrorf("--corpus and --cutoff are for --model bats; 'qtr train' makes a model from a corpus")
	}
	model, err := qa.Open(c.Context(), f.model)
	if err != nil {
		return nil, err
	}
	return model.With(settings)
}

func (f *modelFlags) checkedSettings(c console) (qa.Settings, error) {
	settings := f.settings
	for _, code := range f.ignored {
		settings.IgnoreFlags = append(settings.IgnoreFlags, qa.FlagCode(strings.ToLower(strings.TrimSpace(code))))
	}
	if f.given("threshold") {
		settings.Threshold = &f.threshold
	}
	if f.given("recall") && settings.Recall == 0 || f.given("base-rate") && settings.BaseRate == 0 {
		return settings, usageErrorf("--recall and --base-rate must be above 0")
	}
	if err := settings.Check(); err != nil {
		return settings, usageErrorf("%w", err)
	}
	for _, stage := range f.stages {
		if err := stage.configure(c, &settings); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

func (f *modelFlags) openBATS(ctx context.Context, settings qa.Settings) (qa.Scorer, error) {
	switch {
	case f.history == "":
		return nil, usageErrorf("--model bats needs its history in --corpus")
	case settings.LLM != nil || slices.ContainsFunc([]string{"recall", "base-rate", "run", "ignore-flag"}, f.given):
		return nil, usageErrorf("BATS gives no probability, so it takes no --recall, --base-rate, --llm, --run or --ignore-flag")
	case !(f.cutoff >= 0 && f.cutoff <= 1):
		return nil, usageErrorf("--cutoff must be from 0 to 1")
	}
	history, err := loadCorpus(ctx, f.history)
	if err != nil {
		return nil, err
	}
	encoder, err := bert.Open(ctx, reader.DefaultEncoder)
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
