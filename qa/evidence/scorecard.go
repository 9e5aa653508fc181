package evidence

import (
	"math"

	"qtr/model/linear"
)

// A scorecard is a logistic regression over named terms.
type scorecard struct {
	Bias    float64 `json:"bias"`
	Entries []entry `json:"entries"`
}

// An entry is the weight of one term.
type entry struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	// Usual is the mean value in training. It stands in for a missing one.
	Usual float64 `json:"usual"`
	// column is the term's position in a row.
	column int
}

func (e entry) effect(row []float64) float64 {
	if math.IsNaN(row[e.column]) {
		return 0
	}
	return e.Weight * (row[e.column] - e.Usual)
}

func (s *scorecard) logOdds(row []float64) float64 {
	sum := s.Bias
	for _, e := range s.Entries {
		sum += e.effect(row)
	}
	return sum
}

// calibrate folds Platt's scaling into the weights.
func (s *scorecard) calibrate(platt linear.Platt) {
	s.Bias = platt.LogOdds(s.Bias)
	for i := range s.Entries {
		s.Entries[i].Weight *= platt.Slope
	}
}

// A sample is a labelled row.
type sample struct {
	row     []float64
	correct bool
	weight  float64
}

// Settings of the regression, for terms scaled to a spread of about 1.
var (
	// leanWeight is the weight that a lean of 1 stands for.
	leanWeight = 0.08
	// stiffness holds weights to their leans; it is worth about five times as many examples.
	stiffness = 300.0
	// spreadFloor keeps a rare flag from being scaled up without limit.
	spreadFloor = 0.15
)

// fitScorecard finds the weights by Newton's method, one coordinate at a time, which lets each stop at 0.
func fitScorecard(terms []term, samples []sample) *scorecard {
	const rounds, sweeps = 5, 6
	card := &scorecard{Entries: make([]entry, len(terms))}
	columns, scales := make([][]float64, len(terms)), make([]float64, len(terms))
	for t, term := range terms {
		card.Entries[t] = entry{Name: term.name, column: t}
		columns[t], card.Entries[t].Usual, scales[t] = standardise(samples, t)
	}
	weights := make([]float64, len(terms))
	ones, scores := make([]float64, len(samples)), make([]float64, len(samples))
	slopes, curvatures := make([]float64, len(samples)), make([]float64, len(samples))
	// step moves one weight to the least of the loss's quadratic approximation.
	step := func(column []float64, weight *float64, lean lean, stiffness float64) {
		slope, curvature := stiffness*(*weight-leanWeight*float64(lean)), stiffness
		for i, x := range column {
			slope, curvature = slope+slopes[i]*x, curvature+curvatures[i]*x*x
		}
		moved := *weight - slope/curvature
		if moved*float64(lean) < 0 {
			moved = 0
		}
		for i, x := range column {
			shift := (moved - *weight) * x
			scores[i], slopes[i] = scores[i]+shift, slopes[i]+curvatures[i]*shift
		}
		*weight = moved
	}
	for range rounds {
		for i, s := range samples {
			p := linear.Sigmoid(scores[i])
			ones[i], slopes[i], curvatures[i] = 1, s.weight*(p-flag(s.correct)), s.weight*max(p*(1-p), 0.01)
		}
		for range sweeps {
			step(ones, &card.Bias, neutral, 1)
			for t, term := range terms {
				step(columns[t], &weights[t], term.lean, stiffness)
			}
		}
	}
	for t := range terms {
		card.Entries[t].Weight = weights[t] / scales[t]
	}
	return card
}

// standardise centres and scales one term's values. A missing one becomes 0.
func standardise(samples []sample, t int) (column []float64, mean, scale float64) {
	var n, sum, squares float64
	for _, s := range samples {
		if x := s.row[t]; !math.IsNaN(x) {
			n, sum, squares = n+1, sum+x, squares+x*x
		}
	}
	mean = sum / max(n, 1)
	scale = math.Sqrt(max(squares/max(n, 1)-mean*mean, 0)) + spreadFloor
	column = make([]float64, len(samples))
	for i, s := range samples {
		if x := s.row[t]; !math.IsNaN(x) {
			column[i] = (x - mean) / scale
		}
	}
	return column, mean, scale
}
