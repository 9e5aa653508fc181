package qa

import (
	"qtr/data/patch"
)

// A Candidate is one patch to judge.
type Candidate struct {
	// ID names the candidate in results. No model sees it.
	ID    string
	Patch *patch.Patch
	// Description, if set, is a commit message or an LLM's words for the patch.
	// Otherwise the built-in describer supplies them.
	Description string
}

// A Verdict says what to do with a patch.
type Verdict string

// The two verdicts.
const (
	Keep Verdict = "keep"
	Drop Verdict = "drop"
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
	// Relevance is the QA network's answer to "does this description answer that report?".
	Relevance   float64  `json:"relevance"`
	Description string   `json:"description"`
	Reasons     []Reason `json:"reasons"`
	patch.Counts
	Model string `json:"model"`
	// Warnings say what the judgement had to do without, such as a report.
	Warnings []string `json:"warnings,omitempty"`
	// Attention is what the QA network rested on; nil for models that have no network.
	Attention *Attention `json:"attention,omitempty"`
}

// A Reason is one piece of evidence that moved the score.
type Reason struct {
	Text string `json:"text"`
	// Effect is the change in the score's log-odds: above 0 for the patch, below 0 against it.
	Effect float64 `json:"effect"`
	File   string  `json:"file,omitempty"`
	Line   int     `json:"line,omitempty"`
}

// Attention lists the weightiest words of each text, heaviest first, in lower case.
// Identifiers are split, so "createNumber" appears as "create" and "number".
type Attention struct {
	Report      []Word `json:"report"`
	Description []Word `json:"description"`
}

// A Word is a word with its share, from 0 to 1, of the attention on its text.
type Word struct {
	Text   string  `json:"text"`
	Weight float64 `json:"weight"`
}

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
}
