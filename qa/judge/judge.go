// Package judge asks a language model whether a patch resolves a report.
package judge

import (
	"context"
	"strings"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/describe"
	"qtr/internal/parallel"
	"qtr/model/chat"
)

const (
	role = "You review candidate bug fixes. Many pass the tests yet are wrong: they delete behaviour, " +
		"special-case a test or hide the symptom. " + chat.DataRule
	task = "Does this change correctly fix the bug, without breaking other behaviour? Answer Yes or No."

	reportTokens = 800
	testTokens   = 150
	maxTests     = 2
)

// Ask returns the model's probability that the patch is a correct fix. It is not calibrated.
// After an error there is no verdict.
func Ask(ctx context.Context, client *chat.Client, bug *report.Report, p *patch.Patch) (float64, error) {
	// The bug comes first, so that servers reuse their work on it for each of its candidates.
	return client.YesNo(ctx, chat.Prompt{System: role, User: quoteBug(bug) + describe.Listing(p) + task})
}

// A Case is one question for the judge.
type Case struct {
	Bug   *report.Report
	Patch *patch.Patch
}

// An Opinion is the judge's probability or, if Err is set, why there is none.
type Opinion struct {
	Probability float64
	Err         error
}

// AskAll judges several cases at once, starting them in order. It fails only when ctx ends.
func AskAll(ctx context.Context, client *chat.Client, cases []Case) ([]Opinion, error) {
	opinions := make([]Opinion, len(cases))
	return opinions, parallel.Limited(ctx, len(cases), client.Parallel(), func(ctx context.Context, i int) error {
		opinions[i].Probability, opinions[i].Err = Ask(ctx, client, cases[i].Bug, cases[i].Patch)
		return ctx.Err()
	})
}

func quoteBug(bug *report.Report) string {
	quoted := ""
	if text := strings.TrimSpace(bug.Title + "\n" + bug.Description); text != "" {
		quoted = chat.Quote("report", chat.Clip(text, reportTokens))
	}
	for _, test := range bug.FailingTests[:min(len(bug.FailingTests), maxTests)] {
		quoted += chat.Quote("failing_test", chat.Clip(strings.TrimSpace(test.Name+"\n"+test.Message), testTokens))
	}
	return quoted
}
