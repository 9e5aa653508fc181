package qa

import (
	"qtr/data/patch"
	"qtr/qa/observe"
	"qtr/qa/reader"
	"qtr/qa/scorecard"
)

// A Verdict says what to do with a patch.
type Verdict string

// The two verdicts.
const (
	Keep Verdict = "keep"
	Drop Verdict = "drop"
)

// A Basis is a kind of evidence that a score rests on.
type Basis string

// The kinds of evidence, cheapest first.
const (
	TextBasis   Basis = "text"
	RunBasis    Basis = "run"
	ReviewBasis Basis = "review"
)

// The parts of a result.
type (
	// A Reason is one piece of evidence that moved the score.
	Reason = scorecard.Reason
	// A Flag is a fact that drops a patch whatever its score.
	Flag = observe.Flag
	// A FlagCode names a kind of flag, such as "off-topic".
	FlagCode = observe.Code
	// A Review is an LLM's opinion of a patch.
	Review = observe.Review
	// A Run lists tests by what a patch did to them.
	Run = observe.Run
	// A Witness is an input on which a patch differs from a rival or from the unpatched code.
	Witness = observe.Witness
	// Attention lists the words of the report and of the description that the QA network rested on.
	Attention = reader.Attention
	// A Word is a word with its share of the attention.
	Word = reader.Word
)

// A Result is a model's judgement of one patch.
type Result struct {
	Bug   string `json:"bug"`
	Title string `json:"title"`
	// Score is the calibrated probability that the patch is correct.
	Score   float64 `json:"score"`
	Verdict Verdict `json:"verdict"`
	// Threshold is the least score that is kept.
	Threshold float64 `json:"threshold"`
	Basis     []Basis `json:"basis"`
	Flags     []Flag  `json:"flags"`
	// Relevance is the QA network's answer to "does this description answer that report?".
	Relevance   float64  `json:"relevance"`
	Description string   `json:"description"`
	Reasons     []Reason `json:"reasons"`
	// Review is nil unless an LLM reviewed the patch, and Run unless the tests were run with it.
	Review *Review `json:"review,omitempty"`
	Run    *Run    `json:"run,omitempty"`
	// Behaviour counts from 1, and is shared by candidates that no input told apart; 0 if none was tried.
	Behaviour int       `json:"behaviour,omitempty"`
	Witnesses []Witness `json:"witnesses,omitempty"`
	patch.Counts
	Model string `json:"model"`
	// Warnings say what the judgement had to do without, such as a report.
	Warnings []string `json:"warnings,omitempty"`
	// Attention is nil for models that have no network.
	Attention *Attention `json:"attention,omitempty"`
}

// Flagged reports whether a flag drops the patch.
func (r *Result) Flagged() bool { return (&observe.Evidence{Flags: r.Flags}).Dropped() }

// A Ranked is the result of a candidate among the others of its bug.
type Ranked struct {
	ID string `json:"id"`
	Result
	// Rank counts from 1. Equivalent candidates share one.
	Rank int `json:"rank"`
	// SameAs is the smallest ID among the candidates that make the same change, if that is another's.
	SameAs string `json:"same_as"`
	// ScoreAlone is the score without the evidence of the other candidates.
	ScoreAlone float64 `json:"score_alone"`
	// Index is the candidate's place in its task.
	Index int `json:"-"`
	// Err, if set, says why this candidate could not be judged. Only ID and Index are then set.
	Err error `json:"-"`
}
