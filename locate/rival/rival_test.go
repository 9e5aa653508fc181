package rival

import (
	"slices"
	"testing"

	"qtr/locate/rank"
)

func TestVoteDiscountsTheOutlier(t *testing.T) {
	// The first commit has the ranks 1, 1 and 4, and the second 2, 2 and 1.
	scores := vote([3][]float64{{4, 3, 2, 1}, {4, 3, 2, 1}, {1, 4, 3, 2}})
	if got := rank.Order(scores); !slices.Equal(got, []int{0, 1, 2, 3}) || scores[0] > 1 {
		t.Errorf("the scores are %v", scores)
	}
}
