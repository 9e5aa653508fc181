package eval

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"qtr/data/corpus"
	"qtr/internal/parallel"
	"qtr/qa"
	"qtr/qa/bats"
)

// trainedModel is the default model for rows with a diff, trained and scored by the code that users run.
func (s *study) trainedModel(context.Context) (foldFunc, error) {
	return func(ctx context.Context, t task) ([]judgement, error) {
		held := gather(t.rows, t.test, groupOf)
		c := *s.corpus
		c.Bugs, c.SWEBugs = slices.Clone(c.Bugs), slices.Clone(c.SWEBugs)
		for _, bugs := range [][]*corpus.Bug{c.Bugs, c.SWEBugs} {
			for i, bug := range bugs {
				if slices.Contains(held, bug.Group) {
					bugs[i] = new(*bug)
					bugs[i].Reserved = true
				}
			}
		}
		c.Index()
		model, err := qa.Train(ctx, &c, qa.TrainOptions{Seed: t.seed, Method: qa.Quatrain})
		if err != nil {
			return nil, err
		}
		defer model.Close()
		return judgeWith(ctx, model, t)
	}, nil
}

// modelFile is a model that is already trained.
func modelFile(path string) method {
	return func(s *study, ctx context.Context) (foldFunc, error) {
		model, err := qa.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, model.Close)
		return func(ctx context.Context, t task) ([]judgement, error) { return judgeWith(ctx, model, t) }, nil
	}
}

func judgeWith(ctx context.Context, model *qa.Model, t task) ([]judgement, error) {
	among, alone, err := rank(ctx, model, t)
	among.Threshold = float64(countTrue(gather(t.rows, t.train, labelOf))) / float64(len(t.train))
	alone.Threshold = among.Threshold
	return []judgement{among, alone}, err
}

// rank gives a scorer the test rows of each bug together, as `qtr rank` would.
// It returns the judgement among those rows, and that of each alone.
func rank(ctx context.Context, scorer qa.Scorer, t task) (among, alone judgement, err error) {
	for _, j := range []*judgement{&among, &alone} {
		j.Scores, j.Keep = slices.Repeat([]float64{math.NaN()}, len(t.test)), make([]bool, len(t.test))
	}
	batches := batchesOf(t)
	err = parallel.For(ctx, len(batches), func(b int) error {
		var candidates []qa.Candidate
		for _, at := range batches[b] {
			parsed, err := parse(t.rows[t.test[at]].patch)
			if err != nil {
				return err
			}
			candidates = append(candidates, qa.Candidate{ID: strconv.Itoa(at), Patch: parsed})
		}
		bug := t.rows[t.test[batches[b][0]]].bug
		// The scores alone come with the ranking, so one call is enough to learn their threshold.
		first, err := scorer.Score(ctx, bug.Visible(), candidates[0])
		if errors.Is(err, bats.ErrAbstains) {
			return nil
		} else if err != nil {
			return bug.Place.Errorf("%w", err)
		}
		ranked, err := scorer.Rank(ctx, bug.Visible(), candidates)
		for _, r := range ranked {
			at, _ := strconv.Atoi(r.ID)
			among.Scores[at], among.Keep[at] = r.Score, r.Verdict == qa.Keep
			alone.Scores[at], alone.Keep[at] = r.ScoreAlone, r.ScoreAlone >= first.Threshold
		}
		return err
	})
	return among, alone, err
}

// batchesOf groups the places in t.test that have a diff by bug. Each study of detectors has batches of its own.
func batchesOf(t task) [][]int {
	type key struct {
		bug, set string
		role     role
	}
	var batches [][]int
	batchOf := map[key]int{}
	for at, i := range t.test {
		r := t.rows[i]
		if r.patch == nil {
			continue
		}
		k := key{bug: r.bug.ID, role: r.role}
		if r.peer != nil {
			k.set = r.peer.Set
		}
		if _, known := batchOf[k]; !known {
			batchOf[k], batches = len(batches), append(batches, nil)
		}
		batches[batchOf[k]] = append(batches[batchOf[k]], at)
	}
	return batches
}
