// Package tamper flags patches that only seem to fix a bug: they change nothing, weaken the tests, or single out the test's input.
package tamper

import (
	"context"
	"sync"

	"qtr/data/change"
	"qtr/qa/observe"
)

// Observer raises the flags no-change, weakens-tests and special-cases-test, each at most once for a candidate.
type Observer struct{}

// Observe implements [observe.Observer].
func (Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	examples := sync.OnceValue(func() *examples { return examplesOf(task.Bug) })
	found := make([]observe.Evidence, len(task.Candidates))
	for i, c := range task.Candidates {
		for _, flag := range []*observe.Flag{noChange(task.Bug, c.Change), weakensTests(ctx, task.Source, c, examples), specialCases(c.Change, examples)} {
			if flag != nil && (flag.Code != observe.WeakensTests || !asksToDropTest(task.Bug)) {
				found[i].Flags = append(found[i].Flags, *flag)
			}
		}
	}
	return found, ctx.Err()
}

func flagAt(code observe.Code, text string, file *change.File, line change.Line) *observe.Flag {
	return &observe.Flag{Code: code, Text: text, File: file.Path, Line: line.Number}
}
