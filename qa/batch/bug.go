package batch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"qtr/data/candidate"
	"qtr/data/report"
	"qtr/qa"
	"qtr/qa/observe"
)

// A Ranker turns candidates into rows. It is safe for concurrent use.
type Ranker struct {
	Scorer qa.Scorer
	// Explain keeps each patch, and the words that the network rested on, which make a row several times larger.
	Explain bool
	// RunsCode says that the scorer runs tests, so that each patch must stay on its own base.
	RunsCode bool
	// InHand is the least number of bugs that Run judges at once, for a scorer that mostly waits.
	InHand int
}

// Group returns a row for each candidate of one bug: best first, and errors last.
func (r Ranker) Group(ctx context.Context, set *candidate.Set, group candidate.Group) ([]Row, error) {
	rows := make([]Row, len(group.Candidates))
	for i, c := range group.Candidates {
		rows[i] = Row{ID: c.ID, Bug: group.Name, Source: c.Source, Index: i}
		if group.Err != nil {
			rows[i].Error = cmp.Or(c.Err, group.Err).Error()
		}
	}
	if group.Err != nil {
		return rows, ctx.Err()
	}
	parsed, err := set.ParseAll(ctx, group.Candidates, group.Report.BaseCommit)
	if err != nil {
		return nil, err
	}
	if !r.RunsCode {
		candidate.ShareBase(ctx, parsed)
	}
	ranking, err := judge(ctx, r.Scorer, group.Report, parsed)
	if err != nil {
		return nil, err
	}
	ordered := make([]Row, 0, len(rows))
	for n := range ranking {
		ranked := &ranking[n]
		if parsed[ranked.Index].Err = ranked.Err; ranked.Err != nil {
			continue
		}
		row := rows[ranked.Index]
		row.Ranked, row.Rejected = ranked, slices.ContainsFunc(ranked.Flags, rejects)
		if r.Explain || group.Candidates[row.Index].Form == candidate.Whole {
			row.Patch = parsed[row.Index].Patch
		}
		if !r.Explain {
			row.Attention = nil
		}
		ordered = append(ordered, row)
	}
	judged := len(ordered)
	for i, p := range parsed {
		if p.Err != nil {
			rows[i].Error, rows[i].Cause = p.Err.Error(), p.Err
			ordered = append(ordered, rows[i])
		}
	}
	slices.SortFunc(ordered[judged:], func(a, b Row) int { return cmp.Or(strings.Compare(a.ID, b.ID), a.Index-b.Index) })
	return ordered, nil
}

func rejects(flag qa.Flag) bool {
	return !flag.Ignored && (flag.Code == observe.DoesNotApply || flag.Code == observe.DoesNotBuild)
}

// Score judges one patch alone. If the scorer cannot judge it, the entry's Err says why.
func Score(ctx context.Context, scorer qa.Scorer, bug *report.Report, patch candidate.Parsed) (*qa.Ranked, error) {
	ranking, err := judge(ctx, scorer, bug, []candidate.Parsed{patch})
	if err != nil {
		return nil, err
	}
	return &ranking[0], nil
}

// judge ranks the candidates that could be parsed. Each entry's Index is a place in parsed.
// A task has one base, so candidates with different bases are judged apart and then ordered together.
func judge(ctx context.Context, scorer qa.Scorer, bug *report.Report, parsed []candidate.Parsed) ([]qa.Ranked, error) {
	var usable []int
	for i := range parsed {
		if parsed[i].Err == nil {
			usable = append(usable, i)
		}
	}
	tasks := candidate.GroupBy(usable, func(i int) string { return parsed[i].Base })
	slices.SortFunc(tasks, func(a, b []int) int { return strings.Compare(parsed[a[0]].Base, parsed[b[0]].Base) })
	var all []qa.Ranked
	changes, behaviours := make([]string, len(parsed)), 0
	for n, places := range tasks {
		ranking, err := scorer.Judge(ctx, taskOf(bug, parsed, places))
		if err != nil {
			return nil, err
		}
		earlier := behaviours
		for i := range ranking {
			r := &ranking[i]
			r.Index = places[r.Index]
			changes[r.Index] = fmt.Sprint(n, r.Rank)
			if warning := parsed[r.Index].Warning; warning != "" {
				r.Warnings = append(slices.Clip(r.Warnings), warning)
			}
			if r.Behaviour > 0 {
				r.Behaviour += earlier
				behaviours = max(behaviours, r.Behaviour)
			}
		}
		all = append(all, ranking...)
	}
	if len(tasks) > 1 {
		qa.Order(all, changes)
	}
	return all, nil
}

func taskOf(bug *report.Report, parsed []candidate.Parsed, places []int) qa.Task {
	first := parsed[places[0]]
	task := qa.Task{Bug: bug, Source: first.Source, Candidates: make([]qa.Candidate, len(places))}
	if first.Source != nil {
		task.Bug = new(*bug)
		task.Bug.BaseCommit = first.Base
	}
	for n, i := range places {
		task.Candidates[n] = qa.Candidate{ID: parsed[i].ID, Patch: parsed[i].Patch, Description: parsed[i].Message}
	}
	return task
}
