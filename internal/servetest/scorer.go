package servetest

import (
	"context"
	"fmt"
	"strings"

	"qtr/data/change"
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

// Judge implements qa.Scorer.
func (s Scorer) Judge(ctx context.Context, task qa.Task) ([]qa.Ranked, error) {
	if s.Before != nil {
		if err := s.Before(ctx, task.Bug); err != nil {
			return nil, err
		}
	}
	return qa.JudgeApart(ctx, s.Name(), task, func(candidate qa.Candidate, _ *change.Change) (qa.Result, error) {
		added, path := candidate.Patch.Counts().Added, candidate.Patch.Files[0].Path()
		result := qa.Result{
			Score: 1 / float64(added+1), Threshold: 0.3, Verdict: qa.Drop,
			Description: "In " + path + ", call retryUpload",
			Reasons:     []qa.Reason{{Text: "it adds lines", Effect: -float64(added), File: path, Line: 7}},
			Attention:   &qa.Attention{Report: []qa.Word{{Text: "upload", Weight: 0.6}}, Description: []qa.Word{{Text: "retry", Weight: 0.5}}},
		}
		if result.Score >= result.Threshold {
			result.Verdict = qa.Keep
		}
		return result, nil
	})
}
