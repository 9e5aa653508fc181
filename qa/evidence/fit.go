package evidence

import (
	"context"
	"errors"
	"maps"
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

// A lesson is an example as one stage sees it.
type lesson struct {
	sample
	group  string
	family family
}

const (
	innerFolds = 5
	// fewestGroups is how many bug groups a family needs to get a scorecard of its own.
	fewestGroups = 30
)

// Fit learns a model. Its calibration and thresholds come from folds of whole groups within the examples.
func Fit(ctx context.Context, examples []Example, seed uint64) (*Model, error) {
	alone, among := lessonsOf(examples)
	if !hasBothLabels(alone) {
		return nil, errors.New("training needs both correct and incorrect patches that change code")
	}
	families := []family{general, java, python}
	panels := make([]*panel, len(families))
	err := parallel.For(ctx, len(families), func(i int) (err error) {
		ownAlone, ownAmong := ofFamily(alone, families[i]), ofFamily(among, families[i])
		if families[i] == general || hasBothLabels(ownAlone) && len(groupsOf(ownAlone)) >= fewestGroups {
			panels[i], err = fitPanel(ctx, ownAlone, ownAmong, seed)
		}
		return err
	})
	m := &Model{panels: map[family]*panel{}}
	for i, p := range panels {
		if p != nil {
			m.panels[families[i]] = p
		}
	}
	return m, err
}

// lessonsOf turns examples into rows. A bug's rows weigh less the more it has, so that no bug rules the fit.
func lessonsOf(examples []Example) (alone, among []lesson) {
	byBug := map[string][]Example{}
	for _, e := range examples {
		if !e.Case.empty {
			byBug[e.Bug] = append(byBug[e.Bug], e)
		}
	}
	for _, bug := range slices.Sorted(maps.Keys(byBug)) {
		var cases []*Case
		for _, e := range byBug[bug] {
			cases = append(cases, e.Case)
		}
		rivals := distinct(cases)
		f, common, weight := fieldOf(rivals), commonFamily(rivals), 1/math.Sqrt(float64(len(cases)))
		for _, e := range byBug[bug] {
			alone = append(alone, lesson{sample{e.Case.row(), e.Correct, weight}, e.Group, e.Case.family})
			if at, _ := slices.BinarySearchFunc(rivals, e.Case, byKey); len(rivals) > 1 {
				among = append(among, lesson{sample{e.Case.rowIn(f, at), e.Correct, weight}, e.Group, common})
			}
		}
	}
	return alone, among
}

func ofFamily(lessons []lesson, f family) []lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l lesson) bool { return f != general && l.family != f })
}

func hasBothLabels(lessons []lesson) bool {
	return slices.ContainsFunc(lessons, func(l lesson) bool { return l.correct != lessons[0].correct })
}

func groupsOf(lessons []lesson) set[string] {
	groups := set[string]{}
	for _, l := range lessons {
		groups.add(l.group)
	}
	return groups
}

func fitPanel(ctx context.Context, alone, among []lesson, seed uint64) (p *panel, err error) {
	p = &panel{}
	for _, l := range alone {
		p.BaseRate += flag(l.correct) / float64(len(alone))
	}
	if p.Alone, err = fitStage(ctx, terms()[:len(cues())], alone, seed); err != nil {
		return nil, err
	}
	if p.Among = p.Alone; hasBothLabels(among) {
		p.Among, err = fitStage(ctx, terms(), among, seed)
	}
	return p, err
}

func fitStage(ctx context.Context, terms []term, lessons []lesson, seed uint64) (stage, error) {
	samples, groups, labels, total := make([]sample, len(lessons)), make([]string, len(lessons)), make([]bool, len(lessons)), 0.0
	for i, l := range lessons {
		samples[i], groups[i], labels[i], total = l.sample, l.group, l.correct, total+l.weight
	}
	for i := range samples {
		samples[i].weight *= float64(len(samples)) / total
	}
	folds, scores := fold.ByGroup(groups, innerFolds, seed), make([]float64, len(samples))
	for held := range innerFolds {
		if err := ctx.Err(); err != nil {
			return stage{}, err
		}
		train, test := fold.Split(folds, held)
		card := fitScorecard(terms, fold.Pick(samples, train))
		for _, i := range test {
			scores[i] = card.logOdds(samples[i].row)
		}
	}
	platt, err := calibration(ctx, scores, labels)
	if err != nil {
		return stage{}, err
	}
	s := stage{scorecard: *fitScorecard(terms, samples)}
	s.calibrate(platt)
	for i, score := range scores {
		scores[i] = platt.Probability(score)
	}
	for percent := range s.Thresholds.ByRecall {
		s.Thresholds.ByRecall[percent] = rounded(stats.RecallThreshold(scores, labels, float64(max(percent, 1))/100))
	}
	s.Thresholds.Balanced = rounded(stats.BestThreshold(scores, labels, stats.Confusion.BalancedAccuracy))
	s.Entries = slices.DeleteFunc(s.Entries, func(e entry) bool { return e.Weight == 0 })
	for i, e := range s.Entries {
		s.Entries[i].Weight, s.Entries[i].Usual = rounded(e.Weight), rounded(e.Usual)
	}
	return s, nil
}

// calibration scales held-out scores. On a few examples the best slope may be 0 or less, which
// would turn every cue round; the order of the scores is then kept, and they are only flattened.
func calibration(ctx context.Context, scores []float64, labels []bool) (linear.Platt, error) {
	const leastSlope = 0.2
	platt, err := linear.Calibrate(ctx, scores, labels, nil)
	if err == nil && platt.Slope < leastSlope {
		mean := stats.Mean(scores)(nil)
		platt = linear.Platt{Slope: leastSlope, Bias: platt.LogOdds(mean) - leastSlope*mean}
	}
	return platt, err
}

// rounded drops digits that would only lengthen a model file.
func rounded(value float64) float64 { return math.Round(value*1e6) / 1e6 }
