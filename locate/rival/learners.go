package rival

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"qtr/locate/rank"
	"qtr/locate/rival/internal/neural"
	"qtr/model/linear"
)

var errShape = errors.New("its weights do not fit this release's features")

// A scale brings features to mean 0 and variance 1, after a logarithm has tamed the counts.
type scale struct {
	Means      []float64 `json:"means"`
	Deviations []float64 `json:"deviations"`
}

func tame(value float32) float64 {
	return math.Copysign(math.Log1p(math.Abs(float64(value))), float64(value))
}

func newScale(rows [][]float32) scale {
	s := scale{make([]float64, len(rows[0])), make([]float64, len(rows[0]))}
	for _, row := range rows {
		for i, value := range row {
			tamed := tame(value)
			s.Means[i] += tamed / float64(len(rows))
			s.Deviations[i] += tamed * tamed / float64(len(rows))
		}
	}
	for i, mean := range s.Means {
		s.Deviations[i] = math.Sqrt(max(1e-4, s.Deviations[i]-mean*mean))
	}
	return s
}

func (s scale) fits(width int) bool { return len(s.Means) == width && len(s.Deviations) == width }

func (s scale) row(row []float32) linear.Dense {
	scaled := make(linear.Dense, len(row))
	for i, value := range row {
		scaled[i] = float32((tame(value) - s.Means[i]) / s.Deviations[i])
	}
	return scaled
}

func (s scale) matrix(rows [][]float32) *mat.Dense {
	values := make([]float64, 0, len(rows)*len(s.Means))
	for _, row := range rows {
		for _, value := range s.row(row) {
			values = append(values, float64(value))
		}
	}
	return mat.NewDense(len(rows), len(s.Means), values)
}

// A perceptron is three linear layers over scaled features.
type perceptron struct {
	Scale  scale         `json:"scale"`
	Params neural.Params `json:"params"`
}

func (p *perceptron) network(rows [][]float32) neural.Network {
	return func(t *neural.Tape) *neural.Node {
		return t.Layers("layer", neural.Input(p.Scale.matrix(rows)), 32, 16, 1)
	}
}

func (p *perceptron) fit(ctx context.Context, examples []rank.Example, rows func(i int) [][]float32, loss neural.Loss, seed uint64) (err error) {
	p.Scale = newScale(rank.Table(examples, rows).Rows)
	p.Params, err = neural.Train(ctx, len(examples), func(i int) (neural.Network, []int8) { return p.network(rows(i)), labelsOf(examples[i]) }, loss, seed)
	return err
}

func (p *perceptron) scores(rows [][]float32) []float64 { return p.Params.Run(p.network(rows)) }

func (p *perceptron) fits(width int) bool {
	return p.Scale.fits(width) && p.Params.Complete(p.network([][]float32{make([]float32, width)}))
}

func labelsOf(example rank.Example) []int8 {
	labels := make([]int8, len(example.Labels))
	for i, label := range example.Labels {
		labels[i] = int8(label)
	}
	return labels
}

// A regression is a logistic one over scaled features.
type regression struct {
	Scale scale        `json:"scale"`
	Model linear.Model `json:"model"`
}

func (r *regression) fit(ctx context.Context, examples []rank.Example, rows func(i int) [][]float32) error {
	data := rank.Table(examples, rows)
	r.Scale = newScale(data.Rows)
	scaled, labels := make([]linear.Dense, len(data.Rows)), make([]bool, len(data.Rows))
	for i, row := range data.Rows {
		scaled[i], labels[i] = r.Scale.row(row), data.Labels[i] > 0
	}
	model, err := linear.Train(ctx, scaled, labels, linear.Options{L2: 1})
	if err == nil {
		r.Model = *model
	}
	return err
}

func (r *regression) probability(row []float32) float64 { return r.Model.Probability(r.Scale.row(row)) }
