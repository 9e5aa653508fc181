package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/internal/fold"
	"qtr/internal/jsonl"
	"qtr/internal/progress"
	"qtr/internal/stats"
	"qtr/model/linear"
	"qtr/qa"
	"qtr/qa/observe"
	"qtr/qa/observe/run"
	"qtr/qa/scorecard"
)

// Runs holds what running the tests showed of labelled patches, by their ids. That is too costly to do
// in every training, so it is read from stored results.
type Runs map[string]observe.Evidence

// ReadRuns reads the JSON Lines of rankings. It skips the rows of patches whose tests were not run.
func ReadRuns(name string, r io.Reader) (Runs, error) {
	runs := Runs{}
	for record, err := range jsonl.Records(name, r) {
		var stored qa.Ranked
		if err == nil {
			err = record.Decode(&stored)
		}
		if err != nil {
			return nil, err
		}
		if stored.Run == nil {
			continue
		}
		if _, repeated := runs[stored.ID]; repeated {
			return nil, record.Errorf("the patch %s was run twice", stored.ID)
		}
		e := observe.Evidence{Run: stored.Run, Behaviour: stored.Behaviour, Witnesses: stored.Witnesses}
		e.Flags = slices.DeleteFunc(stored.Flags, func(flag qa.Flag) bool {
			return !slices.Contains([]observe.Code{observe.DoesNotBuild, observe.DoesNotFix, observe.BreaksTests}, flag.Code)
		})
		for _, name := range slices.Sorted(maps.Keys(stored.Run.Signals)) {
			e.Signals = append(e.Signals, observe.Signal{Name: name, Value: stored.Run.Signals[name]})
		}
		runs[stored.ID] = e
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s holds no result of running tests", name)
	}
	return runs, nil
}

// A replay gives each candidate the evidence that was stored for its patch.
type replay map[*patch.Patch]observe.Evidence

func (r replay) Observe(_ context.Context, task *observe.Task) ([]observe.Evidence, error) {
	found := make([]observe.Evidence, len(task.Candidates))
	for i, c := range task.Candidates {
		found[i] = r[c.Patch]
	}
	return found, nil
}

// A RunRow is a patch that was run, judged by a model that did not train on its bug.
type RunRow struct {
	*corpus.Patch
	observe.Evidence
	Fold int
	// Text is its result from text alone. Tested also has the flags of the run, but not its signals.
	Text, Tested qa.Result
}

// With returns the row's score and verdict once the signals are weighed in.
func (r *RunRow) With(card *qa.RunCard) (score float64, keep bool) {
	if r.Tested.Flagged() {
		return r.Tested.Score, false
	}
	j := r.judged(card)
	return j.Probability, j.Probability >= j.Threshold
}

func (r *RunRow) judged(card *qa.RunCard) scorecard.Judgement {
	return card.Apply(scorecard.Judgement{Probability: r.Tested.Score, Threshold: r.Tested.Threshold, BaseRate: 0.5}, r.Signals)
}

// ReplayRuns judges the patches that were run, in folds of whole bug groups. Reserved bugs are left out.
func (t *Trainer) ReplayRuns(ctx context.Context, c *corpus.Corpus, runs Runs, folds int, seed uint64) ([]*RunRow, error) {
	var rows []*RunRow
	var groups []string
	for _, p := range c.Patches {
		if e, wasRun := runs[p.ID]; wasRun && usable(c.Bug(p.Bug)) && !p.PeerOnly {
			rows, groups = append(rows, &RunRow{Patch: p, Evidence: e}), append(groups, c.Bug(p.Bug).Group)
		}
	}
	if folds = min(folds, len(slices.Compact(slices.Sorted(slices.Values(groups))))); folds < 2 {
		return nil, errors.New("the stored runs must cover two bugs of the corpus or more; their ids must be those of its patches")
	}
	foldOf, rivals := map[string]int{}, map[[2]string][]*RunRow{}
	for i, number := range fold.ByGroup(groups, folds, seed) {
		key := [2]string{rows[i].Bug, rows[i].Era}
		rows[i].Fold, foldOf[groups[i]], rivals[key] = number, number+1, append(rivals[key], rows[i])
	}
	bar := progress.Start(ctx, fmt.Sprintf("Replaying the runs of %d patches in %d folds", len(rows), folds), folds)
	defer bar.Done()
	for held := range folds {
		model, err := t.Fit(progress.With(ctx, io.Discard), seed, func(group string) bool { return foldOf[group] == held+1 })
		if err != nil {
			return nil, err
		}
		for _, group := range rivals {
			if err == nil && group[0].Fold == held {
				err = replayBug(ctx, model, c.Bug(group[0].Bug), group)
			}
		}
		if model.Close(); err != nil {
			return nil, err
		}
		bar.Add(1)
	}
	return rows, nil
}

