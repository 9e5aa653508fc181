package stats

import (
	"math"
	"slices"
)

// MannWhitney tests whether the values of a tend to differ from those of b. U counts the pairs in which a's is larger.
// The two-sided p is the normal approximation, corrected for ties and continuity.
func MannWhitney(a, b []float64) (u, p float64) {
	inA := slices.Concat(slices.Repeat([]bool{true}, len(a)), make([]bool, len(b)))
	runs := rankAll(slices.Concat(a, b))
	pairs, n, ties := float64(len(a))*float64(len(b)), float64(len(inA)), 0.0
	for _, run := range runs {
		size := float64(len(run))
		ties += size*size*size - size
	}
	u = runs.auc(inA, nil) * pairs
	deviation := math.Sqrt(pairs / 12 * (n + 1 - ties/(n*(n-1))))
	return u, min(1, math.Erfc((math.Abs(u-pairs/2)-0.5)/deviation/math.Sqrt2))
}
