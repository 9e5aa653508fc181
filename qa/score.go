package qa

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/internal/stats"
	"qtr/model/linear"
)

// A weigher is the part of a method that comes after the QA network.
type weigher interface {
	// trustsDescriptions is false if the score must rest on the built-in description,
	// which a patch's author cannot dress up.
	trustsDescriptions() bool
	// prepare does the work that depends on the bug alone.
	prepare(bug *report.Report, settings Settings) weighing
}

// A weighing fills in each subject's judgement alone and, if among is set, beside the others.
type weighing func(ctx context.Context, subjects []*subject, among bool) error

// A judgement is a probability with the threshold and base rate that it was calibrated for.
type judgement struct {
	probability, threshold, baseRate float64
	reasons                          []Reason
}

// A subject is a distinct change, judged once for all the candidates that make it.
type subject struct {
	// id is the smallest among those candidates.
	id     string
	patch  *patch.Patch
	change *change.Change
	// description is the one that the score rests on, and answer is about it.
	description string
	answer
	alone, among judgement
	warnings     []string
}

// An entry is a candidate on its way to a result.
type entry struct {
	Candidate
	change *change.Change
	// description is what the network reads, and shown what people do.
	description, shown string
	builtin            string
	warnings           []string
	subject            *subject
	answer             answer
}

// Score judges one patch alone.
func (m *Model) Score(ctx context.Context, bug *report.Report, candidate Candidate) (*Result, error) {
	entries, err := m.judge(ctx, bug, []Candidate{candidate}, false)
	if err != nil {
		return nil, err
	}
	return new(m.result(bug, entries[0], entries[0].subject.alone)), nil
}

// Rank judges the candidates of one bug together, and returns them best first. Their IDs must differ.
func (m *Model) Rank(ctx context.Context, bug *report.Report, candidates []Candidate) ([]Ranked, error) {
	entries, err := m.judge(ctx, bug, candidates, true)
	if err != nil {
		return nil, err
	}
	ranked := make([]Ranked, len(entries))
	for i, e := range entries {
		ranked[i] = Ranked{ID: e.ID, Result: m.result(bug, e, e.subject.among), ScoreAlone: m.adjust(e.subject.alone).probability}
		if e.subject.id != e.ID {
			ranked[i].SameAs = e.subject.id
		}
	}
	Order(ranked)
	return ranked, nil
}

func (m *Model) judge(ctx context.Context, bug *report.Report, candidates []Candidate, among bool) (entries []*entry, err error) {
	if bug == nil || bug.Empty() {
		return nil, errors.New("the bug has neither a report nor failing tests")
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	asked := sync.OnceValues(func() (*reading, error) { return m.reader.read(passage{condense(bug), m.card.ReportTokens}) })
	var weigh weighing
	var subjects []*subject
	err = parallel.Do(ctx,
		func(context.Context) error { _, err := asked(); return err },
		func(context.Context) error { weigh = m.card.weigher().prepare(bug, m.settings); return nil },
		func(ctx context.Context) (err error) {
			if entries, err = m.describeAll(ctx, candidates, among); err != nil {
				return err
			}
			subjects = distinctChanges(entries, m.card.weigher().trustsDescriptions())
			return m.answerAll(ctx, asked, entries)
		})
	if err == nil {
		err = weigh(ctx, subjects, among)
	}
	if err == nil && m.settings.LLM != nil {
		err = m.consultJudge(ctx, bug, subjects)
	}
	return entries, err
}

// answerAll matches the report with each entry's description, and with its subject's.
func (m *Model) answerAll(ctx context.Context, asked func() (*reading, error), entries []*entry) error {
	var descriptions []string
	for _, e := range entries {
		descriptions = append(descriptions, e.description, e.subject.description)
	}
	answers, err := parallel.Distinct(ctx, descriptions, func(description string) (answer, error) {
		return m.reader.answer(asked, passage{descriptionText(description), m.card.DescriptionTokens})
	})
	if err != nil {
		return err
	}
	for i, e := range entries {
		e.answer, e.subject.answer = answers[2*i], answers[2*i+1]
	}
	return nil
}

// distinctChanges gives each entry its subject, and returns the subjects in an order that ignores the input's.
func distinctChanges(entries []*entry, trustDescriptions bool) []*subject {
	byID := slices.SortedFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(a.ID, b.ID) })
	subjects := map[string]*subject{}
	for _, e := range byID {
		basis := e.builtin
		if trustDescriptions {
			basis = e.description
		}
		key := e.change.Key() + basis
		if subjects[key] == nil {
			subjects[key] = &subject{id: e.ID, change: e.change, patch: e.Patch, description: basis}
		}
		e.subject = subjects[key]
	}
	var ordered []*subject
	for _, key := range slices.Sorted(maps.Keys(subjects)) {
		ordered = append(ordered, subjects[key])
	}
	return ordered
}

// adjust applies the user's base rate and threshold. A threshold set by recall moves with the scores.
func (m *Model) adjust(j judgement) judgement {
	if m.settings.BaseRate != 0 {
		shift := linear.Logit(m.settings.BaseRate) - linear.Logit(j.baseRate)
		j.probability = linear.Sigmoid(linear.Logit(j.probability) + shift)
		j.threshold = linear.Sigmoid(linear.Logit(j.threshold) + shift)
	}
	j.probability, j.threshold = stats.Rounded(j.probability), stats.Rounded(j.threshold)
	if m.settings.Threshold != nil {
		j.threshold = *m.settings.Threshold
	}
	return j
}

func (m *Model) result(bug *report.Report, e *entry, j judgement) Result {
	j = m.adjust(j)
	result := Result{
		Bug: bug.ID, Title: bug.Title, Score: j.probability, Verdict: Drop, Threshold: j.threshold,
		Relevance: stats.Rounded(e.answer.relevance), Description: e.shown, Reasons: []Reason{},
		Counts: e.Patch.Counts(), Model: m.name, Attention: e.answer.attention,
		Warnings: slices.Concat(e.warnings, e.subject.warnings),
	}
	if j.probability >= j.threshold {
		result.Verdict = Keep
	}
	for _, reason := range j.reasons {
		reason.Effect = stats.Rounded(reason.Effect)
		result.Reasons = append(result.Reasons, reason)
	}
	if strings.TrimSpace(bug.Title+bug.Description) == "" {
		result.Warnings = append(result.Warnings, "the bug has no report, so the patch was judged from its failing tests")
	}
	return result
}
