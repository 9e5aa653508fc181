package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"qtr/data/corpus"
	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/qa"
	"qtr/qa/train"
)

// samplePatches is the most patches of a sampled bug.
const samplePatches = 4

// ReviewOptions say what to measure an LLM's review on.
type ReviewOptions struct {
	// Options name one seed, and one model: "default", which is cross-validated, or a file.
	// The protocol may also name a set of patches that published detectors judged.
	Options
	// Sample is how many bugs with both labels to draw; 0 takes every row.
	Sample int
	// Settings name the LLM.
	Settings qa.Settings
}

// Check reports options that make no sense together.
func (o ReviewOptions) Check() error {
	switch err := o.Options.Check(); {
	case err != nil:
		return err
	case o.Sample < 0:
		return errors.New("the sample cannot be negative")
	case o.Protocol == Paper || o.Protocol == Generated:
		return fmt.Errorf("a review needs diffs, which the protocol %s lacks", o.Protocol)
	case len(o.Seeds) > 1 || len(o.Against) > 0 || len(o.Models) > 1 || o.Models[0] != defaultName && slices.Contains(ModelNames(), o.Models[0]):
		return errors.New("a review is measured with one seed, one model (default or a file) and no other method's scores")
	}
	return nil
}

// Review measures a model with and without an LLM's review, on the same rows.
func Review(ctx context.Context, c *corpus.Corpus, options ReviewOptions) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	rows, err := reviewRows(c, options.Protocol)
	if err != nil {
		return nil, err
	}
	if options.Sample > 0 {
		if rows = sample(rows, options.Sample, options.Seeds[0]); len(rows) == 0 {
			return nil, fmt.Errorf("no bug of %s has both labels", options.Protocol)
		}
	}
	s := &study{Options: options.Options, corpus: c, rows: rows, counted: len(rows)}
	defer s.close()
	s.Folds = min(s.Folds, distinct(gather(rows, s.where(nil), groupOf)))
	s.splits = []*split{newSplit(rows, s.Folds, s.Seeds[0])}
	results, err := s.reviewFolds(ctx, options.Settings)
	if err != nil {
		return nil, err
	}
	return layout{s, ctx}.reviewResult(results)
}

// reviewRows returns a protocol's counted rows or, for a study of detectors, its rows whose labels are not in doubt.
func reviewRows(c *corpus.Corpus, protocol string) ([]row, error) {
	patches := map[string]*corpus.Patch{}
	for _, p := range c.Patches {
		patches[p.ID] = p
	}
	var rows []row
	for _, v := range c.PeerVerdicts {
		if bug := c.Bug(v.Bug); v.Set == protocol && v.LabelDoubt == "" && patches[v.Patch] != nil && !bug.Visible().Empty() {
			rows = append(rows, row{id: v.Patch, bug: bug, correct: v.Correct(), patch: patches[v.Patch], peer: v})
		}
	}
	if len(rows) > 0 {
		return rows, nil
	}
	rows, err := selectRows(c, protocol)
	return slices.DeleteFunc(rows, func(r row) bool { return r.role != counted }), err
}

// rivalsOf groups the rows that are judged together: those of one bug and era.
func rivalsOf(rows []row, at []int) [][]int {
	groups := map[string][]int{}
	for _, i := range at {
		key := rows[i].bug.ID + "\n" + rows[i].patch.Era
		groups[key] = append(groups[key], i)
	}
	var rivals [][]int
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		rivals = append(rivals, groups[key])
	}
	return rivals
}

// sample draws bugs that have both labels, one from a bug group, each with a few patches of both labels.
// It goes by hashes, so a larger sample holds a smaller one, and cached answers outlive changes elsewhere in the corpus.
func sample(rows []row, bugs int, seed uint64) []row {
	lot := func(name string) string { return cache.Key(strconv.FormatUint(seed, 10), name) }
	all := make([]int, len(rows))
	for i := range all {
		all[i] = i
	}
	rivals := rivalsOf(rows, all)
	bugLot := func(group []int) string { return lot(rows[group[0]].bug.ID + rows[group[0]].patch.Era) }
	slices.SortStableFunc(rivals, func(a, b []int) int { return cmp.Compare(bugLot(a), bugLot(b)) })
	var drawn []row
	taken := map[string]bool{}
	for _, group := range rivals {
		bugGroup := rows[group[0]].bug.Group
		if len(taken) == bugs || taken[bugGroup] || !bothLabels(gather(rows, group, labelOf)) {
			continue
		}
		taken[bugGroup] = true
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(lot(rows[a].id), lot(rows[b].id)) })
		other := slices.IndexFunc(group, func(i int) bool { return rows[i].correct != rows[group[0]].correct })
		if other >= samplePatches {
			group[samplePatches-1] = group[other]
		}
		for _, i := range group[:min(len(group), samplePatches)] {
			drawn = append(drawn, rows[i])
		}
	}
	return drawn
}

// reviewed holds a row's results with and without the LLM.
type reviewed struct{ with, without qa.Result }

// reviewFolds judges each row with a model that did not train on its bug, unless that is a file.
func (s *study) reviewFolds(ctx context.Context, settings qa.Settings) ([]reviewed, error) {
	results := make([]reviewed, len(s.rows))
	bar := progress.Start(ctx, fmt.Sprintf("Reviewing %d patches", len(s.rows)), len(s.rows))
	defer bar.Done()
	ctx = progress.With(ctx, io.Discard)
	judge := func(plain *qa.Model, rows []int) error {
		defer plain.Close()
		reviewing, err := plain.With(settings)
		if err != nil {
			return err
		}
		rivals := rivalsOf(s.rows, rows)
		return parallel.Limited(ctx, len(rivals), settings.LLM.Parallel(), func(ctx context.Context, b int) error {
			defer bar.Add(len(rivals[b]))
			return s.reviewBug(ctx, plain, reviewing, rivals[b], results)
		})
	}
	if s.Models[0] != defaultName {
		model, err := qa.Open(ctx, s.Models[0])
		if err != nil {
			return nil, err
		}
		return results, judge(model, s.where(nil))
	}
	trainer, err := train.NewTrainer(ctx, s.corpus, train.Options{Seed: networkSeed})
	if err != nil {
		return nil, err
	}
	sp := s.splits[0]
	for held := range s.Folds {
		t := task{split: sp, held: held}
		t.train, t.test = sp.parts(held)
		model, err := trainer.Fit(ctx, sp.seed, t.holdsOut())
		if err == nil {
			err = judge(model, t.test)
		}
		if err != nil {
			return nil, fmt.Errorf("fold %d: %w", held+1, err)
		}
	}
	return results, nil
}

func (s *study) reviewBug(ctx context.Context, plain, reviewing *qa.Model, rows []int, results []reviewed) (err error) {
	candidates := make([]qa.Candidate, len(rows))
	for n, i := range rows {
		if candidates[n].Patch, err = parse(s.rows[i].patch); err != nil {
			return err
		}
	}
	bug := s.rows[rows[0]].bug
	for _, model := range []*qa.Model{plain, reviewing} {
		ranked, err := model.Rank(ctx, bug.Visible(), candidates)
		if err != nil {
			return fmt.Errorf("bug %s: %w", bug.ID, err)
		}
		for _, r := range ranked {
			if into := &results[rows[r.Index]]; model == plain {
				into.without = r.Result
			} else {
				into.with = r.Result
			}
		}
	}
	return nil
}
