package rival

import (
	"context"

	"qtr/locate/feature"
	"qtr/locate/rank"
)

// FixFinder is a logistic regression over the commits of two years before publication and 100 days after.
type FixFinder struct {
	Regression regression `json:"regression"`
}

// Fit implements rank.Ranker.
func (f *FixFinder) Fit(ctx context.Context, examples []rank.Example, _ uint64) error {
	return f.Regression.fit(ctx, examples, func(i int) [][]float32 { return rowsOf(examples[i].Case, "fixfinder", newFixFinderRow) })
}

// Rank implements rank.Ranker.
func (f *FixFinder) Rank(_ context.Context, c *rank.Case, _ *rank.Judge) ([]rank.Stage, error) {
	scores := make([]float64, len(c.Candidates))
	for i, row := range rowsOf(c, "fixfinder", newFixFinderRow) {
		days, commits := known(c.Candidates[i].Committed), known(c.Candidates[i].CommitsBefore)
		if -100 <= days && days <= 730 && -100 <= commits && commits <= 5215 {
			scores[i] = f.Regression.probability(row)
		}
	}
	return []rank.Stage{{Scores: scores}}, nil
}

// Check implements rank.Ranker.
func (f *FixFinder) Check([]string) error {
	if !f.Regression.Scale.fits(feature.Width[fixFinderRow]()) {
		return errShape
	}
	return nil
}
