// Package cue measures what a change does to the code, and how it ties to the report and the failing tests.
package cue

import (
	"context"
	"math"
	"slices"
	"sync"

	"qtr/data/change"
	"qtr/internal/parallel"
	"qtr/qa/observe"
)

// A cue is a signal that is read from one change. It sets one of its functions.
type cue struct {
	observe.Term
	// measure returns the value, or missing.
	measure func(*facts) float64
	// shows gives the value 1 if it is true of any step.
	shows func(*site) bool
	// showsBeside gives the value 1 if it is true of any file other than the main ones.
	showsBeside func(*change.File) (line int, shows bool)
}

var cues = sync.OnceValue(func() []cue { return slices.Concat(editCues, conditionCues, flowCues, tieCues, fileCues) })

// missing is the value of a cue that needs what the bug lacks, such as failing tests.
var missing = math.NaN()

// Short names keep the tables of cues readable.
const fatal, suspect, against, neutral, favours = observe.Fatal, observe.Suspect, observe.Against, observe.Neutral, observe.Favours

func term(name string, prior observe.Prior, high, low string) observe.Term {
	return observe.Term{Name: name, Prior: prior, High: high, Low: low}
}

func retired(name, high string) observe.Term {
	return observe.Term{Name: name, High: high, Retired: true}
}

// Terms explains the signals of this package.
func Terms() []observe.Term {
	terms := make([]observe.Term, len(cues()))
	for i, c := range cues() {
		terms[i] = c.Term
	}
	return terms
}

// Observer reads every cue of each candidate.
type Observer struct{}

// Observe implements observe.Observer.
func (Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	bug := newBug(task.Bug)
	found := make([]observe.Evidence, len(task.Candidates))
	return found, parallel.For(ctx, len(found), func(i int) error {
		f := gather(bug, task.Candidates[i])
		found[i].Signals = make([]observe.Signal, 0, len(cues()))
		for _, c := range cues() {
			if signal := c.read(f); !math.IsNaN(signal.Value) {
				found[i].Signals = append(found[i].Signals, signal)
			}
		}
		return nil
	})
}

// read places a signal where it first shows, and a measure at the first changed line.
func (c cue) read(f *facts) observe.Signal {
	signal := observe.Signal{Name: c.Name}
	switch {
	case c.measure != nil:
		if signal.Value = c.measure(f); len(f.sites) > 0 {
			signal.File, signal.Line = f.sites[0].hunk.file.Path, f.sites[0].line.Number
		}
	case c.shows != nil:
		if at := slices.IndexFunc(f.sites, c.shows); at >= 0 {
			signal.Value, signal.File, signal.Line = 1, f.sites[at].hunk.file.Path, f.sites[at].line.Number
		}
	default:
		for _, file := range f.Others {
			if line, shows := c.showsBeside(file); shows {
				return observe.Signal{Name: c.Name, Value: 1, File: file.Path, Line: line}
			}
		}
	}
	return signal
}
