// Package qa judges whether a patch answers a bug report.
//
// [Open] loads a model. Its Score judges one patch alone, its Rank orders the candidates of
// one bug, and its Judge does so with the project's source at hand. The command line, the
// service and the evaluation all end in Judge.
package qa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/workspace"
	"qtr/qa/scorecard"
)

// A Scorer judges patches. It is safe for concurrent use.
type Scorer interface {
	// Name identifies the model in results.
	Name() string
	// Judge returns one entry for each of the task's candidates, as [Order] leaves them.
	Judge(ctx context.Context, task Task) ([]Ranked, error)
}

// JudgeApart does the work of Judge for a scorer that takes each patch alone. It tries the
// candidates on the task's source, and asks judge about those that fit. An error of judge is that candidate's.
func JudgeApart(ctx context.Context, model string, task Task, judge func(Candidate, *change.Change) (Result, error)) ([]Ranked, error) {
	var source *workspace.Snapshot
	if task.Source != nil {
		var err error
		if source, err = task.Source.At(ctx, task.Bug.BaseCommit); err != nil {
			return failed(task.Candidates, err), ctx.Err()
		}
	}
	ranked, changes := make([]Ranked, len(task.Candidates)), make([]string, len(task.Candidates))
	for i, candidate := range task.Candidates {
		e, r := &entry{Candidate: candidate}, &ranked[i]
		r.ID, r.Index = candidate.ID, i
		if source != nil {
			if r.Err = e.try(ctx, source); r.Err != nil {
				continue
			}
		}
		e.change = change.Of(cmp.Or(e.placed, e.Patch))
		if len(e.flags) > 0 {
			j := withFlags(scorecard.Judgement{BaseRate: 0.5}, e.flags)
			r.Result = Result{Score: j.Probability, Verdict: Drop, Reasons: j.Reasons}
		} else if r.Result, r.Err = judge(candidate, e.change); r.Err != nil {
			continue
		}
		r.Bug, r.Title, r.Model, r.Counts = task.Bug.ID, task.Bug.Title, model, candidate.Patch.Counts()
		r.Basis, r.Flags, r.ScoreAlone = []Basis{TextBasis}, append(append([]Flag{}, e.flags...), r.Flags...), r.Score
		changes[i] = fmt.Sprint(e.change.Key(), r.Score)
	}
	Order(ranked, changes)
	return ranked, ctx.Err()
}

// OtherReasons returns the reasons that do not repeat a flag or the review.
func (r *Result) OtherReasons() []Reason {
	return slices.DeleteFunc(slices.Clone(r.Reasons), func(reason Reason) bool {
		return r.Review != nil && r.Review.Reason != "" && strings.HasSuffix(reason.Text, r.Review.Reason) ||
			slices.ContainsFunc(r.Flags, func(flag Flag) bool { return flag.Text == reason.Text })
	})
}
