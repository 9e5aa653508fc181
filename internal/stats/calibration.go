package stats

import "math"

const calibrationBins = 10

// A Bin holds the rows whose score lies in one tenth of the range from 0 to 1, upper end included.
type Bin struct {
	Rows float64
	// Score and Rate are the mean score and the share of positive rows. Calibration makes them equal.
	Score, Rate float64
}

// Calibration returns the bins that have rows, lowest first.
func Calibration(scores []float64, labels []bool, w Weights) []Bin {
	var sums [calibrationBins]Bin
	for row, score := range scores {
		bin := &sums[min(max(int(math.Ceil(score*calibrationBins))-1, 0), calibrationBins-1)]
		bin.Rows += w.of(row)
		bin.Score += w.of(row) * score
		if labels[row] {
			bin.Rate += w.of(row)
		}
	}
	var bins []Bin
	for _, sum := range sums {
		if sum.Rows > 0 {
			bins = append(bins, Bin{sum.Rows, sum.Score / sum.Rows, sum.Rate / sum.Rows})
		}
	}
	return bins
}

// ECE is the expected calibration error: the gap between a bin's score and its rate, averaged over rows.
func ECE(scores []float64, labels []bool) Statistic {
	return func(w Weights) float64 {
		var gap, rows float64
		for _, bin := range Calibration(scores, labels, w) {
			gap, rows = gap+bin.Rows*math.Abs(bin.Score-bin.Rate), rows+bin.Rows
		}
		return gap / rows
	}
}

// Brier is the mean squared gap between score and label.
func Brier(scores []float64, labels []bool) Statistic {
	squares := make([]float64, len(scores))
	for row, gap := range scores {
		if labels[row] {
			gap--
		}
		squares[row] = gap * gap
	}
	return Mean(squares)
}
