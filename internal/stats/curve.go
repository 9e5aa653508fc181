package stats

import (
	"cmp"
	"math"
	"slices"
)

// A ranking is rows in falling order of score, in runs of equal score.
type ranking [][]int

func rank(scores []float64, rows []int) ranking {
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var runs ranking
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || scores[rows[end]] != scores[rows[start]] {
			runs, start = append(runs, rows[start:end]), end
		}
	}
	return runs
}

func rankAll(scores []float64) ranking {
	rows := make([]int, len(scores))
	for row := range rows {
		rows[row] = row
	}
	return rank(scores, rows)
}

func tally(rows []int, labels []bool, w Weights) (positives, negatives float64) {
	for _, row := range rows {
		if labels[row] {
			positives += w.of(row)
		} else {
			negatives += w.of(row)
		}
	}
	return positives, negatives
}

func (r ranking) auc(labels []bool, w Weights) float64 {
	var positives, negatives, area float64
	for _, run := range r {
		p, n := tally(run, labels, w)
		area += n * (positives + p/2)
		positives, negatives = positives+p, negatives+n
	}
	return area / (positives * negatives)
}

// AUC is the chance that a positive row scores above a negative one. A tie counts half.
func AUC(scores []float64, labels []bool) Statistic {
	runs := rankAll(scores)
	return func(w Weights) float64 { return runs.auc(labels, w) }
}

// AveragePrecision is the area under the steps of the precision-recall curve.
func AveragePrecision(scores []float64, labels []bool) Statistic {
	runs := rankAll(scores)
	return func(w Weights) float64 {
		var positives, all, area float64
		for _, run := range runs {
			p, n := tally(run, labels, w)
			if positives, all = positives+p, all+p+n; p > 0 {
				area += p * positives / all
			}
		}
		return area / positives
	}
}

// A Cut is what one threshold would give.
type Cut struct {
	Threshold float64
	Confusion
}

// Cuts lists every distinct score as a threshold, highest first: the points of the ROC and precision-recall curves.
func Cuts(scores []float64, labels []bool) []Cut {
	var cuts []Cut
	c := Count(make([]bool, len(labels)), labels, nil)
	for _, run := range rankAll(scores) {
		p, n := tally(run, labels, nil)
		c = Confusion{TP: c.TP + p, FP: c.FP + n, TN: c.TN - n, FN: c.FN - p}
		cuts = append(cuts, Cut{scores[run[0]], c})
	}
	return cuts
}

// BestThreshold is the highest threshold that maximises a metric, such as Confusion.BalancedAccuracy.
func BestThreshold(scores []float64, labels []bool, metric func(Confusion) float64) float64 {
	threshold, best := 0.5, math.Inf(-1)
	for _, cut := range Cuts(scores, labels) {
		if value := metric(cut.Confusion); value > best {
			threshold, best = cut.Threshold, value
		}
	}
	return threshold
}
