package bats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/describe"
	"qtr/model/linear"
	"qtr/qa"
)

// Name implements qa.Scorer.
func (m *Model) Name() string { return "bats" }

// Score implements qa.Scorer. Its error wraps ErrAbstains if BATS has no opinion.
func (m *Model) Score(ctx context.Context, bug *report.Report, candidate qa.Candidate) (*qa.Result, error) {
	ranked, err := m.Rank(ctx, bug, []qa.Candidate{candidate})
	if err != nil {
		return nil, err
	}
	return &ranked[0].Result, nil
}

// Rank implements qa.Scorer. BATS judges each candidate alone.
func (m *Model) Rank(ctx context.Context, bug *report.Report, candidates []qa.Candidate) ([]qa.Ranked, error) {
	neighbours, err := m.neighbours(ctx, bug)
	if err != nil {
		return nil, err
	}
	centroid, err := m.centroid(ctx, neighbours)
	if err != nil {
		return nil, err
	}
	ranked, changes := make([]qa.Ranked, len(candidates)), make([]string, len(candidates))
	for i, candidate := range candidates {
		c := change.Of(candidate.Patch)
		vector, err := m.vector(ctx, c)
		if err != nil {
			return nil, err
		}
		result := qa.Result{Bug: bug.ID, Title: bug.Title, Score: score(vector, centroid), Verdict: qa.Drop, Threshold: m.Threshold,
			Description: cmp.Or(candidate.Description, describe.Builtin(c)), Counts: candidate.Patch.Counts(), Model: m.Name(),
			Warnings: []string{"BATS scores a similarity from 1/3 to 1, not a probability, and has no relevance"}}
		likeness := "is unlike"
		if result.Score >= m.Threshold {
			result.Verdict, likeness = qa.Keep, "resembles"
		}
		result.Reasons = []qa.Reason{{Effect: linear.Logit(result.Score),
			Text: fmt.Sprintf("the change %s the fixes of bugs with similar failing tests: %s", likeness, closestBugs(neighbours))}}
		ranked[i] = qa.Ranked{ID: candidate.ID, Result: result, ScoreAlone: result.Score, Index: i}
		changes[i] = c.Key()
	}
	qa.Order(ranked, changes)
	return ranked, nil
}

// closestBugs names the bugs of the most similar tests, with their similarity.
func closestBugs(neighbours []neighbour) string {
	neighbours = slices.Clone(neighbours)
	slices.SortStableFunc(neighbours, closerFirst)
	var ids, names []string
	for _, n := range neighbours {
		if !slices.Contains(ids, n.bug.ID) && len(ids) < nearest {
			ids, names = append(ids, n.bug.ID), append(names, fmt.Sprintf("%s (%.2f)", n.bug.ID, n.similarity))
		}
	}
	return strings.Join(names, ", ")
}