func replayBug(ctx context.Context, model *qa.Model, bug *corpus.Bug, rows []*RunRow) error {
	candidates, stored := make([]qa.Candidate, len(rows)), replay{}
	for i, r := range rows {
		parsed, err := patch.Parse([]byte(r.Diff))
		if err != nil {
			return r.Place.Errorf("%w", err)
		}
		candidates[i].Patch, stored[parsed] = parsed, r.Evidence
	}
	card := model.Card()
	card.Run = &qa.RunCard{Own: 1}
	replaying, err := model.WithCard(card).With(qa.Settings{Replay: stored})
	if err != nil {
		return err
	}
	text, err := model.Rank(ctx, bug.Visible(), candidates)
	if err != nil {
		return err
	}
	tested, err := replaying.Rank(ctx, bug.Visible(), candidates)
	for i := range tested {
		rows[text[i].Index].Text, rows[tested[i].Index].Tested = text[i].Result, tested[i].Result
	}
	return err
}

// fewestRuns of each label are needed to weigh the signals.
const fewestRuns = 10

// FitRuns weighs the signals against the score from text, on the rows that no flag drops and that may be trained on.
// A signal whose weight would contradict its wording is left out.
func FitRuns(ctx context.Context, rows []*RunRow) (*qa.RunCard, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *RunRow) bool { return r.Tested.Flagged() || len(r.Signals) == 0 || r.NonCommercial })
	labels, weights, counts, sizes := make([]bool, len(rows)), make([]float64, len(rows)), map[bool]int{}, map[string]float64{}
	for _, r := range rows {
		counts[r.Correct()]++
		sizes[r.Bug]++
	}
	for i, r := range rows {
		// A bug's patches are much alike, so ten of them are far from ten examples.
		labels[i], weights[i] = r.Correct(), 1/math.Sqrt(sizes[r.Bug])
	}
	if min(counts[true], counts[false]) < fewestRuns {
		return nil, fmt.Errorf("weighing the runs needs signals of %d correct and %[1]d incorrect patches that pass the tests", fewestRuns)
	}
	for terms := run.Terms(); ; {
		card, features := &qa.RunCard{}, make([]linear.Dense, len(rows))
		for _, term := range terms {
			card.Entries = append(card.Entries, scorecard.Entry{Name: term.Name, Usual: usual(rows, term.Name)})
		}
		for i, r := range rows {
			features[i] = linear.Dense{float32(linear.Logit(r.Tested.Score))}
			for _, e := range card.Entries {
				value, has := r.Run.Signals[e.Name]
				features[i] = append(features[i], float32((value-e.Usual)*observe.OneIf(has)))
			}
		}
		fitted, err := linear.Train(ctx, features, labels, linear.Options{L2: 1, Weights: weights})
		if err != nil {
			return nil, err
		}
		// On few rows, text may seem to count for nothing; it still has to order the patches that run alike.
		const leastOwn = 0.2
		card.Own, card.Bias = stats.Rounded(max(fitted.Weights[0], leastOwn)), stats.Rounded(fitted.Bias)
		var sensible []observe.Term
		for i, term := range terms {
			if card.Entries[i].Weight = stats.Rounded(fitted.Weights[i+1]); card.Entries[i].Weight*float64(term.Prior) > 0 {
				sensible = append(sensible, term)
			}
		}
		if len(sensible) == len(terms) {
			card.Margin = marginOf(card, rows)
			return card, nil
		}
		terms = sensible
	}
}

// marginOf finds how far the threshold must fall to keep as many correct rows as it does without the signals.
func marginOf(card *qa.RunCard, rows []*RunRow) float64 {
	var shortfalls []float64
	kept := 0
	for _, r := range rows {
		if !r.Correct() {
			continue
		}
		j := r.judged(card)
		shortfalls = append(shortfalls, linear.Logit(j.Threshold)-linear.Logit(j.Probability))
		if r.Tested.Score >= r.Tested.Threshold {
			kept++
		}
	}
	slices.Sort(shortfalls)
	if kept == 0 || shortfalls[kept-1] < 0 {
		return 0
	}
	return math.Ceil(shortfalls[kept-1]*100) / 100
}

func usual(rows []*RunRow, signal string) float64 {
	sum, count := 0.0, 0.0
	for _, r := range rows {
		if value, has := r.Run.Signals[signal]; has {
			sum, count = sum+value, count+1
		}
	}
	return stats.Rounded(sum / max(count, 1))
}

// fitRunCard weighs stored runs against the models that a trainer makes.
func (t *Trainer) fitRunCard(ctx context.Context, c *corpus.Corpus) (*qa.RunCard, error) {
	if t.options.Runs == nil {
		return nil, nil
	}
	rows, err := t.ReplayRuns(ctx, c, t.options.Runs, innerFolds, t.options.Seed)
	if err != nil {
		return nil, err
	}
	return FitRuns(ctx, rows)
}
