package qa

import (
	"slices"
	"strings"

	"qtr/data/report"
	"qtr/internal/stats"
	"qtr/internal/words"
	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/scorecard"
)

// results turns the judged entries into a ranking.
func (m *Model) results(bug *report.Report, entries []*entry) []Ranked {
	ranked, changes := make([]Ranked, len(entries)), make([]string, len(entries))
	warnings := unread(bug)
	for i, e := range entries {
		if ranked[i] = (Ranked{ID: e.ID, Index: i, Err: e.err}); e.err == nil {
			ranked[i].Result, changes[i] = m.result(bug, e), e.subject.key
			ranked[i].Warnings = append(ranked[i].Warnings, warnings...)
			ranked[i].ScoreAlone = m.final(e.subject.alone, e.subject.Flags).Probability
		}
	}
	Order(ranked, changes)
	return ranked
}

func (m *Model) result(bug *report.Report, e *entry) Result {
	s := e.subject
	j := m.final(s.among, s.Flags)
	result := Result{
		Bug: bug.ID, Title: bug.Title, Score: j.Probability, Verdict: Drop, Threshold: j.Threshold,
		Basis: s.basis, Flags: append([]Flag{}, s.Flags...),
		Relevance: stats.Rounded(e.answer.Relevance), Description: e.shown, Reasons: []Reason{},
		Review: s.Review, Run: s.Run, Behaviour: s.Behaviour, Witnesses: s.Witnesses,
		Counts: e.Patch.Counts(), Model: m.name, Attention: e.answer.Attention,
		Warnings: slices.Concat(e.warnings, s.Warnings),
	}
	if s.summary != "" && e.message() == "" {
		result.Description = s.summary
	}
	if j.Probability >= j.Threshold && !s.Dropped() {
		result.Verdict = Keep
	}
	for _, reason := range j.Reasons {
		reason.Effect = stats.Rounded(reason.Effect)
		result.Reasons = append(result.Reasons, reason)
	}
	return result
}

// unread says what a model could not read of a bug.
func unread(bug *report.Report) []string {
	switch {
	case strings.TrimSpace(bug.Title+bug.Description) == "":
		return []string{"the bug has no report, so the patch was judged from its failing tests"}
	case words.Foreign(bug.Title, bug.Description):
		return []string{"the model reads only English, and the report is in another language: only the names in it were read, and no patch is taken to be off topic"}
	}
	return nil
}

// final applies the flags, and the user's base rate and threshold. A threshold set by recall moves with the scores.
func (m *Model) final(j scorecard.Judgement, flags []Flag) scorecard.Judgement {
	j = withFlags(j, flags)
	if m.settings.BaseRate != 0 {
		shift := linear.Logit(m.settings.BaseRate) - linear.Logit(j.BaseRate)
		j.Probability = linear.Sigmoid(linear.Logit(j.Probability) + shift)
		j.Threshold = linear.Sigmoid(linear.Logit(j.Threshold) + shift)
	}
	j.Probability, j.Threshold = stats.Rounded(j.Probability), stats.Rounded(j.Threshold)
	if m.settings.Threshold != nil {
		j.Threshold = *m.settings.Threshold
	}
	return j
}

const (
	// hopeless is the score of a patch that cannot fix anything.
	hopeless = 0.001
	// flagEffect is what any other flag adds to the log-odds: a few correct patches get one too.
	flagEffect = -3
)

// withFlags lowers the score of a patch that a flag drops, and gives that flag as the first reason.
func withFlags(j scorecard.Judgement, flags []Flag) scorecard.Judgement {
	for _, flag := range flags {
		// How far a patch is off topic is in its score already.
		if flag.Ignored || flag.Code == observe.OffTopic {
			continue
		}
		reason := Reason{Text: flag.Text, Effect: flagEffect, File: flag.File, Line: flag.Line}
		if flag.Code.Hopeless() {
			reason.Effect = linear.Logit(hopeless) - linear.Logit(j.BaseRate)
			j.Probability, j.Reasons = hopeless, []Reason{reason}
			return j
		}
		j.Probability = linear.Sigmoid(linear.Logit(j.Probability) + flagEffect)
		j.Reasons = append([]Reason{reason}, j.Reasons...)
	}
	return j
}
