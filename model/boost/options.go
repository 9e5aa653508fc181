package boost

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Data is a training set. Every slice that is set has one entry per row.
type Data struct {
	Rows    [][]float32 // all of one width; NaN means missing
	Labels  []float64   // 0 to 1 for Logistic; larger is better for Pairwise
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
	// Forest averages independent trees that predict the label itself, each from a bootstrap sample. It ignores Loss.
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

func (d Data) check() error {
	n := len(d.Rows)
	switch {
	case n == 0 || len(d.Rows[0]) == 0:
		return errors.New("there is nothing to train trees on")
	case n > maxRows || len(d.Rows[0]) > math.MaxUint16:
		return fmt.Errorf("trees take at most %d rows of %d features", maxRows, math.MaxUint16)
	case len(d.Labels) != n, d.Groups != nil && len(d.Groups) != n, d.Offsets != nil && len(d.Offsets) != n:
		return fmt.Errorf("%d rows need as many labels, groups and offsets", n)
	case slices.ContainsFunc(d.Labels, notFinite), slices.ContainsFunc(d.Offsets, notFinite):
		return errors.New("labels and offsets must be finite")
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
	case (o.Loss == Pairwise || o.PairWeight > 0) && data.Groups == nil:
		return errors.New("a ranking loss needs the group of each row")
	case o.Loss == Logistic && (slices.Min(data.Labels) < 0 || slices.Max(data.Labels) > 1):
		return errors.New("the logistic loss needs labels from 0 to 1")
	}
	return nil
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
