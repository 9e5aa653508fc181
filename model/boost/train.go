// Package boost trains and runs ensembles of decision trees on histograms: gradient boosting,
// random forests and extra trees. The same data, options and seed give the same model on any number of cores.
package boost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Data is a training set. Every slice that is set has one entry per row.
type Data struct {
	Rows    [][]float32 // all of one width; NaN means missing
	Labels  []float64   // 0 to 1 for Logistic; larger is better for the ranking losses
	Weights []float64   // optional; MinHessian and L2 suit weights that average about 1
	Groups  []int       // rows that are ranked against each other share a number; in any order
	Offsets []float64   // optional scores to start from, which the caller adds to Predict too
}

// Options are the settings of Train. A zero field takes the default in brackets.
type Options struct {
	Loss         Loss    // [Logistic]
	PairWeight   float64 // with Logistic, adds this much of the Pairwise loss
	Trees        int     // [100]
	LearningRate float64 // [0.1]
	Leaves       int     // most leaves of a tree [31; no limit in a Forest]
	Depth        int     // most splits above a leaf [no limit]
	MinRows      int     // fewest rows in a leaf [20; 1 in a Forest]
	MinHessian   float64 // least curvature of the loss in a leaf [0.001]
	L2           float64 // shrinks leaf values
	Bins         int     // distinct levels per feature, 2 to 255 [255]

	RowFraction        float64 // share of the rows that a tree sees [1]
	ColumnFraction     float64 // share of the features that a tree sees [1]
	NodeColumnFraction float64 // share of a tree's features that a split tries [1; the square root in a Forest]

	// Monotone has an entry per feature: +1 if the score may only rise with it, -1 if only fall, else 0.
	Monotone []int8
	// RandomSplits tries one random threshold per feature. With Forest, that makes extra trees.
	RandomSplits bool
	// Forest averages independent trees that predict the label itself, and ignores Loss.
	// Without RandomSplits, each tree sees a bootstrap sample.
	Forest bool
	Seed   uint64
}

func (o Options) withDefaults(width int) Options {
	o.Trees = cmp.Or(o.Trees, 100)
	if o.Forest {
		o.Loss, o.LearningRate = Squared, 1/float64(o.Trees)
		o.Leaves, o.MinRows = cmp.Or(o.Leaves, math.MaxInt32), cmp.Or(o.MinRows, 1)
		o.NodeColumnFraction = cmp.Or(o.NodeColumnFraction, 1/math.Sqrt(float64(width)))
	}
	o.LearningRate, o.Leaves = cmp.Or(o.LearningRate, 0.1), cmp.Or(o.Leaves, 31)
	o.Depth, o.MinRows = cmp.Or(o.Depth, math.MaxInt32), cmp.Or(o.MinRows, 20)
	o.MinHessian, o.Bins = cmp.Or(o.MinHessian, 1e-3), cmp.Or(o.Bins, maxBins)
	o.RowFraction, o.ColumnFraction = cmp.Or(o.RowFraction, 1), cmp.Or(o.ColumnFraction, 1)
	o.NodeColumnFraction = cmp.Or(o.NodeColumnFraction, 1)
	if o.Monotone == nil {
		o.Monotone = make([]int8, width)
	}
	return o
}

