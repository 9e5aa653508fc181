package rival

import (
	"context"
	"slices"

	"qtr/locate/feature"
	"qtr/locate/rank"
	"qtr/locate/rival/internal/neural"
)

// PatchScout (CCS 2021) is RankNet over 22 features, none of them of time.
type PatchScout struct {
	// Likelihood tells security fixes from other commits by the edit alone.
	Likelihood regression `json:"likelihood"`
	Network    perceptron `json:"network"`
}

type edit struct{ Files, Hunks, Added, Removed, Comparisons, Guards, Bails, Comments float32 }

func newEdit(_ *feature.Query, c *feature.Candidate) *edit {
	return &edit{c.SourceFiles, c.Hunks, c.AddedLines, c.RemovedLines, c.Comparisons, c.Guards, c.Bails, c.CommentShare}
}

func (p *PatchScout) rows(c *rank.Case) [][]float32 {
	rows := slices.Clone(rowsOf(c, "patchscout", newPatchScoutRow))
	for i, edit := range rowsOf(c, "edit", newEdit) {
		rows[i] = append(slices.Clip(rows[i]), float32(p.Likelihood.probability(edit)))
	}
	return rows
}

// Fit implements rank.Ranker.
func (p *PatchScout) Fit(ctx context.Context, examples []rank.Example, seed uint64) error {
	if err := p.Likelihood.fit(ctx, examples, func(i int) [][]float32 { return rowsOf(examples[i].Case, "edit", newEdit) }); err != nil {
		return err
	}
	return p.Network.fit(ctx, examples, func(i int) [][]float32 { return p.rows(examples[i].Case) }, neural.RankNet, seed)
}

// Rank implements rank.Ranker.
func (p *PatchScout) Rank(_ context.Context, c *rank.Case, _ *rank.Judge) ([]rank.Stage, error) {
	return []rank.Stage{{Scores: rank.Probabilities(p.Network.scores(p.rows(c)))}}, nil
}

// Check implements rank.Ranker.
func (p *PatchScout) Check([]string) error {
	if !p.Likelihood.Scale.fits(feature.Width[edit]()) || !p.Network.fits(feature.Width[patchScoutRow]()+1) {
		return errShape
	}
	return nil
}
