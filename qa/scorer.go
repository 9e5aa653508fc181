// Package qa judges whether a patch answers a bug report.
//
// [Open] loads a model; its Score judges one patch alone, and its Rank orders
// the candidates of one bug. The command line, the service and the evaluation
// all call these two methods.
package qa

import (
	"context"

	"qtr/data/report"
)

// A Scorer judges patches. It is safe for concurrent use.
type Scorer interface {
	// Name identifies the model in results.
	Name() string
	// Score judges one patch alone.
	Score(ctx context.Context, bug *report.Report, candidate Candidate) (*Result, error)
	// Rank judges the candidates of one bug together. It returns one entry for each, best first.
	Rank(ctx context.Context, bug *report.Report, candidates []Candidate) ([]Ranked, error)
}