// Train fits an ensemble. It does not change or keep data.
func Train(ctx context.Context, data Data, options Options) (*Model, error) {
	if err := data.check(); err != nil {
		return nil, err
	}
	n, width := len(data.Rows), len(data.Rows[0])
	options = options.withDefaults(width)
	if err := options.check(data); err != nil {
		return nil, err
	}
	if data.Weights == nil {
		data.Weights = slices.Repeat([]float64{1}, n)
	}
	columns, err := binColumns(ctx, data.Rows, options.Bins)
	if err != nil {
		return nil, err
	}
	objective := newObjective(data, options)
	model := &Model{width: width, base: objective.start(), logOdds: options.Loss != Squared}
	scores := slices.Repeat([]float64{model.base}, n)
	for i, offset := range data.Offsets {
		scores[i] += offset
	}
	random := rand.New(rand.NewPCG(options.Seed, 0))
	grower := newGrower(columns, options, random)
	slopes := make([]slope, n)
	var seen, unseen []int32
	for range options.Trees {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		objective.slopes(scores, slopes)
		seen, unseen = sampleRows(seen[:0], unseen[:0], slopes, options, random)
		root := int32(len(model.nodes))
		tree := grower.grow(seen, slopes)
		if !options.Forest {
			grower.addScores(scores, unseen)
		}
		for _, node := range tree {
			if node.left != 0 {
				node.left += root
			}
			model.nodes = append(model.nodes, node)
		}
		model.roots = append(model.roots, root)
	}
	return model, nil
}

// sampleRows chooses the rows of one tree. A row that a bootstrap draws twice has its slope doubled.
func sampleRows(seen, unseen []int32, slopes []slope, options Options, random *rand.Rand) (_, _ []int32) {
	if options.Forest && !options.RandomSplits {
		draws := make([]float64, len(slopes))
		for range share(len(slopes), options.RowFraction) {
			draws[random.IntN(len(draws))]++
		}
		for i, times := range draws {
			if times > 0 {
				slopes[i] = slope{slopes[i].gradient * times, slopes[i].hessian * times}
				seen = append(seen, int32(i))
			}
		}
		return seen, unseen
	}
	for i := range slopes {
		if options.RowFraction >= 1 || random.Float64() < options.RowFraction {
			seen = append(seen, int32(i))
		} else {
			unseen = append(unseen, int32(i))
		}
	}
	return seen, unseen
}

// share is a fraction of n, and at least 1.
func share(n int, fraction float64) int {
	return max(1, int(math.Round(float64(n)*fraction)))
}

func (d Data) check() error {
	n := len(d.Rows)
	switch {
	case n == 0 || len(d.Rows[0]) == 0:
		return errors.New("there is nothing to train trees on")
	case n > maxRows || len(d.Rows[0]) > math.MaxUint16:
		return fmt.Errorf("trees take at most %d rows of %d features", maxRows, math.MaxUint16)
	case len(d.Labels) != n, d.Weights != nil && len(d.Weights) != n,
		d.Groups != nil && len(d.Groups) != n, d.Offsets != nil && len(d.Offsets) != n:
		return fmt.Errorf("%d rows need as many labels, weights, groups and offsets", n)
	case slices.ContainsFunc(d.Labels, notFinite), slices.ContainsFunc(d.Weights, notFinite),
		slices.ContainsFunc(d.Offsets, notFinite):
		return errors.New("labels, weights and offsets must be finite")
	case d.Weights != nil && (slices.Min(d.Weights) < 0 || slices.Max(d.Weights) == 0):
		return errors.New("weights must not be negative, nor all zero")
	}
	for i, row := range d.Rows {
		if len(row) != len(d.Rows[0]) {
			return fmt.Errorf("row %d has %d features, and row 0 has %d", i, len(row), len(d.Rows[0]))
		}
	}
	return nil
}

func (o Options) check(data Data) error {
	fractions := []float64{o.RowFraction, o.ColumnFraction, o.NodeColumnFraction}
	switch {
	case o.Bins < 2 || o.Bins > maxBins:
		return fmt.Errorf("bins must be 2 to %d", maxBins)
	case slices.Min(fractions) < 0 || slices.Max(fractions) > 1:
		return errors.New("row and column fractions must be 0 to 1")
	case len(o.Monotone) != len(data.Rows[0]):
		return errors.New("monotone constraints need one entry per feature")
	case (o.Loss.ranks() || o.PairWeight > 0) && data.Groups == nil:
		return errors.New("a ranking loss needs the group of each row")
	case o.Loss == Logistic && (slices.Min(data.Labels) < 0 || slices.Max(data.Labels) > 1):
		return errors.New("the logistic loss needs labels from 0 to 1")
	}
	return nil
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
