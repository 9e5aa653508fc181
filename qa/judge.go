package qa

import (
	"context"
	"errors"

	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/qa/observe"
)

// Score judges one patch alone.
func (m *Model) Score(ctx context.Context, bug *report.Report, candidate Candidate) (*Result, error) {
	ranked, err := m.Rank(ctx, bug, []Candidate{candidate})
	if err != nil {
		return nil, err
	}
	return &ranked[0].Result, nil
}

// Rank judges the candidates of one bug together, and returns them best first.
func (m *Model) Rank(ctx context.Context, bug *report.Report, candidates []Candidate) ([]Ranked, error) {
	return m.Judge(ctx, Task{Bug: bug, Candidates: candidates})
}

// A stage gathers one kind of evidence and weighs it. subjects[i] is task.Candidates[i].
type stage func(ctx context.Context, task *observe.Task, subjects []*subject) error

// Judge is Rank with the project's source at hand. It returns an entry for each candidate, as [Order] leaves them.
func (m *Model) Judge(ctx context.Context, task Task) ([]Ranked, error) {
	if task.Bug == nil || task.Bug.Empty() {
		return nil, errors.New("the bug has neither a report nor failing tests")
	}
	if len(task.Candidates) == 0 {
		return nil, nil
	}
	observed, question := &observe.Task{Bug: task.Bug}, m.reader.Ask(task.Bug)
	if task.Source != nil {
		var err error
		if observed.Source, err = task.Source.At(ctx, task.Bug.BaseCommit); err != nil {
			return failed(task.Candidates, err), ctx.Err()
		}
	}
	var entries []*entry
	var subjects []*subject
	err := parallel.Do(ctx,
		func(context.Context) error { return question.Read() },
		func(ctx context.Context) (err error) {
			if entries, err = m.prepare(ctx, task.Bug, observed.Source, task.Candidates); err != nil {
				return err
			}
			subjects = m.merge(entries)
			return answer(ctx, question, entries)
		})
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		observed.Candidates = append(observed.Candidates, &s.Candidate)
	}
	for _, weigh := range []stage{m.weighText, m.weighRun, m.weighReview} {
		if err := weigh(ctx, observed, subjects); errors.As(err, new(*BaseError)) {
			return failed(task.Candidates, err), nil
		} else if err != nil {
			return nil, err
		}
		for _, s := range subjects {
			s.Score = s.among.Probability
		}
	}
	return m.results(task.Bug, entries), nil
}

// gather adds an observer's evidence to the task, and marks the flags that the user has overruled.
func (m *Model) gather(ctx context.Context, task *observe.Task, observer observe.Observer) error {
	err := task.Gather(ctx, observer)
	for _, c := range task.Candidates {
		m.overrule(c.Flags)
	}
	return err
}

// failed gives every candidate the same error.
func failed(candidates []Candidate, err error) []Ranked {
	ranked := make([]Ranked, len(candidates))
	for i, c := range candidates {
		ranked[i] = Ranked{ID: c.ID, Index: i, Err: err}
	}
	Order(ranked, make([]string, len(ranked)))
	return ranked
}
