package locate

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"qtr/internal/progress"
	"qtr/locate/feature"
	"qtr/locate/rank"
	"qtr/locate/rival"
)

// Train fits a method on a whole dataset.
func Train(ctx context.Context, d *Dataset, method string) (*Model, error) {
	m := &Model{Name: method, method: method, embedder: feature.NewEmbedder()}
	var err error
	if m.ranker, err = NewRanker(method); err != nil {
		return nil, err
	}
	if method == LLMSPL && !slices.ContainsFunc(d.Tasks, func(task *Task) bool { return task.Judge != nil }) {
		return nil, rival.ErrNeedsLLM
	}
	examples, err := d.Examples(ctx, func(task *Task) *rank.Scope { return Everything(task.Teaches(method)) })
	if err != nil {
		return nil, err
	}
	progress.Printf(ctx, "fitting %s", method)
	if m.sieve, err = d.fitSieve(ctx, func(*Task) bool { return true }); err != nil {
		return nil, err
	}
	return m, Fit(ctx, m.ranker, examples, d.Seed)
}

// Fit trains a ranker on the examples that have a shortlist.
func Fit(ctx context.Context, ranker rank.Ranker, examples []rank.Example, seed uint64) error {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e rank.Example) bool { return len(e.Labels) == 0 })
	if !slices.ContainsFunc(examples, func(e rank.Example) bool { return slices.Contains(e.Labels, rank.Fix) }) {
		return errors.New("no fix reached a shortlist, so there is nothing to learn from; give more advisories")
	}
	return ranker.Fit(ctx, examples, seed)
}

// Consult gives a judge to the full view of n advisories in their whole histories, or of all if n is 0.
// They are drawn at random, in turn from those with one fix and with several, for as long as both last.
func (d *Dataset) Consult(judge *rank.Judge, n int) {
	full := slices.DeleteFunc(slices.Clone(d.Tasks), func(task *Task) bool { return task.View != Full || task.Cut != Uncut })
	rand.New(rand.NewPCG(d.Seed, 0)).Shuffle(len(full), func(i, j int) { full[i], full[j] = full[j], full[i] })
	turns, drawn := map[*Task]int{}, map[bool]int{}
	for _, task := range full {
		drawn[task.Fixes > 1]++
		turns[task] = drawn[task.Fixes > 1]
	}
	slices.SortStableFunc(full, func(a, b *Task) int { return turns[a] - turns[b] })
	for place, task := range full {
		if n == 0 || place < n {
			task.Judge = judge
		}
	}
}
