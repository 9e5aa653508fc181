package servetest

import (
	"context"
	"fmt"
	"strings"

	"qtr/data/report"
	"qtr/qa"
)

// A Scorer stands in for a model: a patch that adds n lines scores 1/(n+1).
type Scorer struct {
	// Before, if set, runs ahead of each call and may block it, fail it or panic.
	Before func(context.Context, *report.Report) error
}

// Diff returns a patch that adds n lines.
func Diff(n int) string {
	return fmt.Sprintf("--- a/App.java\n+++ b/App.java\n@@ -7,1 +7,%d @@\n-stop();\n%s", n, strings.Repeat("+retryUpload();\n", n))
}

// Name implements qa.Scorer.
func (Scorer) Name() string { return "test" }

// Score implements qa.Scorer.
func (s Scorer) Score(ctx context.Context, bug *report.Report, candidate qa.Candidate) (*qa.Result, error) {
	ranked, err := s.Rank(ctx, bug, []qa.Candidate{candidate})
	if err != nil {
		return nil, err
	}
	return &ranked[0].Result, nil
}

// Rank implements qa.Scorer.
func (s Scorer) Rank(ctx context.Context, bug *report.Report, candidates []qa.Candidate) ([]qa.Ranked, error) {
	if s.Before != nil {
		if err := s.Before(ctx, bug); err != nil {
			return nil, err
		}
	}
	ranked, changes := make([]qa.Ranked, len(candidates)), make([]string, len(candidates))
	for i, candidate := range candidates {
		counts := candidate.Patch.Counts()
		result := qa.Result{
			Bug: bug.ID, Title: bug.Title, Score: 1 / float64(counts.Added+1), Threshold: 0.3, Verdict: qa.Drop, Counts: counts, Model: s.Name(),
			Description: "In " + candidate.Patch.Files[0].Path() + ", call retryUpload",
			Reasons:     []qa.Reason{{Text: "it adds lines", Effect: -float64(counts.Added), File: candidate.Patch.Files[0].Path(), Line: 7}},
			Attention:   &qa.Attention{Report: []qa.Word{{Text: "upload", Weight: 0.6}}, Description: []qa.Word{{Text: "retry", Weight: 0.5}}},
		}
		if result.Score >= result.Threshold {
			result.Verdict = qa.Keep
		}
		ranked[i] = qa.Ranked{ID: candidate.ID, Result: result, ScoreAlone: result.Score, Index: i}
		changes[i] = candidate.ID
	}
	qa.Order(ranked, changes)
	return ranked, nil
}
