package linear

import (
	"context"
	"math"
)

// Platt turns a raw score into a probability.
type Platt struct {
	Slope float64 `json:"slope"`
	Bias  float64 `json:"bias"`
}

// LogOdds is the calibrated score before the sigmoid.
func (p Platt) LogOdds(score float64) float64 { return p.Slope*score + p.Bias }

// Probability is the calibrated score.
func (p Platt) Probability(score float64) float64 { return Sigmoid(p.LogOdds(score)) }

// Calibrate fits Platt scaling, with his smoothed targets, to scores of rows that their model did not train on.
// Weights may be nil.
func Calibrate(ctx context.Context, scores []float64, labels []bool, weights []float64) (Platt, error) {
	rows := make([]Dense, len(scores))
	for i, score := range scores {
		rows[i] = Dense{float32(score)}
	}
	positives := 0.0
	for _, target := range targets(labels, 0, 1) {
		positives += target
	}
	negatives := float64(len(labels)) - positives
	model, err := fit(ctx, rows, targets(labels, 1/(negatives+2), (positives+1)/(positives+2)), Options{Weights: weights})
	if err != nil {
		return Platt{}, err
	}
	return Platt{model.Weights[0], model.Bias}, nil
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// Logit is the inverse of Sigmoid, kept finite at 0 and 1.
func Logit(probability float64) float64 {
	p := min(max(probability, 1e-9), 1-1e-9)
	return math.Log(p / (1 - p))
}
