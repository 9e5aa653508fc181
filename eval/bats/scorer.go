package bats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/describe"
	"qtr/model/linear"
	"qtr/qa"
)

// Name implements qa.Scorer.
func (m *Model) Name() string { return "bats" }

// Judge implements qa.Scorer. BATS judges each candidate alone; where it has no opinion, Err wraps ErrAbstains.
func (m *Model) Judge(ctx context.Context, task qa.Task) ([]qa.Ranked, error) {
	var centroid []float32
	neighbours, abstention := m.neighbours(ctx, task.Bug)
	if abstention == nil {
		centroid, abstention = m.centroid(ctx, neighbours)
	}
	if abstention != nil && !errors.Is(abstention, ErrAbstains) {
		return nil, abstention
	}
	return qa.JudgeApart(ctx, m.Name(), task, func(candidate qa.Candidate, c *change.Change) (result qa.Result, _ error) {
		if abstention != nil {
			return result, abstention
		}
		vector, err := m.vector(ctx, c)
		if err != nil {
			return result, err
		}
		result = qa.Result{
			Score: score(vector, centroid), Verdict: qa.Drop, Threshold: m.Threshold, Description: cmp.Or(candidate.Description, describe.Builtin(c)),
			Warnings: []string{"BATS scores a similarity from 1/3 to 1, not a probability, and has no relevance"},
		}
		likeness := "is unlike"
		if result.Score >= m.Threshold {
			result.Verdict, likeness = qa.Keep, "resembles"
		}
		result.Reasons = []qa.Reason{{Effect: linear.Logit(result.Score),
			Text: fmt.Sprintf("the change %s the fixes of bugs with similar failing tests: %s", likeness, closestBugs(neighbours))}}
		return result, nil
	})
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
