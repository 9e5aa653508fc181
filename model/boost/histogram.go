package boost

import (
	"context"

	"qtr/internal/parallel"
)

const (
	countBits = 24
	maxRows   = 1<<countBits - 1
	// parallelCells is the work from which a histogram repays waking other cores.
	parallelCells = 1 << 18
)

// A total is a sum of slopes in fixed point. Integer sums are exact in any order, so one histogram can be
// taken from another, and the row count rides for free in the low bits of the hessian.
type total struct{ gradient, hessianAndCount int64 }

func (t total) plus(u total) total {
	return total{t.gradient + u.gradient, t.hessianAndCount + u.hessianAndCount}
}

func (t total) minus(u total) total {
	return total{t.gradient - u.gradient, t.hessianAndCount - u.hessianAndCount}
}

func (t total) count() int { return int(t.hessianAndCount & maxRows) }

// A histogram has the total of each bin for a list of features.
type histogram [][maxBins + 1]total

// fill sums totals, which follow the order of rows, by the bins of each feature.
func (h histogram) fill(columns []column, features []int, rows []int32, totals []total) {
	block := func(b int) error {
		at := 4 * b
		for f := at; f < min(at+4, len(features)); f++ {
			clear(h[f][:len(columns[features[f]].edges)+1])
		}
		if at+4 <= len(features) {
			f := features[at:]
			addFour((*[4][maxBins + 1]total)(h[at:]), rows, totals,
				columns[f[0]].bins, columns[f[1]].bins, columns[f[2]].bins, columns[f[3]].bins)
			return nil
		}
		for ; at < len(features); at++ {
			sums, bins := &h[at], columns[features[at]].bins
			for i, row := range rows {
				sums[bins[row]] = sums[bins[row]].plus(totals[i])
			}
		}
		return nil
	}
	blocks := (len(features) + 3) / 4
	if len(rows)*len(features) >= parallelCells {
		_ = parallel.For(context.Background(), blocks, block) // block cannot fail
		return
	}
	for b := range blocks {
		_ = block(b)
	}
}

// addFour is the hot loop. Four features share each load of a row, and their stores do not wait for each other.
func addFour(sums *[4][maxBins + 1]total, rows []int32, totals []total, a, b, c, d []uint8) {
	totals, b, c, d = totals[:len(rows)], b[:len(a)], c[:len(a)], d[:len(a)]
	for i, row := range rows {
		t := totals[i]
		sums[0][a[row]].add(t)
		sums[1][b[row]].add(t)
		sums[2][c[row]].add(t)
		sums[3][d[row]].add(t)
	}
}

func (t *total) add(u total) {
	t.gradient += u.gradient
	t.hessianAndCount += u.hessianAndCount
}

func (h histogram) subtract(other histogram, columns []column, features []int) {
	for at, f := range features {
		for bin := range len(columns[f].edges) + 1 {
			h[at][bin] = h[at][bin].minus(other[at][bin])
		}
	}
}
