package stats

import (
	"math"
	"slices"
)

// The metrics in this file rank each bug's rows apart, and average over the bugs that have both labels.
// Ties count as the mean over all their orders, so a constant score gives exactly what random choice would.

// WithinAUC is the mean AUC within a bug.
func WithinAUC(scores []float64, labels []bool, bugs []string) Statistic {
	return perBug(scores, labels, bugs, func(r ranking) float64 { return r.auc(labels, nil) })
}

// Top1 is the share of bugs whose first row is positive.
func Top1(scores []float64, labels []bool, bugs []string) Statistic {
	return perBug(scores, labels, bugs, func(r ranking) float64 {
		p, n := tally(r[0], labels, nil)
		return p / (p + n)
	})
}

// MRR is the mean reciprocal rank of a bug's first positive row.
func MRR(scores []float64, labels []bool, bugs []string) Statistic {
	return perBug(scores, labels, bugs, func(r ranking) float64 {
		var place, sum float64
		noneYet := 1.0
		for _, run := range r {
			p, n := tally(run, labels, nil)
			for left := p + n; left > 0 && noneYet > 0; left-- {
				place++
				sum += noneYet * p / left / place
				noneYet *= 1 - p/left
			}
		}
		return sum
	})
}

// MAP is the mean average precision within a bug.
func MAP(scores []float64, labels []bool, bugs []string) Statistic {
	return perBug(scores, labels, bugs, func(r ranking) float64 {
		var place, positives, sum float64
		for _, run := range r {
			p, n := tally(run, labels, nil)
			for before := range run {
				place++
				// If this place holds a positive, each earlier place of the run holds one of the other p-1 by equal chance.
				sum += p / (p + n) * (positives + 1 + float64(before)*(p-1)/max(p+n-1, 1)) / place
			}
			positives += p
		}
		return sum / positives
	})
}

// MixedBugs is the number of bugs that have both labels.
func MixedBugs(labels []bool, bugs []string) int { return len(mixed(labels, bugs)) }

func mixed(labels []bool, bugs []string) map[string][]int {
	rowsOf := map[string][]int{}
	for row, bug := range bugs {
		rowsOf[bug] = append(rowsOf[bug], row)
	}
	for bug, rows := range rowsOf {
		if p, n := tally(rows, labels, nil); p == 0 || n == 0 {
			delete(rowsOf, bug)
		}
	}
	return rowsOf
}

// perBug lets one row of each bug carry its value, since a resample weights all rows of a bug alike.
func perBug(scores []float64, labels []bool, bugs []string, metric func(ranking) float64) Statistic {
	values := slices.Repeat([]float64{math.NaN()}, len(scores))
	for _, rows := range mixed(labels, bugs) {
		first := rows[0]
		values[first] = metric(rank(scores, rows))
	}
	return Mean(values)
}
