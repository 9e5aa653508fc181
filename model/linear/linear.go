// Package linear fits logistic regressions on dense or sparse rows, and calibrates scores.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// A Row is the features of one example, all finite.
type Row interface {
	dot(weights []float64) float64
	addTo(sums []float64, scale float64)
	width() int
}

// Dense has every feature.
type Dense []float32

// Sparse has the features that are not zero, in any order.
type Sparse []Entry

// An Entry is one feature of a Sparse row.
type Entry struct {
	Feature int32
	Value   float32
}

// Options are the settings of Train.
type Options struct {
	// L2 times half the squared weights is added to the summed loss; it is 1/C in scikit-learn. The bias is free.
	L2 float64
	// Weights, if set, say how much each row counts.
	Weights []float64
	// Iterations bounds the steps of L-BFGS; 0 means 200. Features of one scale need the fewest.
	Iterations int
}

// Model is a logistic regression. Features beyond its weights count for nothing.
type Model struct {
	Weights []float64 `json:"weights"`
	Bias    float64   `json:"bias"`
}

// Predict is the log-odds of a row.
func (m *Model) Predict(row Row) float64 { return m.Bias + row.dot(m.Weights) }

// Probability is Predict on the scale of 0 to 1.
func (m *Model) Probability(row Row) float64 { return Sigmoid(m.Predict(row)) }

// Train fits a logistic regression.
func Train[R Row](ctx context.Context, rows []R, labels []bool, options Options) (*Model, error) {
	return fit(ctx, rows, targets(labels, 0, 1), options)
}

func targets(labels []bool, no, yes float64) []float64 {
	values := slices.Repeat([]float64{no}, len(labels))
	for i, label := range labels {
		if label {
			values[i] = yes
		}
	}
	return values
}

func fit[R Row](ctx context.Context, rows []R, targets []float64, options Options) (*Model, error) {
	weights, width, total := options.Weights, 0, 0.0
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(rows))
	}
	if len(rows) == 0 || len(targets) != len(rows) || len(weights) != len(rows) {
		return nil, errors.New("a regression needs rows, each with a label and a weight")
	}
	for i, row := range rows {
		width, total = max(width, row.width()), total+weights[i]
	}
	// The optimiser asks for the loss and then the gradient of one point, and one pass gives both.
	var at []float64
	var loss float64
	gradient := make([]float64, width+1)
	evaluate := func(x []float64) float64 {
		if slices.Equal(x, at) {
			return loss
		}
		at, loss, gradient[width] = append(at[:0], x...), 0, 0
		for f, weight := range x[:width] {
			loss += options.L2 / total * weight * weight / 2
			gradient[f] = options.L2 / total * weight
		}
		for i, row := range rows {
			z, share := x[width]+row.dot(x[:width]), weights[i]/total
			loss += share * (max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - targets[i]*z)
			slope := share * (Sigmoid(z) - targets[i])
			row.addTo(gradient, slope)
			gradient[width] += slope
		}
		return loss
	}
	result, err := optimize.Minimize(optimize.Problem{
		Func:   evaluate,
		Grad:   func(out, x []float64) { evaluate(x); copy(out, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, width+1), &optimize.Settings{GradientThreshold: 1e-6, MajorIterations: cmp.Or(options.Iterations, 200)},
		&optimize.LBFGS{Store: 10})
	// The loss is convex, so a line search that can gain nothing more has arrived.
	if err != nil && !errors.Is(err, optimize.ErrLinesearcherFailure) && !errors.Is(err, optimize.ErrNoProgress) {
		return nil, fmt.Errorf("fit a regression: %w", err)
	}
	return &Model{result.X[:width], result.X[width]}, nil
}

func (d Dense) width() int { return len(d) }

func (d Dense) dot(weights []float64) float64 {
	d = d[:min(len(d), len(weights))]
	var even, odd float64 // two sums, so that additions overlap
	for f := 1; f < len(d); f += 2 {
		even += float64(d[f-1]) * weights[f-1]
		odd += float64(d[f]) * weights[f]
	}
	if last := len(d) - 1; last%2 == 0 {
		even += float64(d[last]) * weights[last]
	}
	return even + odd
}

func (d Dense) addTo(sums []float64, scale float64) {
	sums = sums[:len(d)]
	for f, value := range d {
		sums[f] += scale * float64(value)
	}
}

func (s Sparse) width() (width int) {
	for _, e := range s {
		width = max(width, int(e.Feature)+1)
	}
	return width
}

func (s Sparse) dot(weights []float64) (sum float64) {
	for _, e := range s {
		if int(e.Feature) < len(weights) {
			sum += float64(e.Value) * weights[e.Feature]
		}
	}
	return sum
}

func (s Sparse) addTo(sums []float64, scale float64) {
	for _, e := range s {
		sums[e.Feature] += scale * float64(e.Value)
	}
}
