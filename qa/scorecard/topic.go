package scorecard

import (
	"slices"

	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/topic"
)

// A Topic tells a report's own fix from a patch for another bug.
type Topic struct {
	Vocabulary topic.Vocabulary `json:"vocabulary"`
	Report     *TopicCard       `json:"report"`
	// Tests, if set, takes Report's place for a bug that has failing tests.
	Tests *TopicCard `json:"tests,omitempty"`
}

// A TopicCard gives the log-odds that a patch is on topic.
type TopicCard struct {
	Card
	// Limits has General's, and those of each family that the card could be tried on.
	Limits map[Family]Limits `json:"limits"`
}

// Limits say how low the log-odds of correct patches go.
type Limits struct {
	// Doubt is where the score begins to fall.
	Doubt float64 `json:"doubt"`
	// Flag is where a patch is plainly off topic.
	Flag float64 `json:"flag"`
}

// Doubt is the one signal through which the topic counts in a score. It is 0 for most
// patches, since among those that are on topic more likeness to the report is of little use.
var Doubt = observe.Term{Name: "topic_doubt", High: "has little in common with the report"}

// Measured reports whether a candidate has any of the card's signals.
func (c *Card) Measured(candidate *observe.Candidate) bool {
	return slices.ContainsFunc(c.Entries, func(e Entry) bool { return candidate.Has(e.Name) })
}

// Weigh turns a candidate's signals of package topic into Doubt and, in a clear case, the flag off-topic.
func (t *Topic) Weigh(c *observe.Candidate) observe.Evidence {
	card := t.Report
	if t.Tests != nil && c.Has(topic.TestWords) {
		card = t.Tests
	}
	if !card.Measured(c) {
		return observe.Evidence{}
	}
	limits, known := card.Limits[FamilyOf(c)]
	if !known {
		limits = card.Limits[General]
	}
	logOdds := card.LogOdds(c.Signals)
	found := observe.Evidence{Signals: []observe.Signal{{Name: Doubt.Name, Value: max(0, limits.Doubt-max(logOdds, limits.Flag-1))}}}
	if logOdds < limits.Flag && c.Has(topic.Unnamed) {
		found.Flags = []observe.Flag{{Code: observe.OffTopic, Text: "has next to nothing in common with the report", File: c.Edit.Files[0].Path}}
	}
	return found
}

// OnTopic returns the judgement without the reason that Doubt gave, for a patch that is known to act on the bug.
func (j Judgement) OnTopic() Judgement {
	if at := slices.IndexFunc(j.Reasons, func(r Reason) bool { return r.Text == Doubt.High }); at >= 0 {
		j.Probability = linear.Sigmoid(linear.Logit(j.Probability) - j.Reasons[at].Effect)
		j.Reasons = slices.Concat(j.Reasons[:at], j.Reasons[at+1:])
	}
	return j
}
