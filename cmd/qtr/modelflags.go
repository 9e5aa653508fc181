package main

import (
	"github.com/spf13/cobra"

	"qtr/qa"
)

// modelFlags choose the model that judges patches, and adjust it.
type modelFlags struct {
	model     string
	threshold float64
	settings  qa.Settings
}

func addModelFlags(command *cobra.Command) *modelFlags {
	f := new(modelFlags)
	flags := command.Flags()
	flags.StringVar(&f.model, "model", "default", "the `model`: default, quatrain, bats, or a file made by 'qtr train'")
	flags.Float64Var(&f.threshold, "threshold", 0, "keep patches with at least this `score` (default: set by --recall)")
	flags.Float64Var(&f.settings.Recall, "recall", 0, "set the threshold to keep this `share` of correct patches (default 0.9)")
	flags.Float64Var(&f.settings.BaseRate, "base-rate", 0, "the `share` of your tool's patches that are correct, if you know it")
	return f
}

func (f *modelFlags) open(command *cobra.Command) (qa.Scorer, error) {
	settings, flags := f.settings, command.Flags()
	if flags.Changed("threshold") {
		settings.Threshold = &f.threshold
	}
	if flags.Changed("recall") && settings.Recall == 0 || flags.Changed("base-rate") && settings.BaseRate == 0 {
		return nil, usageErrorf("--recall and --base-rate must be above 0")
	}
	if err := settings.Check(); err != nil {
		return nil, usageErrorf("%w", err)
	}
	model, err := qa.Open(command.Context(), f.model)
	if err != nil {
		return nil, err
	}
	return model.With(settings)
}
