package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/eval/bats"
	"qtr/internal/parallel"
	"qtr/internal/workspace"
	"qtr/qa"
)

// A Ranker turns candidates into rows. It is safe for concurrent use.
type Ranker struct {
	Scorer qa.Scorer
	// Tree, if set, is the source on which each patch is tried first.
	Tree *workspace.Tree
	// Attention keeps the words that the network rested on, which make a row several times larger.
	Attention bool
}

// An Item is one candidate of a bug.
type Item struct {
	ID, Source string
	// Parse returns its patch. An error becomes its row.
	Parse func() (*patch.Patch, error)
}

// Bug returns a row for each item: the ranked ones, best first, then the rejected, then the errors.
func (r Ranker) Bug(ctx context.Context, bug *report.Report, items []Item) ([]Row, error) {
	try := func(_ context.Context, p *patch.Patch) (*patch.Patch, error) { return p, nil }
	if r.Tree != nil {
		snapshot, err := r.Tree.At(ctx, bug.BaseCommit)
		if err != nil {
			return ErrorRows(bug.ID, items, err), ctx.Err()
		}
		try = snapshot.Try
	}
	patches, failures := make([]*patch.Patch, len(items)), make([]error, len(items))
	err := parallel.For(ctx, len(items), func(i int) error {
		if patches[i], failures[i] = items[i].Parse(); failures[i] == nil {
			var tried *patch.Patch
			if tried, failures[i] = try(ctx, patches[i]); failures[i] == nil {
				patches[i] = tried
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	var usable []int
	var rejected, unreadable []Row
	for i, item := range items {
		row := Row{ID: item.ID, Bug: bug.ID, Source: item.Source, Index: i}
		if rejection, ok := errors.AsType[*workspace.Rejection](failures[i]); ok {
			row.Ranked, row.Rejected = &qa.Ranked{ID: item.ID, Result: *Rejected(r.Scorer, bug, patches[i], rejection)}, true
			rejected = append(rejected, row)
		} else if failures[i] != nil {
			row.Error = failures[i].Error()
			unreadable = append(unreadable, row)
		} else {
			usable = append(usable, i)
		}
	}
	rows, err := r.rank(ctx, bug, items, patches, usable)
	if err != nil {
		return nil, err
	}
	last := 0
	switch {
	case len(rows) == 0:
	case rows[0].Ranked == nil: // The scorer abstained.
		rows, unreadable = nil, append(unreadable, rows...)
	default:
		last = rows[len(rows)-1].Rank
	}
	for _, row := range rejected {
		row.Rank = last + 1
	}
	return slices.Concat(rows, sortedByID(rejected), sortedByID(unreadable)), nil
}

func (r Ranker) rank(ctx context.Context, bug *report.Report, items []Item, patches []*patch.Patch, usable []int) ([]Row, error) {
	if len(usable) == 0 {
		return nil, nil
	}
	// Users' ids may repeat. A suffix that sorts before every character makes them unique and keeps their order.
	indexOf := make(map[string]int, len(usable))
	candidates := make([]qa.Candidate, len(usable))
	for n, i := range usable {
		candidates[n] = qa.Candidate{ID: fmt.Sprintf("%s\x00%09d", items[i].ID, i), Patch: patches[i]}
		indexOf[candidates[n].ID] = i
	}
	ranking, err := r.Scorer.Rank(ctx, bug, candidates)
	rows := make([]Row, len(usable))
	if errors.Is(err, bats.ErrAbstains) {
		for n, i := range usable {
			rows[n] = Row{ID: items[i].ID, Bug: bug.ID, Error: err.Error(), Source: items[i].Source, Index: i}
		}
		return rows, nil
	} else if err != nil {
		return nil, err
	}
	for n := range ranking {
		ranked := &ranking[n]
		i := indexOf[ranked.ID]
		ranked.ID = items[i].ID
		if !r.Attention {
			ranked.Attention = nil
		}
		if ranked.SameAs != "" {
			ranked.SameAs = items[indexOf[ranked.SameAs]].ID
		}
		rows[n] = Row{ID: ranked.ID, Bug: bug.ID, Ranked: ranked, Source: items[i].Source, Index: i}
	}
	return rows, nil
}

func sortedByID(rows []Row) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(strings.Compare(a.ID, b.ID), a.Index-b.Index) })
	return rows
}

// Rejected is the result of a patch that failed its trial on the source. No model is asked.
func Rejected(scorer qa.Scorer, bug *report.Report, p *patch.Patch, rejection *workspace.Rejection) *qa.Result {
	return &qa.Result{
		Bug: bug.ID, Title: bug.Title, Verdict: qa.Drop, Counts: p.Counts(), Model: scorer.Name(),
		Reasons: []qa.Reason{{Text: rejection.Error(), File: rejection.File, Line: rejection.Line}},
	}
}

// ErrorRows gives every item the same error, unless it has one of its own.
func ErrorRows(bug string, items []Item, err error) []Row {
	rows := make([]Row, len(items))
	for i, item := range items {
		_, own := item.Parse()
		rows[i] = Row{ID: item.ID, Bug: bug, Error: cmp.Or(own, err).Error(), Source: item.Source, Index: i}
	}
	return rows
}
