package stats

import "math"

// A RecallTable has, at i, the highest threshold that keeps i+1 percent of the positive rows. Model files hold it.
type RecallTable [100]float64

// NewRecallTable fits the thresholds. Without positive rows they are all 0.
func NewRecallTable(scores []float64, labels []bool) *RecallTable {
	table, filled := new(RecallTable), 0
	for _, cut := range Cuts(scores, labels) {
		for ; filled < len(table) && cut.Recall() >= float64(filled+1)/100; filled++ {
			table[filled] = Rounded(cut.Threshold)
		}
	}
	return table
}

// At returns the threshold that keeps at least a share of the positive rows.
func (t *RecallTable) At(recall float64) float64 {
	return t[min(max(int(math.Ceil(100*recall-1e-9)), 1), len(t))-1]
}

// Rounded drops the digits that mean nothing, and that would differ between processors.
func Rounded(value float64) float64 { return math.Round(value*1e6) / 1e6 }
