package evidence

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"qtr/internal/fold"
	"qtr/internal/parallel"
	"qtr/internal/stats"
	"qtr/model/linear"
)

// An Example is a labelled case.
type Example struct {
	Case *Case
	// Bug is shared by the candidates for one bug, and Group by bugs that no fold may part.
	Bug, Group string
	Correct    bool
}

const (
	innerFolds = 5
	// fewestBugs is how many bugs a family needs to get a scorecard of its own.
	fewestBugs = 30
)

// Fit learns a model. Its calibration and thresholds come from folds of whole groups within the examples.
func Fit(ctx context.Context, examples []Example, seed uint64) (*Model, error) {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Case.empty })
	if !hasBothLabels(examples) {
		return nil, errors.New("training needs both correct and incorrect patches that change code")
	}
	bugs := byBug(examples)
	families := []family{general, java, python}
	panels, taught := make([]*panel, len(families)), make([][]Example, len(families))
	err := parallel.For(ctx, len(families), func(i int) (err error) {
		own := slices.DeleteFunc(slices.Clone(bugs), func(bug []Example) bool {
			return families[i] != general && commonFamily(casesOf(bug)) != families[i]
		})
		if taught[i] = slices.Concat(own...); families[i] == general || len(own) >= fewestBugs && hasBothLabels(taught[i]) {
			panels[i], err = fitPanel(ctx, own, seed)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	m := &Model{panels: map[family]*panel{}}
	for i, p := range panels {
		if p != nil {
			m.panels[families[i]] = p
			p.Alone.borrow(panels[0].Alone, taught[i])
			p.Among.borrow(panels[0].Among, taught[i])
		}
	}
	return m, nil
}

// borrow takes from the general stage the cues that were missing from all of a family's
// examples, as those of failing tests are from a benchmark that hides them.
func (s *stage) borrow(from stage, taught []Example) {
	for _, e := range from.Entries {
		if e.column < len(cues()) && !slices.ContainsFunc(taught, func(x Example) bool { return !math.IsNaN(x.Case.findings[e.column].value) }) {
			s.Entries = append(slices.Clip(s.Entries), e)
		}
	}
}

// byBug gathers the examples of each bug, in an order that ignores the input's.
func byBug(examples []Example) [][]Example {
	slices.SortStableFunc(examples, func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Bug, b.Bug), byKey(a.Case, b.Case), cmp.Compare(flag(a.Correct), flag(b.Correct)))
	})
	var bugs [][]Example
	start := 0
	for i, e := range examples {
		if i+1 == len(examples) || examples[i+1].Bug != e.Bug {
			bugs, start = append(bugs, examples[start:i+1]), i+1
		}
	}
	return bugs
}

func casesOf(examples []Example) []*Case {
	cases := make([]*Case, len(examples))
	for i, e := range examples {
		cases[i] = e.Case
	}
	return cases
}

func hasBothLabels(examples []Example) bool {
	return slices.ContainsFunc(examples, func(e Example) bool { return e.Correct != examples[0].Correct })
}

func fitPanel(ctx context.Context, bugs [][]Example, seed uint64) (p *panel, err error) {
	p = &panel{}
	var alone, among []sample
	for _, bug := range bugs {
		for _, e := range bug {
			alone = append(alone, sampleOf(e, e.Case.row(), len(bug)))
		}
	}
	if p.Alone, err = fitStage(ctx, terms()[:len(cues())], alone, seed); err != nil {
		return nil, err
	}
	var contested []Example
	for _, bug := range bugs {
		if rivals := distinct(casesOf(bug)); len(rivals) > 1 {
			f := fieldOf(rivals, &p.Alone.scorecard)
			for _, e := range bug {
				at, _ := slices.BinarySearchFunc(rivals, e.Case, byKey)
				among = append(among, sampleOf(e, e.Case.rowIn(f, at), len(bug)))
			}
			contested = append(contested, bug...)
		}
	}
	if p.Among = p.Alone; hasBothLabels(contested) {
		p.Among, err = fitStage(ctx, terms(), among, seed)
	}
	return p, err
}

// sampleOf weighs a row less the more its bug has, so that no bug rules the fit.
func sampleOf(e Example, row []float64, rowsOfBug int) sample {
	return sample{row: row, correct: e.Correct, weight: 1 / math.Sqrt(float64(rowsOfBug)), bug: e.Bug, group: e.Group}
}

func fitStage(ctx context.Context, terms []term, samples []sample, seed uint64) (stage, error) {
	groups, labels, weights := make([]string, len(samples)), make([]bool, len(samples)), make([]float64, len(samples))
	total := 0.0
	for _, s := range samples {
		total += s.weight
	}
	for i := range samples {
		samples[i].weight *= float64(len(samples)) / total
		// Calibration is judged patch by patch, so there a bug's size is damped only half as much.
		groups[i], labels[i], weights[i] = samples[i].group, samples[i].correct, math.Sqrt(samples[i].weight)
	}
	folds, scores := fold.ByGroup(groups, innerFolds, seed), make([]float64, len(samples))
	for held := range innerFolds {
		if err := ctx.Err(); err != nil {
			return stage{}, err
		}
		train, test := fold.Split(folds, held)
		card := fitScorecard(terms, fold.Pick(samples, train), seed)
		for _, i := range test {
			scores[i] = card.logOdds(samples[i].row)
		}
	}
	platt, err := calibration(ctx, scores, labels, weights)
	if err != nil {
		return stage{}, err
	}
	s := stage{scorecard: *fitScorecard(terms, samples, seed), BaseRate: stats.Rounded(baseRate(labels, weights))}
	s.calibrate(platt)
	for i, score := range scores {
		scores[i] = platt.Probability(score)
	}
	s.Thresholds.setByRecall(stats.NewRecallTable(scores, labels))
	s.Thresholds.Balanced = stats.Rounded(stats.BestThreshold(scores, labels, stats.Confusion.BalancedAccuracy))
	s.Entries = slices.DeleteFunc(s.Entries, func(e entry) bool { return e.Weight == 0 })
	for i, e := range s.Entries {
		s.Entries[i].Weight, s.Entries[i].Usual = stats.Rounded(e.Weight), stats.Rounded(e.Usual)
	}
	return s, nil
}

func baseRate(labels []bool, weights []float64) float64 {
	var total, correct float64
	for i, weight := range weights {
		total, correct = total+weight, correct+weight*flag(labels[i])
	}
	return correct / total
}

// calibration scales held-out scores. On a few examples the best slope may be 0 or less, which
// would turn every cue round; the order of the scores is then kept, and they are only flattened.
func calibration(ctx context.Context, scores []float64, labels []bool, weights []float64) (linear.Platt, error) {
	const leastSlope = 0.2
	platt, err := linear.Calibrate(ctx, scores, labels, weights)
	if err == nil && platt.Slope < leastSlope {
		mean := stats.Mean(scores)(nil)
		platt = linear.Platt{Slope: leastSlope, Bias: platt.LogOdds(mean) - leastSlope*mean}
	}
	return platt, err
}
