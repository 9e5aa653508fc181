// Package scorecard turns signals into a probability, a threshold and reasons.
//
// Each signal adds its own amount to the log-odds, so the reasons are exactly what moved the score.
package scorecard

import (
	"cmp"
	"math"
	"slices"

	"qtr/qa/observe"
)

// A Card is a logistic regression over named signals.
type Card struct {
	Bias    float64 `json:"bias"`
	Entries []Entry `json:"entries"`
}

// An Entry is the weight of one signal.
type Entry struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	// Usual is the mean value in training. A signal that is left out counts as usual.
	Usual float64 `json:"usual"`
}

// A Reason is one piece of evidence that moved the score.
type Reason struct {
	Text string `json:"text"`
	// Effect is the change in the score's log-odds: above 0 for the patch, below 0 against it.
	Effect float64 `json:"effect"`
	File   string  `json:"file,omitempty"`
	Line   int     `json:"line,omitempty"`
}

// A Judgement is a probability with the threshold and base rate that it was calibrated for.
type Judgement struct {
	Probability, Threshold, BaseRate float64
	Reasons                          []Reason
}

// matches yields each entry that has a signal, with that signal.
func (c *Card) matches(signals []observe.Signal) func(yield func(Entry, observe.Signal) bool) {
	return func(yield func(Entry, observe.Signal) bool) {
		// Entries and signals mostly come in the same order, so the search goes on from the last match.
		next := 0
		for _, e := range c.Entries {
			for n := range signals {
				if at := (next + n) % len(signals); signals[at].Name == e.Name {
					if next = at + 1; !yield(e, signals[at]) {
						return
					}
					break
				}
			}
		}
	}
}

// LogOdds weighs the signals.
func (c *Card) LogOdds(signals []observe.Signal) float64 {
	sum := c.Bias
	for e, signal := range c.matches(signals) {
		sum += e.Weight * (signal.Value - e.Usual)
	}
	return sum
}

// Limits on the reasons that are given.
const (
	maxReasons = 5
	// maxPoolReasons keeps the other candidates from crowding out what is known of the patch itself.
	maxPoolReasons = 2
	leastEffect    = 0.05
)

// Reasons words the signals that moved the log-odds most: those of the patch itself, then those of its pool.
// An effect is counted from a patch without the signal or, for a measure such as size, from a patch with the usual value.
func (c *Card) Reasons(signals []observe.Signal, terms map[string]observe.Term) []Reason {
	var own, pool []Reason
	for e, signal := range c.matches(signals) {
		term := terms[e.Name]
		reason := Reason{Text: term.High, Effect: e.Weight * (signal.Value - e.Usual), File: signal.File, Line: signal.Line}
		if term.Low == "" {
			reason.Effect = e.Weight * signal.Value
		} else if signal.Value < e.Usual {
			reason.Text = term.Low
		}
		switch {
		case math.Abs(reason.Effect) < leastEffect:
		case term.Pool:
			pool = append(pool, reason)
		default:
			own = append(own, reason)
		}
	}
	pool = strongest(pool, maxPoolReasons)
	return slices.Concat(strongest(own, maxReasons-len(pool)), pool)
}

func strongest(reasons []Reason, n int) []Reason {
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return reasons[:min(len(reasons), n)]
}
