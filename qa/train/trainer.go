package train

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"qtr/data/corpus"
	"qtr/internal/parallel"
	"qtr/qa"
	"qtr/qa/network"
	"qtr/qa/observe/cue"
	"qtr/qa/observe/tamper"
	"qtr/qa/observe/topic"
	"qtr/qa/scorecard"
)

// enoughSpareGroups is how many bug groups must have a fix and no tool's patch for the network to do with them alone.
const enoughSpareGroups = 100

// A Trainer fits default models on parts of one corpus, as cross-validation needs.
//
// No bug teaches both the QA network and the scorecards: the network is too sure of bugs that it
// has seen, and the scorecards would learn to trust it too much. So the network learns from bugs that
// have a developer's fix and no tool's patch, and is then the same for every fit. Where a corpus has
// few of those, each fit sets aside a third of its bugs for a network of its own.
type Trainer struct {
	options      Options
	spare, fixes []row
	tools        []row
	shared       *observations
}

// observations are a network, and the evidence of the rows that it never saw.
type observations struct {
	network    *trainedNetwork
	taught     []row
	rows       []row
	examples   []example
	vocabulary topic.Vocabulary
	pairings   []pairing
}

// NewTrainer reads the corpus and does the work that all fits share.
func NewTrainer(ctx context.Context, c *corpus.Corpus, options Options) (*Trainer, error) {
	fixes, err := fixRows(ctx, c)
	if err != nil {
		return nil, err
	}
	options.Method = qa.Default
	t := &Trainer{options: options}
	if t.tools, err = toolRows(ctx, c); err != nil {
		return nil, err
	}
	if len(t.tools) == 0 {
		return nil, errors.New("the default model needs tools' labelled diffs, and the corpus has none; try --model quatrain, or see 'qtr data stats'")
	}
	t.fixes, t.spare = splitRows(fixes, attempted(c))
	if len(groupsOf(t.spare)) >= enoughSpareGroups {
		t.shared, err = t.observe(ctx, t.spare, slices.Concat(t.tools, ownFixes(t.fixes)))
	}
	return t, err
}

// ownFixes are the fixes that have a diff, and that no tool made too.
func ownFixes(fixes []row) []row {
	return slices.DeleteFunc(slices.Clone(fixes), func(r row) bool { return !r.byDeveloper })
}

// attempted chooses the bug groups that have a tool's patch.
func attempted(c *corpus.Corpus) func(group string) bool {
	groups := map[string]bool{}
	for _, p := range c.Patches {
		if p.Origin != corpus.Developer {
			groups[c.Bug(p.Bug).Group] = true
		}
	}
	return func(group string) bool { return groups[group] }
}

// Fit returns a model that has learned nothing from the tools' patches of the skipped bug groups,
// nor from those groups' fixes. Fits may run at the same time.
func (t *Trainer) Fit(ctx context.Context, seed uint64, skip func(group string) bool) (*qa.Model, error) {
	seen := t.shared
	if seen == nil {
		_, tools := splitRows(t.tools, skip)
		_, fixes := splitRows(t.fixes, skip)
		positives := slices.Concat(fixes, correctRows(tools))
		forNetwork := oneIn(3, positives, seed)
		taught, _ := splitRows(positives, forNetwork)
		_, tools = splitRows(slices.Concat(tools, ownFixes(fixes)), forNetwork)
		var err error
		if seen, err = t.observe(ctx, slices.Concat(t.spare, taught), tools); err != nil {
			return nil, err
		}
	}
	fitted, err := seen.fit(ctx, seed, skip)
	if err != nil {
		return nil, err
	}
	card := seen.network.card
	_, rows := splitRows(seen.rows, skip)
	card.Evidence, card.Seed, card.Sources = fitted, seed, countSources(seen.taught, rows)
	return qa.New(ctx, seen.network.graph, card)
}

func (t *Trainer) observe(ctx context.Context, taught, rows []row) (*observations, error) {
	trained, err := trainNetwork(ctx, taught, network.Matching, t.options)
	if err != nil {
		return nil, err
	}
	relevances, err := trained.relevances(ctx, rows)
	if err != nil {
		return nil, err
	}
	seen := &observations{network: trained, taught: taught, rows: rows, vocabulary: vocabularyOf(taught)}
	if seen.pairings, err = pairingsOf(ctx, trained, &seen.vocabulary, rows, t.options.Seed); err != nil {
		return nil, err
	}
	tasks, candidates := tasksOf(rows, relevances)
	for i, r := range rows {
		seen.examples = append(seen.examples, example{Candidate: candidates[i], bug: r.bug.ID, group: r.bug.Group, set: r.bug.Set, era: r.era, byDeveloper: r.byDeveloper, correct: r.correct})
	}
	return seen, parallel.For(ctx, len(tasks), func(i int) error {
		return cmp.Or(tasks[i].Gather(ctx, tamper.Observer{}), tasks[i].Gather(ctx, cue.Observer{}), tasks[i].Gather(ctx, topic.Observer{Vocabulary: &seen.vocabulary}))
	})
}

// fit learns the topic first, since the other scorecards weigh its answer.
func (o *observations) fit(ctx context.Context, seed uint64, skip func(group string) bool) (*scorecard.Model, error) {
	card, err := fitTopic(ctx, o.pairings, o.vocabulary, skip, seed)
	if err != nil {
		return nil, err
	}
	return fitScorecards(ctx, slices.DeleteFunc(slices.Clone(o.examples), func(e example) bool { return skip(e.group) }), card, seed)
}
