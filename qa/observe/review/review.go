// Package review has a language model compare the candidates of a bug, side by side and as they were written.
package review

import (
	"cmp"
	"context"
	"slices"

	"qtr/internal/fold"
	"qtr/internal/parallel"
	"qtr/model/chat"
	"qtr/qa/observe"
)

const (
	// GroupSize is the most candidates in one prompt.
	GroupSize = 6
	// DefaultRound is how many candidates are reviewed before the search may stop.
	DefaultRound = 30

	// convincing is the probability at which a candidate ends the search.
	convincing = 0.7
	// hopeful is the least probability with which a candidate goes on to the final.
	hopeful = 0.2
)

// An Observer reviews a task's candidates in rounds, the highest Score first, until a round holds a convincing
// one. A round is compared in groups, and the best of several groups meet in a final.
//
// A candidate that is not reviewed gets a warning in place of a Review. Only the end of ctx is an error.
type Observer struct {
	Client *chat.Client
	// Round is the size of a round; 0 means DefaultRound.
	Round int
	// OneRound stops after the first, whatever it holds.
	OneRound bool
}

// Observe implements observe.Observer.
func (o Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	t := &tournament{o.Client, task, make([]observe.Evidence, len(task.Candidates))}
	waiting := make([]int, len(task.Candidates))
	for i := range waiting {
		waiting[i] = i
	}
	slices.SortStableFunc(waiting, func(a, b int) int { return cmp.Compare(task.Candidates[b].Score, task.Candidates[a].Score) })
	var reviewed [][]int
	why := "the candidates with higher scores were reviewed in its place"
	for len(waiting) > 0 {
		round := waiting[:min(len(waiting), cmp.Or(o.Round, DefaultRound))]
		waiting = waiting[len(round):]
		played, err := t.play(ctx, groupsOf(round))
		reviewed = append(reviewed, played...)
		if err != nil {
			why = err.Error()
		}
		if err != nil || o.OneRound || slices.ContainsFunc(round, func(i int) bool { return t.probability(i) >= convincing }) {
			break
		}
	}
	t.skip(waiting, why)
	t.final(ctx, reviewed)
	return t.found, ctx.Err()
}

// groupsOf cuts a round into the fewest groups, of nearly equal size.
func groupsOf(round []int) [][]int {
	groups := make([][]int, (len(round)+GroupSize-1)/GroupSize)
	for g := range groups {
		groups[g] = round[g*len(round)/len(groups) : (g+1)*len(round)/len(groups)]
	}
	return groups
}

// A tournament is the review of one task. Candidates are known by their places in it.
type tournament struct {
	client *chat.Client
	task   *observe.Task
	found  []observe.Evidence
}

func (t *tournament) probability(i int) float64 { return t.found[i].Review.Probability }

func (t *tournament) skip(candidates []int, why string) {
	for _, i := range candidates {
		t.found[i].Warnings = []string{"scored without the LLM's review: " + why}
	}
}

func (t *tournament) compare(ctx context.Context, group []int) error {
	found, err := compare(ctx, t.client, t.task, fold.Pick(t.task.Candidates, group))
	for n, evidence := range found {
		t.found[group[n]] = evidence
	}
	return err
}

// play compares each group. It returns those that got a review, and the first failure.
func (t *tournament) play(ctx context.Context, groups [][]int) (played [][]int, err error) {
	failures := make([]error, len(groups))
	// The best group goes alone, so that it has the first claim on the budget.
	failures[0] = t.compare(ctx, groups[0])
	if err := parallel.Limited(ctx, len(groups)-1, t.client.Parallel(), func(ctx context.Context, g int) error {
		failures[g+1] = t.compare(ctx, groups[g+1])
		return nil
	}); err != nil {
		return nil, err
	}
	for g, failure := range failures {
		if failure == nil {
			played = append(played, groups[g])
		} else {
			t.skip(groups[g], failure.Error())
		}
	}
	return played, cmp.Or(failures...)
}

// final compares the best of the groups with each other. If that fails, the groups' own reviews stand.
func (t *tournament) final(ctx context.Context, groups [][]int) {
	bestFirst := func(a, b int) int { return cmp.Compare(t.probability(b), t.probability(a)) }
	var finalists []int
	groupOf := map[int]int{}
	for g, group := range groups {
		slices.SortStableFunc(group, bestFirst)
		for _, i := range group[:min(len(group), 2)] {
			if t.probability(i) >= hopeful {
				finalists, groupOf[i] = append(finalists, i), g
			}
		}
	}
	slices.SortStableFunc(finalists, bestFirst)
	finalists = finalists[:min(len(finalists), GroupSize)]
	if !slices.ContainsFunc(finalists, func(i int) bool { return groupOf[i] != groupOf[finalists[0]] }) {
		return
	}
	if err := t.compare(ctx, finalists); err != nil {
		for _, i := range finalists {
			t.found[i].Warnings = append(t.found[i].Warnings, "not compared with the best of the other groups: "+err.Error())
		}
		return
	}
	// The others stay behind the best finalist of their own group or, if it had none, behind the winner.
	slices.SortStableFunc(finalists, bestFirst)
	for g, group := range groups {
		ahead := finalists[max(slices.IndexFunc(finalists, func(i int) bool { return groupOf[i] == g }), 0)]
		for _, i := range group {
			if !slices.Contains(finalists, i) {
				t.found[i].Review.Probability = min(t.probability(i), max(t.probability(ahead)-0.01, 0))
			}
		}
	}
}
