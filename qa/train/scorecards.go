package train

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"qtr/internal/parallel"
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
	// set and era say whose patch it is. No card reads them: they only keep pools and thresholds apart.
	set, era             string
	byDeveloper, correct bool
}

// fewestBugs is how many bugs a family needs to get scorecards of its own.
const fewestBugs = 30

// fitScorecards learns how to weigh the evidence of text. It completes topic, which may be nil, with its limits.
func fitScorecards(ctx context.Context, examples []example, topic *scorecard.Topic, seed uint64) (*scorecard.Model, error) {
	if !hasBothLabels(examples) {
		return nil, errors.New("training needs both correct and incorrect patches that change code")
	}
	bugs := byBug(slices.Clone(examples))
	taught := byFamily(bugs)
	families := slices.Sorted(maps.Keys(taught))
	if topic != nil {
		setLimits(topic, examples, taught)
		for _, bug := range bugs {
			for i := range bug {
				bug[i].Candidate = withDoubt(*bug[i].Candidate, topic)
			}
		}
	}
	pairs := make([]*scorecard.Pair, len(families))
	err := parallel.For(ctx, len(families), func(i int) (err error) {
		pairs[i], err = fitPair(ctx, taught[families[i]], seed)
		return err
	})
	if err != nil {
		return nil, err
	}
	model := &scorecard.Model{Format: scorecard.Format, Families: map[scorecard.Family]*scorecard.Pair{}, Topic: topic}
	for i, pair := range pairs {
		model.Families[families[i]] = pair
		lacking := lackingCues(slices.Concat(taught[families[i]]...))
		for _, lender := range pairs {
			borrow(&pair.Alone.Card, lender.Alone.Card, lacking)
			borrow(&pair.Among.Card, lender.Among.Card, lacking)
		}
	}
	return model, nil
}

// byFamily picks the bugs that teach each family that has enough. Patches in other languages come from
// agents and not from repair tools, so General learns from the agents' data sets where it can.
func byFamily(bugs [][]example) map[scorecard.Family][][]example {
	taught := map[scorecard.Family][][]example{}
	for _, bug := range bugs {
		if family := scorecard.FamilyOf(candidatesOf(bug)...); family != scorecard.General {
			taught[family] = append(taught[family], bug)
		}
		if bug[0].set != "" {
			taught[scorecard.General] = append(taught[scorecard.General], bug)
		}
	}
	maps.DeleteFunc(taught, func(_ scorecard.Family, own [][]example) bool {
		return len(own) < fewestBugs || !hasBothLabels(slices.Concat(own...))
	})
	if taught[scorecard.General] == nil {
		taught[scorecard.General] = bugs
	}
	return taught
}

// withDoubt returns a copy of a candidate with the topic's answer.
func withDoubt(c observe.Candidate, topic *scorecard.Topic) *observe.Candidate {
	c.Signals, c.Flags = slices.Clip(c.Signals), slices.Clip(c.Flags)
	c.Add(topic.Weigh(&c))
	return &c
}

// lackingCues are those that no example has, such as the cues of failing tests where a benchmark hides them.
func lackingCues(examples []example) map[string]bool {
	lacking := map[string]bool{}
	for _, term := range cue.Terms() {
		lacking[term.Name] = !slices.ContainsFunc(examples, func(e example) bool { return e.Has(term.Name) })
	}
	return lacking
}

// borrow takes the weights of lacking cues from another family's card.
func borrow(card *scorecard.Card, lender scorecard.Card, lacking map[string]bool) {
	for _, entry := range lender.Entries {
		if lacking[entry.Name] && !slices.ContainsFunc(card.Entries, func(e scorecard.Entry) bool { return e.Name == entry.Name }) {
			card.Entries = append(slices.Clip(card.Entries), entry)
		}
	}
}

// byBug gathers the examples of each bug, in an order that ignores the input's.
func byBug(examples []example) [][]example {
	slices.SortStableFunc(examples, func(a, b example) int {
		return cmp.Or(cmp.Compare(a.bug, b.bug), cmp.Compare(a.era, b.era), byChange(a.Candidate, b.Candidate), cmp.Compare(observe.OneIf(a.correct), observe.OneIf(b.correct)))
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

// hasBothLabels looks only at the examples that a fit learns from.
func hasBothLabels(examples []example) bool {
	seen := map[bool]bool{}
	for _, e := range examples {
		seen[e.correct] = seen[e.correct] || !e.RuledOut() && !e.byDeveloper
	}
	return seen[true] && seen[false]
}

// doubtWeight is fixed, since the rows that a scorecard learns from are nearly all on topic.
const doubtWeight = -1.4

func fitPair(ctx context.Context, bugs [][]example, seed uint64) (pair *scorecard.Pair, err error) {
	pair = &scorecard.Pair{}
	terms := slices.DeleteFunc(cue.Terms(), func(term observe.Term) bool { return term.Retired })
	doubt := scorecard.Entry{Name: scorecard.Doubt.Name, Weight: doubtWeight}
	var alone, among []Sample
	for _, bug := range bugs {
		for _, e := range bug {
			alone = append(alone, sampleOf(e, e.Signals, len(bug)))
		}
	}
	if pair.Alone, err = Calibrated(ctx, terms, alone, seed, doubt); err != nil {
		return nil, err
	}
	var contested []example
	for _, bug := range bugs {
		for _, pool := range poolsOf(bug) {
			samples, err := besideRivals(ctx, pool, &pair.Alone.Card)
			if err != nil {
				return nil, err
			}
			for i, sample := range samples {
				if pool.members[i].byDeveloper == pool.forDeveloper {
					among, contested = append(among, sampleOf(pool.members[i], sample, len(bug))), append(contested, pool.members[i])
				}
			}
		}
	}
	if pair.Among = pair.Alone; hasBothLabels(contested) {
		pair.Among, err = Calibrated(ctx, slices.Concat(terms, agreement.Terms()), among, seed, doubt)
	}
	return pair, err
}

// sampleOf weighs a row less the more its bug has, so that no bug rules the fit.
func sampleOf(e example, signals []observe.Signal, rowsOfBug int) Sample {
	s := Sample{Signals: signals, Correct: e.correct, Dropped: e.Dropped(), Stratum: e.set + " " + e.era, Bug: e.bug, Group: e.group}
	// Developers' fixes are larger than tools' patches, so learning from them would only teach who wrote a patch.
	if !e.byDeveloper && !e.RuledOut() {
		s.Weight = 1 / math.Sqrt(float64(rowsOfBug))
	}
	return s
}
