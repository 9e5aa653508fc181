package qa

import (
	"context"
	"fmt"

	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa/judge"
	"qtr/qa/observe"
	"qtr/qa/scorecard"
)

// A Blend adds up, as log-odds, a model's own judgement and an LLM judge's.
type Blend struct {
	// LLM names the model that the weights were fitted for.
	LLM        string             `json:"llm"`
	Own        float64            `json:"own"`
	Judge      float64            `json:"judge"`
	Intercept  float64            `json:"intercept"`
	Thresholds *stats.RecallTable `json:"thresholds"`
}

// cautiousBlend serves for a judge that nobody has measured: it moves the odds by a factor of 4.5 at most.
var cautiousBlend = Blend{Own: 1, Judge: 0.5}

// JudgeLogOdds is bounded, because language models are sure far more often than they are right.
func JudgeLogOdds(probability float64) float64 { return max(-3, min(linear.Logit(probability), 3)) }

func (b *Blend) apply(j scorecard.Judgement, opinion, recall float64) scorecard.Judgement {
	effect := b.Judge * JudgeLogOdds(opinion)
	j.Probability = linear.Sigmoid(b.Own*linear.Logit(j.Probability) + effect + b.Intercept)
	if b.Thresholds != nil {
		j.Threshold = b.Thresholds.At(recall)
	}
	reasons := []Reason{{Text: fmt.Sprintf("gets a %.0f%% chance from the LLM judge", 100*opinion), Effect: effect}}
	for _, reason := range j.Reasons {
		reason.Effect *= b.Own
		reasons = append(reasons, reason)
	}
	j.Reasons = reasons
	return j
}

// weighReview blends in the LLM's opinion of each subject. One that it fails on keeps its score, with a warning.
func (m *Model) weighReview(ctx context.Context, task *observe.Task, subjects []*subject) error {
	if m.settings.LLM == nil {
		return nil
	}
	cases := make([]judge.Case, len(subjects))
	for i, s := range subjects {
		cases[i] = judge.Case{Bug: task.Bug, Patch: s.Patch}
	}
	opinions, err := judge.AskAll(ctx, m.settings.LLM, cases)
	if err != nil {
		return err
	}
	for i, s := range subjects {
		if err := opinions[i].Err; err != nil {
			s.Warnings = append(s.Warnings, "scored without the LLM judge: "+err.Error())
			continue
		}
		weights := &cautiousBlend
		if fitted := m.card.Blend; fitted != nil {
			if name, _ := m.settings.LLM.Model(ctx); name == fitted.LLM {
				weights = fitted
			} else {
				s.Warnings = append(s.Warnings, fmt.Sprintf("the model's blend was fitted for %s, so it is not used for %s", fitted.LLM, name))
			}
		}
		s.alone = weights.apply(s.alone, opinions[i].Probability, m.settings.recall())
		s.among = weights.apply(s.among, opinions[i].Probability, m.settings.recall())
	}
	return nil
}
