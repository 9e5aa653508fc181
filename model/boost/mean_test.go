package boost

import (
	"math"
	"slices"
	"testing"
)

func TestMeanAndRearrangeKeepTheScores(t *testing.T) {
	data := puzzle(400, 4, 1)
	first, second := train(t, data, Options{Trees: 5}), train(t, puzzle(300, 4, 2), Options{Trees: 9})
	mean := Mean([]*Model{first, second})
	mean.Rearrange([]int{4, 3, 2, 1}, 5)
	for _, row := range data.Rows {
		wider := append(slices.Clone(row), 7)
		slices.Reverse(wider)
		if got, want := mean.Predict(wider), (first.Predict(row)+second.Predict(row))/2; math.Abs(got-want) > 1e-6 {
			t.Fatalf("got %g, want %g", got, want)
		}
	}
}
