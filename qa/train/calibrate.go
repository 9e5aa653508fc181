package train

import (
	"context"
	"math"
	"slices"

	"qtr/internal/fold"
	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/scorecard"
)

const innerFolds = 5

// Calibrated fits a scorecard. Its calibration and thresholds come from folds of whole groups within the samples.
func Calibrated(ctx context.Context, terms []observe.Term, samples []Sample, seed uint64) (scorecard.Calibrated, error) {
	rows := tabulate(terms, samples)
	groups, labels, weights := make([]string, len(rows)), make([]bool, len(rows)), make([]float64, len(rows))
	for i, r := range rows {
		// Calibration is judged patch by patch, so there a bug's size is damped only half as much.
		groups[i], labels[i], weights[i] = r.Group, r.Correct, math.Sqrt(r.Weight)
	}
	folds, scores := fold.ByGroup(groups, innerFolds, seed), make([]float64, len(rows))
	for held := range innerFolds {
		if err := ctx.Err(); err != nil {
			return scorecard.Calibrated{}, err
		}
		train, test := fold.Split(folds, held)
		card := regress(terms, fold.Pick(rows, train), seed)
		for _, i := range test {
			scores[i] = card.LogOdds(rows[i].Signals)
		}
	}
	platt, err := scaling(ctx, scores, labels, weights)
	if err != nil {
		return scorecard.Calibrated{}, err
	}
	for i, score := range scores {
		scores[i] = platt.Probability(score)
	}
	return scorecard.Calibrated{
		Card:       scaled(regress(terms, rows, seed), platt),
		BaseRate:   stats.Rounded(baseRate(labels, weights)),
		Thresholds: thresholdsOf(scores, labels),
	}, nil
}

// scaled folds Platt's scaling into a card's weights, and leaves out the entries that weigh nothing.
func scaled(card scorecard.Card, platt linear.Platt) scorecard.Card {
	card.Bias = platt.LogOdds(card.Bias)
	card.Entries = slices.DeleteFunc(card.Entries, func(e scorecard.Entry) bool { return e.Weight == 0 })
	for i, e := range card.Entries {
		card.Entries[i].Weight, card.Entries[i].Usual = stats.Rounded(e.Weight*platt.Slope), stats.Rounded(e.Usual)
	}
	return card
}

func thresholdsOf(scores []float64, labels []bool) (t scorecard.Thresholds) {
	table := stats.NewRecallTable(scores, labels)
	t.ByRecall[0] = table[0]
	copy(t.ByRecall[1:], table[:])
	t.Balanced = stats.Rounded(stats.BestThreshold(scores, labels, stats.Confusion.BalancedAccuracy))
	return t
}

func baseRate(labels []bool, weights []float64) float64 {
	var total, correct float64
	for i, weight := range weights {
		total, correct = total+weight, correct+weight*observe.OneIf(labels[i])
	}
	return correct / total
}

// scaling calibrates held-out scores. On a few examples the best slope may be 0 or less, which
// would turn every signal round; the order of the scores is then kept, and they are only flattened.
func scaling(ctx context.Context, scores []float64, labels []bool, weights []float64) (linear.Platt, error) {
	const leastSlope = 0.2
	platt, err := linear.Calibrate(ctx, scores, labels, weights)
	if err == nil && platt.Slope < leastSlope {
		mean := stats.Mean(scores)(nil)
		platt = linear.Platt{Slope: leastSlope, Bias: platt.LogOdds(mean) - leastSlope*mean}
	}
	return platt, err
}
