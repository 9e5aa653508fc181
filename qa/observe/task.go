// Package observe defines what the observers below it are given and what they return.
// Each of them gathers one kind of evidence, and none of them decides a score.
package observe

import (
	"context"
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/workspace"
)

// A Task is one bug with the patches that claim to fix it.
type Task struct {
	Bug *report.Report
	// Source is the project's code before any patch, or nil if it is not at hand.
	Source *workspace.Snapshot
	// Candidates make distinct changes. Their order depends on those changes alone.
	Candidates []*Candidate
}

// A Candidate is one distinct change. It has no id, so that no observer can read one.
type Candidate struct {
	// Patch has its hunks as their author wrote them.
	Patch *patch.Patch
	// Placed is Patch with the source's own paths and lines, or nil if the task has no source.
	Placed *patch.Patch
	Change *change.Change
	Edit   *Edit
	// Relevance is the QA network's answer, from 0 to 1, for the change's built-in description.
	Relevance float64
	// Evidence is what earlier observers found.
	Evidence
	// Score is the probability of being correct that Evidence gives.
	Score float64
}

// An Observer gathers one kind of evidence. It is safe for concurrent use.
type Observer interface {
	// Observe returns what it found of each of the task's candidates, in their order. It does not modify the task.
	Observe(ctx context.Context, task *Task) ([]Evidence, error)
}

// Gather adds what an observer finds to the evidence of the task's candidates.
func (t *Task) Gather(ctx context.Context, observer Observer) error {
	found, err := observer.Observe(ctx, t)
	if err != nil {
		return err
	}
	for i, c := range t.Candidates {
		c.Add(found[i])
	}
	return nil
}

// Remaining returns the task with only the candidates that no flag has dropped.
func (t *Task) Remaining() *Task { return t.Without((*Candidate).Dropped) }

// Without returns the task without some of its candidates.
func (t *Task) Without(left func(*Candidate) bool) *Task {
	rest := *t
	rest.Candidates = slices.DeleteFunc(slices.Clone(t.Candidates), left)
	return &rest
}
