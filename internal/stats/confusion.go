package stats

import "math"

// A Confusion counts true and false positives and negatives.
type Confusion struct{ TP, FP, TN, FN float64 }

// Verdicts says yes to each score at or above the threshold.
func Verdicts(scores []float64, threshold float64) []bool {
	verdicts := make([]bool, len(scores))
	for row, score := range scores {
		verdicts[row] = score >= threshold
	}
	return verdicts
}

// Count compares verdicts with labels.
func Count(verdicts, labels []bool, w Weights) Confusion {
	var c Confusion
	for row, yes := range verdicts {
		switch {
		case yes && labels[row]:
			c.TP += w.of(row)
		case yes:
			c.FP += w.of(row)
		case labels[row]:
			c.FN += w.of(row)
		default:
			c.TN += w.of(row)
		}
	}
	return c
}

// OfVerdicts makes a statistic of a metric such as Confusion.F1.
func OfVerdicts(verdicts, labels []bool, metric func(Confusion) float64) Statistic {
	return func(w Weights) float64 { return metric(Count(verdicts, labels, w)) }
}

// Recall is the share of positive rows that were kept: +Recall.
func (c Confusion) Recall() float64 { return c.TP / (c.TP + c.FN) }

// Specificity is the share of negative rows that were dropped: −Recall.
func (c Confusion) Specificity() float64 { return c.TN / (c.TN + c.FP) }

// Precision is the share of kept rows that are positive.
func (c Confusion) Precision() float64 { return c.TP / (c.TP + c.FP) }

// F1 is the harmonic mean of precision and recall.
func (c Confusion) F1() float64 { return 2 * c.TP / (2*c.TP + c.FP + c.FN) }

// BalancedF1 is the F1 of a test set with as many negative as positive rows.
// It scales the negative rows, which is the limit of sampling them.
func (c Confusion) BalancedF1() float64 {
	return Confusion{TP: c.Recall(), FN: 1 - c.Recall(), FP: 1 - c.Specificity()}.F1()
}

// BalancedAccuracy is the mean of both recalls, and also the AUC of yes/no verdicts.
func (c Confusion) BalancedAccuracy() float64 { return (c.Recall() + c.Specificity()) / 2 }

// MCC is Matthews' correlation of verdicts and labels, and 0 if either is constant.
func (c Confusion) MCC() float64 {
	spread := (c.TP + c.FP) * (c.TP + c.FN) * (c.TN + c.FP) * (c.TN + c.FN)
	if spread == 0 {
		return 0
	}
	return (c.TP*c.TN - c.FP*c.FN) / math.Sqrt(spread)
}
