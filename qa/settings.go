package qa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/model/chat"
	"qtr/qa/observe"
	"qtr/qa/observe/review"
)

// DefaultRecall is the share of correct patches that the default threshold keeps:
// a lost fix costs more than a wasted review.
const DefaultRecall = 0.9

// Settings adjust a model to its user's needs. The zero value is the defaults.
type Settings struct {
	// Threshold is the least score that is kept. If it is nil, Recall decides.
	Threshold *float64
	// Recall is the share of correct patches to keep; 0 means DefaultRecall.
	Recall float64
	// BaseRate is how often the user's tool is right; 0 means as often as in training.
	BaseRate float64
	// IgnoreFlags are reported, and drop nothing.
	IgnoreFlags []FlagCode
	// Run, if set, runs the project's tests with each patch. Every task then needs a Source.
	Run *Runner
	// Replay stands in for Run with what was found earlier, as in training.
	Replay observe.Observer
	// LLM, if set, is sent the report, the patches and the source around them, and reviews them side by side.
	LLM *chat.Client
	// LLMWeight is how far the review counts, from 0 to 1. If it is nil, training or a built-in test decides.
	LLMWeight *float64
	// LLMCandidates is how many of a bug's candidates are reviewed before the search may stop; 0 means 30.
	LLMCandidates int
}

// Check reports a setting that is out of range.
func (s Settings) Check() error {
	switch {
	case s.Threshold != nil && s.Recall != 0:
		return errors.New("give a threshold or a recall, not both")
	case s.Threshold != nil && !(*s.Threshold >= 0 && *s.Threshold <= 1):
		return errors.New("the threshold must be from 0 to 1")
	case !(s.Recall >= 0 && s.Recall <= 1):
		return errors.New("the recall must be above 0 and at most 1")
	case !(s.BaseRate >= 0 && s.BaseRate < 1):
		return errors.New("the base rate must be above 0 and below 1")
	case s.LLMWeight != nil && !(*s.LLMWeight >= 0 && *s.LLMWeight <= 1):
		return errors.New("the LLM's weight must be from 0 to 1")
	case s.LLMCandidates < 0:
		return errors.New("the number of candidates for the LLM cannot be negative")
	}
	for _, code := range s.IgnoreFlags {
		if !slices.Contains(observe.Codes, code) {
			return fmt.Errorf("no flag has the code %q; the codes are %s", code, strings.Trim(fmt.Sprint(observe.Codes), "[]"))
		}
	}
	return nil
}

// With returns the same model under other settings.
func (m *Model) With(settings Settings) (*Model, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	adjusted := *m
	adjusted.settings = settings
	if settings.LLM != m.settings.LLM {
		adjusted.exam = &review.Exam{Client: settings.LLM}
	}
	return &adjusted, nil
}

func (s Settings) recall() float64 { return cmp.Or(s.Recall, DefaultRecall) }
