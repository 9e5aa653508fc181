package qa

import (
	"context"
	"fmt"

	"qtr/data/report"
	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa/judge"
)

// A blend adds up, as log-odds, a model's own judgement and an LLM judge's.
type blend struct {
	// LLM names the model that the weights were fitted for.
	LLM        string             `json:"llm"`
	Own        float64            `json:"own"`
	Judge      float64            `json:"judge"`
	Intercept  float64            `json:"intercept"`
	Thresholds *stats.RecallTable `json:"thresholds"`
}

// cautiousBlend serves for a judge that nobody has measured: it moves the odds by a factor of 4.5 at most.
var cautiousBlend = blend{Own: 1, Judge: 0.5}

// judgeLogOdds is bounded, because language models are sure far more often than they are right.
func judgeLogOdds(probability float64) float64 { return max(-3, min(linear.Logit(probability), 3)) }

func (b *blend) apply(j judgement, opinion, recall float64) judgement {
	effect := b.Judge * judgeLogOdds(opinion)
	j.probability = linear.Sigmoid(b.Own*linear.Logit(j.probability) + effect + b.Intercept)
	if b.Thresholds != nil {
		j.threshold = b.Thresholds.At(recall)
	}
	reasons := []Reason{{Text: fmt.Sprintf("gets a %.0f%% chance from the LLM judge", 100*opinion), Effect: effect}}
	for _, reason := range j.reasons {
		reason.Effect *= b.Own
		reasons = append(reasons, reason)
	}
	j.reasons = reasons
	return j
}

// consultJudge blends in the LLM's opinion of each subject. One that it fails on keeps its score, with a warning.
func (m *Model) consultJudge(ctx context.Context, bug *report.Report, subjects []*subject) error {
	cases := make([]judge.Case, len(subjects))
	for i, s := range subjects {
		cases[i] = judge.Case{Bug: bug, Patch: s.patch}
	}
	opinions, err := judge.AskAll(ctx, m.settings.LLM, cases)
	if err != nil {
		return err
	}
	for i, s := range subjects {
		if err := opinions[i].Err; err != nil {
			s.warnings = append(s.warnings, "scored without the LLM judge: "+err.Error())
			continue
		}
		weights := &cautiousBlend
		if fitted := m.card.Blend; fitted != nil {
			if name, _ := m.settings.LLM.Model(ctx); name == fitted.LLM {
				weights = fitted
			} else {
				s.warnings = append(s.warnings, fmt.Sprintf("the model's blend was fitted for %s, so it is not used for %s", fitted.LLM, name))
			}
		}
		s.alone = weights.apply(s.alone, opinions[i].Probability, m.settings.recall())
		s.among = weights.apply(s.among, opinions[i].Probability, m.settings.recall())
	}
	return nil
}
