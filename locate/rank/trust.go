package rank

import (
	"context"

	"qtr/internal/parallel"
	"qtr/model/linear"
	"qtr/qa/observe/review"
)

// Trust says how far an LLM's answers count.
type Trust struct {
	// Verdict scales the LLM's log-odds that a commit is a fix. It holds only if it was fitted, on this many Examples.
	Verdict  float64 `json:"verdict"`
	Examples int     `json:"examples"`
}

// leastWeight lets a model that fails the built-in test break ties, and little more.
const leastWeight = 0.25

// weight is the judge's own, or else the fitted one, or else what the model earns in the built-in test of reviewing patches.
// With 1, the LLM counts as an independent witness.
func (t Trust) weight(ctx context.Context, judge *Judge) float64 {
	switch {
	case judge.Weight != nil:
		return *judge.Weight
	case t.Examples > 0:
		return t.Verdict
	}
	grade, err := (&review.Exam{Client: judge.Client}).Grade(ctx)
	if err != nil {
		return leastWeight
	}
	return max(leastWeight, grade.Weight())
}

// fitTrust weighs the LLM's answers against the scores, on the examples whose judge has no weight of its own.
func fitTrust(ctx context.Context, examples []Example, scores [][]float64) (trust Trust, err error) {
	effects := make([][]float64, len(examples))
	err = parallel.For(ctx, len(examples), func(i int) (err error) {
		if judge := examples[i].Judge; judge != nil && judge.Weight == nil {
			effects[i], err = judge.review(ctx, examples[i].Case, scores[i])
		}
		return err
	})
	var rows []linear.Dense
	var labels []bool
	for i := range examples {
		trust.Examples += min(1, len(effects[i]))
		for j, effect := range effects[i] {
			if label := examples[i].Labels[j]; label != Ignored {
				rows, labels = append(rows, linear.Dense{float32(scores[i][j]), float32(effect)}), append(labels, label == Fix)
			}
		}
	}
	if err != nil || len(rows) == 0 {
		return Trust{}, err
	}
	model, err := linear.Train(ctx, rows, labels, linear.Options{L2: 1})
	if err != nil || model.Weights[0] <= 0 {
		return Trust{}, err
	}
	trust.Verdict = max(0, model.Weights[1]/model.Weights[0])
	return trust, nil
}
