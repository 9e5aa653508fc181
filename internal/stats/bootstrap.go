// Package stats measures predictions: metrics, their intervals, and significance tests.
// A metric that the rows do not define, such as the AUC of one label, is NaN.
package stats

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"qtr/internal/parallel"
)

// A Statistic is a metric of fixed rows, as a function of how often each row counts.
// It sorts once, so that a resample costs one pass.
type Statistic func(Weights) float64

// Weights has an entry per row. Nil counts each row once.
type Weights []float64

func (w Weights) of(row int) float64 {
	if w == nil {
		return 1
	}
	return w[row]
}

// Value is the statistic of the rows as they are.
func (s Statistic) Value() float64 { return s(nil) }

// Minus is the difference from another statistic of the same rows. Its estimate is a paired test.
func (s Statistic) Minus(other Statistic) Statistic {
	return func(w Weights) float64 { return s(w) - other(w) }
}

// Average is the mean of several statistics of the same rows, such as one metric under several seeds.
func Average(statistics ...Statistic) Statistic {
	return func(w Weights) float64 {
		sum := 0.0
		for _, s := range statistics {
			sum += s(w)
		}
		return sum / float64(len(statistics))
	}
}

// Mean is the mean of the values that are not NaN.
func Mean(values []float64) Statistic {
	return func(w Weights) float64 {
		var sum, n float64
		for row, value := range values {
			if !math.IsNaN(value) {
				sum, n = sum+value*w.of(row), n+w.of(row)
			}
		}
		return sum / n
	}
}

// An Estimate is a value with its 95% percentile interval.
type Estimate struct {
	Value, Low, High float64
	// P is the two-sided p-value for the statistic being 0. It is at least 2/(resamples+1).
	P float64
}

// A Bootstrap resamples whole clusters of rows, since the rows of one bug are not independent.
// It uses the same resamples for every statistic.
type Bootstrap struct {
	clusterOf []int
	draws     [][]float32
}

// NewBootstrap prepares resamples of the clusters, which are named row by row.
func NewBootstrap(clusters []string, resamples int, seed uint64) *Bootstrap {
	names := slices.Compact(slices.Sorted(slices.Values(clusters)))
	b := &Bootstrap{make([]int, len(clusters)), make([][]float32, resamples)}
	for row, name := range clusters {
		b.clusterOf[row], _ = slices.BinarySearch(names, name)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range b.draws {
		b.draws[i] = make([]float32, len(names))
		for range names {
			b.draws[i][random.IntN(len(names))]++
		}
	}
	return b
}

// Estimate resamples a statistic, on every core. Resamples that do not define it are left out,
// and one cluster has no interval. Nor is there one once ctx has ended.
func (b *Bootstrap) Estimate(ctx context.Context, s Statistic) Estimate {
	const batch = 50
	values := make([]float64, len(b.draws))
	err := parallel.For(ctx, (len(values)+batch-1)/batch, func(n int) error {
		weights := make(Weights, len(b.clusterOf))
		for i := n * batch; i < min((n+1)*batch, len(values)); i++ {
			for row, cluster := range b.clusterOf {
				weights[row] = float64(b.draws[i][cluster])
			}
			values[i] = s(weights)
		}
		return nil
	})
	if values = slices.DeleteFunc(values, math.IsNaN); err != nil || len(b.draws[0]) < 2 {
		values = nil
	}
	var below, above float64
	for _, value := range values {
		if value <= 0 {
			below++
		}
		if value >= 0 {
			above++
		}
	}
	slices.Sort(values)
	p := min(1, 2*(min(below, above)+1)/float64(len(values)+1))
	return Estimate{s.Value(), Quantile(values, 0.025), Quantile(values, 0.975), p}
}

// Quantile interpolates linearly between sorted values, as NumPy does by default.
func Quantile(sorted []float64, q float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, part := math.Modf(q * float64(len(sorted)-1))
	low := int(whole)
	return sorted[low] + part*(sorted[min(low+1, len(sorted)-1)]-sorted[low])
}
