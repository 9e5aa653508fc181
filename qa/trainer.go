package qa

import (
	"context"
	"errors"
	"slices"

	"qtr/data/corpus"
	"qtr/internal/parallel"
	"qtr/qa/evidence"
	"qtr/qa/network"
)

// enoughSpareGroups is how many bug groups must have a fix and no tool's patch for the network to do with them alone.
const enoughSpareGroups = 100

// A Trainer fits default models on parts of one corpus, as cross-validation needs.
//
// No bug teaches both the QA network and the evidence model: the network is too sure of bugs that it
// has seen, and the evidence model would learn to trust it too much. So the network learns from bugs that
// have a developer's fix and no tool's patch, and is then the same for every fit. Where a corpus has
// few of those, each fit sets aside a third of its bugs for a network of its own.
type Trainer struct {
	options      TrainOptions
	spare, fixes []row
	tools        []row
	shared       *groundwork
}

// groundwork is a network, and what was observed with it of the rows that it never saw.
type groundwork struct {
	model    *Model
	taught   []row
	rows     []row
	examples []evidence.Example
}

// NewTrainer reads the corpus and does the work that all fits share.
func NewTrainer(ctx context.Context, c *corpus.Corpus, options TrainOptions) (*Trainer, error) {
	fixes, err := fixRows(ctx, c)
	if err != nil {
		return nil, err
	}
	options.Method = Default
	t := &Trainer{options: options}
	if t.tools, err = toolRows(ctx, c); err != nil {
		return nil, err
	}
	if len(t.tools) == 0 {
		return nil, errors.New("the default model needs tools' labelled diffs, and the corpus has none; try --model quatrain, or see 'qtr data stats'")
	}
	t.fixes, t.spare = splitRows(fixes, attempted(c))
	if len(groupsOf(t.spare)) >= enoughSpareGroups {
		t.shared, err = t.prepare(ctx, t.spare, t.tools)
	}
	return t, err
}

// attempted chooses the bug groups that have a tool's patch.
func attempted(c *corpus.Corpus) func(group string) bool {
	groups := map[string]bool{}
	for _, p := range slices.Concat(c.Patches, c.SWEPatches) {
		if p.Origin != corpus.Developer {
			groups[c.Bug(p.Bug).Group] = true
		}
	}
	return func(group string) bool { return groups[group] }
}

// Close frees the trainer. Its models stay open.
func (t *Trainer) Close() {
	if t.shared != nil {
		t.shared.model.Close()
	}
}

// Fit returns a model that has learned nothing from the tools' patches of the skipped bug groups,
// nor from those groups' fixes. Fits may run at the same time.
func (t *Trainer) Fit(ctx context.Context, seed uint64, skip func(group string) bool) (*Model, error) {
	ground := t.shared
	if ground == nil {
		_, tools := splitRows(t.tools, skip)
		_, fixes := splitRows(t.fixes, skip)
		positives := slices.Concat(fixes, correctRows(tools))
		forNetwork := oneIn(3, positives, seed)
		taught, _ := splitRows(positives, forNetwork)
		_, tools = splitRows(tools, forNetwork)
		var err error
		if ground, err = t.prepare(ctx, slices.Concat(t.spare, taught), tools); err != nil {
			return nil, err
		}
		defer ground.model.Close()
	}
	examples := slices.DeleteFunc(slices.Clone(ground.examples), func(e evidence.Example) bool { return skip(e.Group) })
	fitted, err := evidence.Fit(ctx, examples, seed)
	if err != nil {
		return nil, err
	}
	model := *ground.model
	_, rows := splitRows(ground.rows, skip)
	model.card.Evidence, model.card.Seed, model.card.Sources = fitted, seed, countSources(ground.taught, rows)
	model.reader, err = openReader(ctx, model.card.Encoder, model.graph)
	return &model, err
}

func (t *Trainer) prepare(ctx context.Context, taught, rows []row) (*groundwork, error) {
	model, err := trainNetwork(ctx, taught, network.Matching, t.options)
	if err != nil {
		return nil, err
	}
	ground := &groundwork{model: model, taught: taught, rows: rows}
	if err := ground.observe(ctx); err != nil {
		model.Close()
		return nil, err
	}
	return ground, nil
}

func (g *groundwork) observe(ctx context.Context) error {
	relevances, err := g.model.relevances(ctx, g.rows)
	if err != nil {
		return err
	}
	bugs := make([]*corpus.Bug, len(g.rows))
	for i, r := range g.rows {
		bugs[i] = r.bug
	}
	known, err := parallel.Distinct(ctx, bugs, func(bug *corpus.Bug) (*evidence.Bug, error) { return evidence.NewBug(bug.Visible()), nil })
	if err != nil {
		return err
	}
	g.examples = make([]evidence.Example, len(g.rows))
	return parallel.For(ctx, len(g.rows), func(i int) error {
		r := g.rows[i]
		g.examples[i] = evidence.Example{Case: evidence.Observe(known[i], r.change, relevances[i]), Bug: r.bug.ID, Group: r.bug.Group, Correct: r.correct}
		return nil
	})
}
