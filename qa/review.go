package qa

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/review"
	"qtr/qa/scorecard"
)

// A Blend adds up, as log-odds, a model's own judgement and an LLM's review.
type Blend struct {
	// LLM names the model that the weights were fitted for.
	LLM        string             `json:"llm"`
	Own        float64            `json:"own"`
	Review     float64            `json:"judge"`
	Intercept  float64            `json:"intercept"`
	Thresholds *stats.RecallTable `json:"thresholds"`
}

// tieBreak is what the model's own judgement still weighs when the review decides.
const tieBreak = 0.01

// blendOf returns the blend in which the review has a weight from 0 to 1, or nil for 0.
func blendOf(weight float64) *Blend {
	if weight == 0 {
		return nil
	}
	return &Blend{Own: max(1-weight, tieBreak), Review: weight}
}

// ReviewLogOdds is bounded, because language models are sure more often than they are right.
func ReviewLogOdds(probability float64) float64 { return max(-5, min(linear.Logit(probability), 5)) }

// reviewThreshold is the probability of a review that a share of correct patches reach.
func reviewThreshold(recall float64) float64 {
	const atDefault, slope = 0.32, 1.0
	return linear.Sigmoid(linear.Logit(atDefault) - slope*(linear.Logit(recall)-linear.Logit(DefaultRecall)))
}

func (b *Blend) apply(j scorecard.Judgement, opinion *Review, recall float64) scorecard.Judgement {
	blended := func(own, review float64) float64 {
		return linear.Sigmoid(b.Own*linear.Logit(own) + b.Review*ReviewLogOdds(review) + b.Intercept)
	}
	j.Probability = blended(j.Probability, opinion.Probability)
	if b.Thresholds != nil {
		j.Threshold = b.Thresholds.At(recall)
	} else {
		j.Threshold, j.BaseRate = blended(j.Threshold, reviewThreshold(recall)), blended(j.BaseRate, 0.5)
	}
	text := fmt.Sprintf("the LLM gives it %.0f%%", 100*opinion.Probability)
	if opinion.Reason != "" {
		text += ": " + opinion.Reason
	}
	reasons := []Reason{{Text: text, Effect: b.Review * ReviewLogOdds(opinion.Probability)}}
	for _, reason := range j.Reasons {
		if reason.Effect *= b.Own; math.Abs(b.Own) > tieBreak {
			reasons = append(reasons, reason)
		}
	}
	j.Reasons = reasons
	return j
}

// weighReview is the last stage. An LLM compares the subjects that no flag has dropped.
// One that it does not review keeps its score and its basis, with a warning.
func (m *Model) weighReview(ctx context.Context, task *observe.Task, subjects []*subject) error {
	rest := task.Remaining()
	if m.settings.LLM == nil || len(rest.Candidates) == 0 {
		return nil
	}
	blend, doubt := m.blend(ctx)
	observer := review.Observer{Client: m.settings.LLM, Round: m.settings.LLMCandidates}
	if blend == nil {
		// A review that does not count is only for people to read, which is worth one call.
		observer.Round, observer.OneRound = cmp.Or(observer.Round, review.GroupSize), true
	}
	if err := m.gather(ctx, rest, observer); err != nil {
		return err
	}
	for _, s := range subjects {
		switch {
		case s.Review == nil:
		case blend != nil:
			s.among, s.basis = blend.apply(s.among, s.Review, m.settings.recall()), append(s.basis, ReviewBasis)
			if m.card.Method != Quatrain {
				s.summary = s.Review.Summary
			}
		case doubt != "":
			s.Warnings = append(s.Warnings, "the review is shown, and does not count: "+doubt+"; give the LLM a weight to overrule that")
		}
	}
	return nil
}

// blend says how far the LLM's review counts: as the user says, as training found, or as its grade allows.
// It returns nil if that is not at all, with the reason unless the user chose so.
func (m *Model) blend(ctx context.Context) (_ *Blend, doubt string) {
	if weight := m.settings.LLMWeight; weight != nil {
		return blendOf(*weight), ""
	}
	if fitted := m.card.Blend; fitted != nil {
		if name, err := m.settings.LLM.Model(ctx); err == nil && name == fitted.LLM {
			return fitted, ""
		}
	}
	grade, err := m.exam.Grade(ctx)
	if err != nil {
		return nil, "the LLM did not finish the built-in test (" + err.Error() + ")"
	}
	return blendOf(grade.Weight()), "the LLM " + grade.String()
}
