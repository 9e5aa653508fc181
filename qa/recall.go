package qa

import (
	"math"

	"qtr/internal/stats"
)

// Entry i of a recallTable is the threshold that kept i+1 percent of the correct patches of held-out bugs.
type recallTable [100]float64

func fitRecallTable(scores []float64, labels []bool) *recallTable {
	table := new(recallTable)
	for i := range table {
		table[i] = rounded(stats.RecallThreshold(scores, labels, float64(i+1)/100))
	}
	return table
}

func (t *recallTable) at(recall float64) float64 {
	return t[max(int(math.Ceil(recall*100-1e-9))-1, 0)]
}
