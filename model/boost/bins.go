package boost

import (
	"context"
	"math"
	"slices"

	"qtr/internal/parallel"
)

const (
	maxBins = 255
	// edgeSample is about how many rows decide where a feature's bins lie.
	edgeSample = 50_000
)

// A column is one feature, reduced to bins. Bin 0 holds the missing values,
// and bin b those above edges[b-2] up to edges[b-1]. The last edge is +Inf.
type column struct {
	bins  []uint8
	edges []float32
}

func binColumns(ctx context.Context, rows [][]float32, bins int) ([]column, error) {
	const block = 16 // features in one cache line of a row
	columns := make([]column, len(rows[0]))
	err := parallel.For(ctx, (len(columns)+block-1)/block, func(b int) error {
		first := b * block
		values := make([][]float32, min(block, len(columns)-first))
		for f := range values {
			values[f] = make([]float32, len(rows))
		}
		for i, row := range rows {
			for f := range values {
				values[f][i] = row[first+f]
			}
		}
		for f := range values {
			columns[first+f] = binColumn(values[f], bins)
		}
		return nil
	})
	return columns, err
}

func binColumn(values []float32, bins int) column {
	c := column{bins: make([]uint8, len(values)), edges: findEdges(values, bins)}
	for i, value := range values {
		if value != value {
			continue
		}
		low, size := 0, len(c.edges)
		for size > 1 {
			half := size / 2
			if c.edges[low+half-1] < value {
				low += half
			}
			size -= half
		}
		c.bins[i] = uint8(low + 1)
	}
	return c
}

// findEdges gives each distinct value its own bin if there is room, and otherwise fills the bins evenly.
func findEdges(values []float32, bins int) []float32 {
	// Zeros are left out of the thinning, so that a rare feature keeps all of its values.
	sample := slices.DeleteFunc(slices.Clone(values), func(v float32) bool { return v != v || v == 0 })
	if step := len(sample) / edgeSample; step > 1 {
		for i := range len(sample) / step {
			sample[i] = sample[i*step]
		}
		sample = sample[:len(sample)/step]
	}
	if slices.Contains(values, 0) {
		sample = append(sample, make([]float32, len(sample)/bins+1)...)
	}
	slices.Sort(sample)
	distinct := len(slices.Compact(slices.Clone(sample)))
	var edges []float32
	for i, start := 1, 0; i < len(sample) && len(edges) < bins-1; i++ {
		if sample[i] == sample[i-1] {
			continue
		}
		if distinct <= bins || (i-start)*(bins-len(edges)) >= len(sample)-start {
			edges, start = append(edges, between(sample[i-1], sample[i])), i
		}
	}
	return append(edges, float32(math.Inf(1)))
}

// between is the middle of low and high, or low where rounding or an infinity leaves no middle.
func between(low, high float32) float32 {
	if middle := low/2 + high/2; low <= middle && middle < high {
		return middle
	}
	return low
}
