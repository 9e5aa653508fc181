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

// Calibrated fits a scorecard for the terms, and adds the fixed entries to it. Its calibration
// and thresholds come from folds of whole groups within the samples.
func Calibrated(ctx context.Context, terms []observe.Term, samples []Sample, seed uint64, fixed ...scorecard.Entry) (scorecard.Calibrated, error) {
	rows := tabulate(terms, slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool { return s.Weight == 0 }))
	fit := func(skip func(tableRow) bool) scorecard.Card {
		card := regress(terms, slices.DeleteFunc(slices.Clone(rows), skip), seed)
		card.Entries = append(card.Entries, fixed...)
		return card
	}
	foldOf := foldsOf(samples, seed)
	var cards [innerFolds]scorecard.Card
	for held := range cards {
		if err := ctx.Err(); err != nil {
			return scorecard.Calibrated{}, err
		}
		cards[held] = fit(func(r tableRow) bool { return foldOf[r.Group] == held })
	}
	heldOut := func(s Sample) float64 { return cards[foldOf[s.Group]].LogOdds(s.Signals) }
	scores, labels, weights := make([]float64, len(rows)), make([]bool, len(rows)), make([]float64, len(rows))
	for i, r := range rows {
		// Calibration is judged patch by patch, so there a bug's size is damped only half as much.
		scores[i], labels[i], weights[i] = heldOut(r.Sample), r.Correct, math.Sqrt(r.Weight)
	}
	platt, err := scaling(ctx, scores, labels, weights)
	if err != nil {
		return scorecard.Calibrated{}, err
	}
	for i, score := range scores {
		scores[i] = platt.Probability(score)
	}
	return scorecard.Calibrated{
		Card:     scaled(fit(func(tableRow) bool { return false }), platt),
		BaseRate: stats.Rounded(baseRate(labels, weights)),
		Thresholds: scorecard.Thresholds{
			ByRecall: byRecall(samples, func(s Sample) float64 { return platt.Probability(heldOut(s)) }),
			Balanced: stats.Rounded(stats.BestThreshold(scores, labels, stats.Confusion.BalancedAccuracy)),
		},
	}, nil
}

func foldsOf(samples []Sample, seed uint64) map[string]int {
	groups, foldOf := make([]string, len(samples)), map[string]int{}
	for i, s := range samples {
		groups[i] = s.Group
	}
	for i, number := range fold.ByGroup(groups, innerFolds, seed) {
		foldOf[groups[i]] = number
	}
	return foldOf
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

// fewestInStratum is how many correct patches a stratum needs to have a say in the thresholds.
const fewestInStratum = 100

// byRecall gives, for each recall, the highest threshold that keeps it among all correct samples and in each stratum.
func byRecall(samples []Sample, probability func(Sample) float64) (thresholds [101]float64) {
	var all []float64
	strata := map[string][]float64{}
	for _, s := range samples {
		if s.Correct {
			score := probability(s) * observe.OneIf(!s.Dropped)
			all, strata[s.Stratum] = append(all, score), append(strata[s.Stratum], score)
		}
	}
	tableOf := func(scores []float64) *stats.RecallTable {
		return stats.NewRecallTable(scores, slices.Repeat([]bool{true}, len(scores)))
	}
	copy(thresholds[1:], tableOf(all)[:])
	for _, scores := range strata {
		if len(scores) >= fewestInStratum {
			for i, threshold := range tableOf(scores) {
				thresholds[i+1] = min(thresholds[i+1], threshold)
			}
		}
	}
	thresholds[0] = thresholds[1]
	return thresholds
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
