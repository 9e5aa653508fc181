// Package eval cross-validates models on a corpus, and repeats the experiments of the Quatrain paper.
//
// Folds are whole bug groups, everything is fitted inside the training folds, and intervals resample bug groups.
package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/eval/document"
)

// The protocols, which choose the rows. The name of any data set in the corpus is one too.
const (
	// Tools is repair tools' patches.
	Tools = "tools"
	// Paper is the paper's pairs, with commit messages for developers' patches and generated text for the rest.
	Paper = "paper"
	// Generated is the same pairs with generated text for all.
	Generated = "generated"
)

// Options say what to evaluate.
type Options struct {
	Protocol string
	// Models are names from ModelNames, or files that `qtr train` wrote.
	Models []string
	// Seeds each give one cross-validation. Figures are means over them.
	Seeds []uint64
	Folds int
	// Resamples is the size of the bootstrap behind each interval.
	Resamples int
	// Experiments are names from ExperimentNames.
	Experiments []string
	// Against are files of other methods' scores or verdicts.
	Against []string
	// Cutoff is that of BATS.
	Cutoff float64
	// Build identifies this program. Finished folds are kept on disk under it, so that a run resumes; "" keeps none.
	Build string
}

// Check reports options that make no sense together.
func (o Options) Check() error {
	switch {
	case len(o.Models) == 0 || len(o.Seeds) == 0:
		return errors.New("name at least one model and one seed")
	case o.Folds < 2:
		return errors.New("cross-validation needs at least 2 folds")
	case o.Resamples < 100 || o.Resamples > 100_000:
		return errors.New("intervals take 100 to 100000 resamples")
	case !(0 <= o.Cutoff && o.Cutoff <= 1):
		return errors.New("the cut-off is a similarity from 0 to 1")
	case len(o.Experiments) > 0 && o.Protocol != Paper:
		return errors.New("the paper's experiments run on the protocol paper")
	case len(slices.Compact(slices.Sorted(slices.Values(o.Models)))) < len(o.Models),
		len(slices.Compact(slices.Sorted(slices.Values(o.Seeds)))) < len(o.Seeds):
		return errors.New("a model or a seed is named twice")
	}
	for _, name := range o.Experiments {
		if !slices.Contains(ExperimentNames(), name) {
			return fmt.Errorf("there is no experiment %q; use all, or any of %s", name, strings.Join(ExperimentNames(), ", "))
		}
	}
	for _, name := range o.Models {
		if err := checkModel(name, o.Protocol); err != nil {
			return err
		}
	}
	return nil
}

// Result is what an evaluation found.
type Result struct {
	Protocol string   `json:"protocol"`
	Seeds    []uint64 `json:"seeds"`
	Folds    int      `json:"folds"`
	Rows     int      `json:"rows"`
	// Metrics holds the summary tables by subset of rows, then method, then metric.
	Metrics map[string]map[string]map[string]document.Cell `json:"metrics"`
	*document.Document
	Predictions []Prediction `json:"-"`
}

// Run evaluates the models beside the controls.
func Run(ctx context.Context, c *corpus.Corpus, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	s, err := newStudy(c, options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	// A bad file should be named before the long work, not after it.
	others, err := s.readOthers(ctx, options.Against)
	if err != nil {
		return nil, err
	}
	models, err := s.columns(ctx, options.Models...)
	if err != nil {
		return nil, err
	}
	if len(s.judgedByAll(models)) == 0 {
		return nil, fmt.Errorf("%s judged none of the rows of %s", strings.Join(options.Models, " and "), options.Protocol)
	}
	compared, err := s.withControls(ctx, models)
	if err != nil {
		return nil, err
	}
	l := layout{s, ctx}
	result := &Result{Protocol: options.Protocol, Seeds: options.Seeds, Folds: options.Folds, Rows: s.counted,
		Metrics:     map[string]map[string]map[string]document.Cell{},
		Document:    &document.Document{Title: "qtr eval: " + options.Protocol, Notes: l.notes()},
		Predictions: s.predictions()}
	add := func(sections ...document.Section) {
		result.Sections = append(result.Sections, slices.DeleteFunc(sections, func(s document.Section) bool { return len(s.Tables) == 0 })...)
	}
	add(l.summary(compared, result.Metrics))
	add(l.soundness(models, result.Metrics["all"]), l.besidePaper(compared), l.thresholds(models), l.perFold(compared))
	if slices.Contains(options.Models, batsName) {
		section, err := l.coverage(ctx)
		if err != nil {
			return nil, err
		}
		add(section)
	}
	add(l.published(compared), l.against(others, compared))
	for _, e := range experiments() {
		if slices.Contains(options.Experiments, e.name) {
			section, err := e.run(l, ctx, compared)
			if err != nil {
				return nil, fmt.Errorf("experiment %s: %w", e.name, err)
			}
			add(section)
		}
	}
	return result, ctx.Err()
}

func (l layout) notes() []string {
	all := l.view(l.where(nil))
	seeds := fmt.Sprintf("Seed %d.", l.Seeds[0])
	if len(l.Seeds) > 1 {
		seeds = fmt.Sprintf("Figures are means over the seeds %v; curves and plots show the first.", l.Seeds)
	}
	notes := []string{
		fmt.Sprintf("%s, in %d folds of whole bug groups. %s", all, l.Folds, seeds),
		fmt.Sprintf("Brackets hold 95%% intervals from %d resamples of bug groups; ~ marks a difference that is not significant at 0.05.", l.Resamples),
		"Controls: words is a bag of words that sees the description but never the report; random is random choice.",
	}
	if l.onPairs() {
		notes = append(notes, "This protocol mostly measures who wrote the patch: see how well words does. The protocol tools is the real job.")
	}
	if len(l.Experiments) > 0 {
		notes = append(notes, "Box plots leave out what lies beyond their whiskers, at 1.5 interquartile ranges.")
	}
	for _, name := range l.Models {
		if !slices.Contains(ModelNames(), name) {
			notes = append(notes, name+" is used as it is, not cross-validated: its figures hold only if it never saw these bugs.")
		}
	}
	return notes
}
