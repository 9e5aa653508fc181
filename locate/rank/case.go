// Package rank orders a repository's commits for an advisory: a sieve keeps a shortlist,
// ranking 0 scores each commit alone, ranking 1 adds an LLM's review, and ranking 2
// lifts the commits that are tied to the best ones.
package rank

import (
	"cmp"
	"context"
	"slices"

	"qtr/internal/fold"
	"qtr/locate/feature"
)

// A Case is an advisory with its shortlist. One goroutine at a time may rank it.
type Case struct {
	*feature.Query
	Candidates []*feature.Candidate
	// Embedder is open while the case is in use.
	Embedder *feature.Embedder
	// Unanswered says why the LLM gave no answer, once for each such question.
	Unanswered []error
	// Opinions holds, by commit, what the LLM said when it compared them.
	Opinions map[int]Opinion
	// Derived keeps, by name, the rows of features that a ranker has worked out for itself.
	Derived map[string][][]float32
}

// A Label is what is known of a commit.
type Label int8

// The labels. Nothing is learnt from an Ignored commit, and it is left out of a measured ranking.
const (
	Other Label = iota
	Fix
	Ignored
)

// An Example is a case with a label for each candidate.
type Example struct {
	*Case
	Labels []Label
	// Unfixed says that the history ends before the fix.
	Unfixed bool
	// Repo keeps the examples of one repository in one fold.
	Repo string
	// Judge, if set, lets training ask an LLM about this example.
	Judge *Judge
}

// A Stage is one of a ranker's successive answers: a score for each candidate.
type Stage struct {
	Name   string
	Scores []float64
}

// A Ranker scores a shortlist. It encodes as JSON, and once fitted is safe for concurrent use.
type Ranker interface {
	// Fit learns from examples.
	Fit(ctx context.Context, examples []Example, seed uint64) error
	// Rank returns the stages in order; the last is the answer, from 0 to 1. The judge may be nil.
	Rank(ctx context.Context, c *Case, judge *Judge) ([]Stage, error)
	// Check says whether a decoded ranker can run. Its file lists the features that it was fitted on.
	Check(features []string) error
}

// Order returns the positions of scores from the highest down; equal ones keep their order.
func Order(scores []float64) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	return order
}

// Top is the first n of Order.
func Top(scores []float64, n int) []int { return Order(scores)[:min(n, len(scores))] }

// Ordered returns the candidates from the highest score down.
func (c *Case) Ordered(scores []float64) []*feature.Candidate {
	return fold.Pick(c.Candidates, Order(scores))
}
