// Package evidence judges a change by what it does to the code, how it ties to the report and
// the failing tests, and how it compares with the other candidates for its bug.
//
// The model is a scorecard: each cue adds its own amount to the log-odds, so the reasons
// that it gives are exactly what moved the score.
package evidence

import (
	"math"
	"slices"

	"qtr/data/change"
	"qtr/internal/syntax"
)

// A Case is what was observed of one change. It does not keep the change, and is never modified.
type Case struct {
	key    string
	family family
	// empty is true if nothing changes but comments, layout and prose.
	empty bool
	// findings has an entry for each of cues.
	findings []finding
	profile  profile
}

// A finding is the value of a cue, and the first place that shows it.
type finding struct {
	value float64
	file  string
	line  int
}

// missing is the value of a cue that needs what the bug lacks, such as failing tests. It adds nothing.
var missing = math.NaN()

// A family is a kind of code that has a scorecard of its own.
type family string

const (
	java   family = "java"
	python family = "python"
	// general is fitted on all examples, and serves every family that has too few.
	general family = "general"
)

// Observe reads the cues of a change. Relevance is the QA network's answer, from 0 to 1, for its built-in description.
func Observe(bug *Bug, c *change.Change, relevance float64) *Case {
	f := gather(bug, c, relevance)
	observed := &Case{
		key: c.Key(), family: general, profile: profileOf(f), findings: make([]finding, len(cues())),
		empty: !slices.ContainsFunc(c.Files, func(file change.File) bool { return file.Role != change.Documentation }),
	}
	if len(f.files) > 0 {
		switch f.files[0].Language {
		case syntax.Java:
			observed.family = java
		case syntax.Python:
			observed.family = python
		}
	}
	for i, cue := range cues() {
		observed.findings[i] = cue.find(f)
	}
	return observed
}

// A Judgement is a model's opinion of one change.
type Judgement struct {
	// Probability is the calibrated probability that the change is correct.
	Probability float64
	// BaseRate is the share of correct patches among those that it was calibrated on.
	BaseRate float64
	// Reasons are the cues that moved it most, strongest first.
	Reasons    []Reason
	thresholds *thresholds
}

// A Reason is one cue in plain words.
type Reason struct {
	Text string
	// Effect is how far the cue moved the log-odds from those of a patch without it or, for a
	// cue that is a measure, from those of a patch with the usual value.
	Effect float64
	// File and Line say where the cue shows, if that is known.
	File string
	Line int
}

// Threshold returns the probability that the given share of correct patches like this one reach.
func (j Judgement) Threshold(recall float64) float64 {
	return j.thresholds.byRecall().At(recall)
}

// BalancedThreshold returns the threshold with the best balanced accuracy on patches like this one.
func (j Judgement) BalancedThreshold() float64 { return j.thresholds.Balanced }
