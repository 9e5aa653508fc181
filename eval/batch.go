package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"qtr/data/candidate"
	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/qa"
)

// A batch is test rows that are judged together. Its numbers are places in a task's test rows.
type batch struct {
	bug    *corpus.Bug
	places []int
	// rivals are ranked beside them, and have their own results from another batch.
	rivals []int
}

// batchesOf groups the test rows that have a diff by bug. Each era, role and study of detectors has batches of its own.
func batchesOf(t task) []batch {
	type key struct {
		bug, era, study string
		role            role
	}
	var places []int
	for at, i := range t.test {
		if t.rows[i].patch != nil {
			places = append(places, at)
		}
	}
	groups := candidate.GroupBy(places, func(at int) key {
		r := t.rows[t.test[at]]
		k := key{bug: r.bug.ID, era: r.patch.Era, role: r.role}
		if r.peer != nil {
			k.study = r.peer.Set
		}
		return k
	})
	batches, lastCounted := make([]batch, len(groups)), map[*corpus.Bug][]int{}
	for n, group := range groups {
		r := t.rows[t.test[group[0]]]
		switch batches[n] = (batch{bug: cmp.Or(r.stranger, r.bug), places: group}); r.role {
		case counted:
			lastCounted[r.bug] = group
		case developerFix:
			batches[n].rivals = lastCounted[r.bug]
		}
	}
	return batches
}

// A batchJudge gives results to the first n candidates of one bug, or to more, in any order.
type batchJudge func(ctx context.Context, bug *report.Report, candidates []qa.Candidate, n int) ([]qa.Ranked, error)

// together ranks the candidates.
func together(scorer qa.Scorer) batchJudge {
	return func(ctx context.Context, bug *report.Report, candidates []qa.Candidate, _ int) ([]qa.Ranked, error) {
		return scorer.Judge(ctx, qa.Task{Bug: bug, Candidates: candidates})
	}
}

// apart scores each candidate alone.
func apart(model *qa.Model) batchJudge {
	return func(ctx context.Context, bug *report.Report, candidates []qa.Candidate, n int) ([]qa.Ranked, error) {
		results := make([]qa.Ranked, n)
		for i := range results {
			result, err := model.Score(ctx, bug, candidates[i])
			if err != nil {
				return nil, err
			}
			results[i] = qa.Ranked{Index: i, Result: *result}
		}
		return results, nil
	}
}

// judgeBatches gives each judge the test rows, one batch at a time.
func judgeBatches(ctx context.Context, t task, judges ...batchJudge) ([]judgement, error) {
	judgements := make([]judgement, len(judges))
	for n := range judgements {
		judgements[n] = judgement{Scores: slices.Repeat([]float64{math.NaN()}, len(t.test)), Keep: make([]bool, len(t.test)), Flagged: make([]bool, len(t.test))}
	}
	batches := batchesOf(t)
	return judgements, parallel.For(ctx, len(batches), func(i int) error {
		b := batches[i]
		var candidates []qa.Candidate
		for _, at := range slices.Concat(b.places, b.rivals) {
			parsed, err := parse(t.rows[t.test[at]].patch)
			if err != nil {
				return err
			}
			candidates = append(candidates, qa.Candidate{Patch: parsed})
		}
		for n, judge := range judges {
			results, err := judge(ctx, b.bug.Visible(), candidates, len(b.places))
			if err != nil {
				return fmt.Errorf("bug %s: %w", b.bug.ID, err)
			}
			for _, r := range results {
				if r.Index < len(b.places) && r.Err == nil {
					j, at := judgements[n], b.places[r.Index]
					j.Scores[at], j.Keep[at], j.Flagged[at] = r.Score, r.Verdict == qa.Keep, r.Flagged()
				}
			}
		}
		return nil
	})
}
