package scorecard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"qtr/internal/lang"
	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/agreement"
	"qtr/qa/observe/cue"
	"qtr/qa/observe/topic"
)

// Format is the version of a Model's JSON. A new signal needs no new version, since weights are stored by name.
const Format = 1

// A Model weighs the evidence of text alone.
type Model struct {
	Format   int              `json:"format"`
	Families map[Family]*Pair `json:"panels"`
	// Topic is nil in a model whose corpus could not teach it.
	Topic *Topic `json:"topic,omitempty"`
}

// A Family is a kind of code that has scorecards of its own.
type Family string

// The families.
const (
	Java   Family = "java"
	Python Family = "python"
	// General is fitted on all examples, and serves every family that has too few.
	General Family = "general"
)

// A Pair holds the scorecards of one family.
type Pair struct {
	Alone Calibrated `json:"alone"`
	// Among also weighs the agreement with other candidates.
	Among Calibrated `json:"among"`
}

// A Calibrated card gives probabilities, and has thresholds for them.
type Calibrated struct {
	Card
	BaseRate   float64    `json:"base_rate"`
	Thresholds Thresholds `json:"thresholds"`
}

// Thresholds were fitted on held-out bugs.
type Thresholds struct {
	// ByRecall has, at i, the highest threshold that kept i percent of correct patches.
	ByRecall [101]float64 `json:"by_recall"`
	// Balanced gave the best balanced accuracy.
	Balanced float64 `json:"balanced"`
}

var terms = sync.OnceValue(func() map[string]observe.Term {
	byName := map[string]observe.Term{}
	for _, term := range slices.Concat(cue.Terms(), agreement.Terms(), topic.Terms(true), []observe.Term{Doubt}) {
		byName[term.Name] = term
	}
	return byName
})

// Judge weighs the signals, and sets the threshold that keeps the given share of correct patches.
func (c *Calibrated) Judge(signals []observe.Signal, recall float64) Judgement {
	return Judgement{
		Probability: linear.Sigmoid(c.LogOdds(signals)),
		Threshold:   (*stats.RecallTable)(c.Thresholds.ByRecall[1:]).At(recall),
		BaseRate:    c.BaseRate,
		Reasons:     c.Reasons(signals, terms()),
	}
}

// FamilyOf returns the family of most of the candidates, so that one scorecard ranks them all.
func FamilyOf(candidates ...*observe.Candidate) Family {
	counts := map[Family]int{}
	for _, c := range candidates {
		switch {
		case len(c.Edit.Files) > 0 && c.Edit.Files[0].Language == lang.Java:
			counts[Java]++
		case len(c.Edit.Files) > 0 && c.Edit.Files[0].Language == lang.Python:
			counts[Python]++
		default:
			counts[General]++
		}
	}
	return slices.MaxFunc([]Family{Java, Python, General}, func(a, b Family) int { return counts[a] - counts[b] })
}

// For returns the scorecards for some candidates.
func (m *Model) For(candidates ...*observe.Candidate) *Pair {
	return cmp.Or(m.Families[FamilyOf(candidates...)], m.Families[General])
}

// Check refuses a stored model that is incomplete, or that needs a newer qtr.
func (m *Model) Check() error {
	if m.Format > Format {
		return fmt.Errorf("its scorecards have format %d and this qtr reads up to %d", m.Format, Format)
	}
	if m.Families[General] == nil {
		return errIncomplete
	}
	var entries []Entry
	if m.Topic != nil {
		if m.Topic.Report == nil {
			return errIncomplete
		}
		entries = slices.Concat(m.Topic.Report.Entries, cmp.Or(m.Topic.Tests, m.Topic.Report).Entries)
	}
	for _, pair := range m.Families {
		if pair == nil {
			return errIncomplete
		}
		entries = slices.Concat(entries, pair.Alone.Entries, pair.Among.Entries)
	}
	for _, e := range entries {
		if _, known := terms()[e.Name]; !known {
			return fmt.Errorf("it weighs the signal %q, which this qtr does not know", e.Name)
		}
	}
	return nil
}

var errIncomplete = errors.New("its scorecards are incomplete")
