package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"qtr/internal/parallel"
	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/agreement"
	"qtr/qa/observe/cue"
	"qtr/qa/scorecard"
)

// An example is a labelled candidate with its evidence. Fits share it, so none may modify it.
type example struct {
	*observe.Candidate
	// bug is shared by the candidates for one bug, and group by bugs that no fold may part.
	bug, group string
	correct    bool
}

// fewestBugs is how many bugs a family needs to get scorecards of its own.
const fewestBugs = 30

// fitScorecards learns how to weigh the evidence of text.
func fitScorecards(ctx context.Context, examples []example, seed uint64) (*scorecard.Model, error) {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return e.Dropped() })
	if !hasBothLabels(examples) {
		return nil, errors.New("training needs both correct and incorrect patches that change code")
	}
	bugs := byBug(examples)
	families := []scorecard.Family{scorecard.General, scorecard.Java, scorecard.Python}
	pairs, taught := make([]*scorecard.Pair, len(families)), make([][]example, len(families))
	err := parallel.For(ctx, len(families), func(i int) (err error) {
		general := families[i] == scorecard.General
		own := slices.DeleteFunc(slices.Clone(bugs), func(bug []example) bool {
			return !general && scorecard.FamilyOf(candidatesOf(bug)...) != families[i]
		})
		if taught[i] = slices.Concat(own...); general || len(own) >= fewestBugs && hasBothLabels(taught[i]) {
			pairs[i], err = fitPair(ctx, own, seed)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	model := &scorecard.Model{Format: scorecard.Format, Families: map[scorecard.Family]*scorecard.Pair{}}
	for i, pair := range pairs {
		if pair != nil {
			model.Families[families[i]] = pair
			borrow(&pair.Alone.Card, pairs[0].Alone.Card, taught[i])
			borrow(&pair.Among.Card, pairs[0].Among.Card, taught[i])
		}
	}
	return model, nil
}

// borrow takes from the general card the cues that none of a family's examples has,
// such as those of failing tests where a benchmark hides them.
func borrow(card *scorecard.Card, general scorecard.Card, taught []example) {
	lacking := map[string]bool{}
	for _, term := range cue.Terms() {
		lacking[term.Name] = true
	}
	for _, e := range taught {
		for _, signal := range e.Signals {
			delete(lacking, signal.Name)
		}
	}
	for _, entry := range general.Entries {
		if lacking[entry.Name] {
			card.Entries = append(slices.Clip(card.Entries), entry)
		}
	}
}

// byBug gathers the examples of each bug, in an order that ignores the input's.
func byBug(examples []example) [][]example {
	slices.SortStableFunc(examples, func(a, b example) int {
		return cmp.Or(cmp.Compare(a.bug, b.bug), byChange(a.Candidate, b.Candidate), cmp.Compare(observe.OneIf(a.correct), observe.OneIf(b.correct)))
	})
	var bugs [][]example
	start := 0
	for i, e := range examples {
		if i+1 == len(examples) || examples[i+1].bug != e.bug {
			bugs, start = append(bugs, examples[start:i+1]), i+1
		}
	}
	return bugs
}

func byChange(a, b *observe.Candidate) int { return cmp.Compare(a.Change.Key(), b.Change.Key()) }

func candidatesOf(examples []example) []*observe.Candidate {
	candidates := make([]*observe.Candidate, len(examples))
	for i, e := range examples {
		candidates[i] = e.Candidate
	}
	return candidates
}

func hasBothLabels(examples []example) bool {
	return slices.ContainsFunc(examples, func(e example) bool { return e.correct != examples[0].correct })
}

func fitPair(ctx context.Context, bugs [][]example, seed uint64) (pair *scorecard.Pair, err error) {
	pair = &scorecard.Pair{}
	var alone, among []Sample
	for _, bug := range bugs {
		for _, e := range bug {
			alone = append(alone, sampleOf(e, e.Signals, len(bug)))
		}
	}
	if pair.Alone, err = Calibrated(ctx, cue.Terms(), alone, seed); err != nil {
		return nil, err
	}
	var contested []example
	for _, bug := range bugs {
		samples, err := besideRivals(ctx, bug, &pair.Alone.Card)
		if err != nil {
			return nil, err
		}
		if among = append(among, samples...); samples != nil {
			contested = append(contested, bug...)
		}
	}
	if pair.Among = pair.Alone; hasBothLabels(contested) {
		pair.Among, err = Calibrated(ctx, slices.Concat(cue.Terms(), agreement.Terms()), among, seed)
	}
	return pair, err
}

// besideRivals adds the signals of agreement to one bug's examples. It returns nil if they all make one change.
func besideRivals(ctx context.Context, bug []example, alone *scorecard.Card) ([]Sample, error) {
	rivals := slices.CompactFunc(candidatesOf(bug), func(a, b *observe.Candidate) bool { return byChange(a, b) == 0 })
	if len(rivals) < 2 {
		return nil, nil
	}
	for i, shared := range rivals {
		rivals[i] = new(*shared)
		rivals[i].Score = linear.Sigmoid(alone.LogOdds(shared.Signals))
	}
	found, err := agreement.Observer{}.Observe(ctx, &observe.Task{Candidates: rivals})
	if err != nil {
		return nil, err
	}
	samples := make([]Sample, len(bug))
	for i, e := range bug {
		at, _ := slices.BinarySearchFunc(rivals, e.Candidate, byChange)
		samples[i] = sampleOf(e, slices.Concat(e.Signals, found[at].Signals), len(bug))
	}
	return samples, nil
}

// sampleOf weighs a row less the more its bug has, so that no bug rules the fit.
func sampleOf(e example, signals []observe.Signal, rowsOfBug int) Sample {
	return Sample{Signals: signals, Correct: e.correct, Weight: 1 / math.Sqrt(float64(rowsOfBug)), Bug: e.bug, Group: e.group}
}
