package rival

import (
	"context"
	"slices"

	"qtr/internal/parallel"
	"qtr/locate/feature"
	"qtr/locate/rank"
	"qtr/locate/rival/internal/neural"
	"qtr/model/boost"
)

// embeddingWidth is how much of the description's and the message's vectors VCMatch sees.
const embeddingWidth = 32

var vcMatchWidth = feature.Width[vcMatchRow]() + 2*embeddingWidth

// vcMatchRows is F0: the handcrafted features, the description's vector and the message's.
func vcMatchRows(ctx context.Context, c *rank.Case) ([][]float32, error) {
	if rows := c.Derived["vcmatch"]; rows != nil {
		return rows, nil
	}
	description, err := c.Embedder.Description(ctx, c.Query)
	if err != nil {
		return nil, err
	}
	var headings []string
	for _, candidate := range c.Candidates {
		headings = append(headings, feature.Heading(c.Index, candidate.Commit))
	}
	rows, err := c.Embedder.Headings(ctx, headings)
	if err != nil {
		return nil, err
	}
	for i, candidate := range c.Candidates {
		rows[i] = slices.Concat(feature.Row(newVCMatchRow(c.Query, candidate)), description[:embeddingWidth], rows[i][:embeddingWidth])
	}
	remember(c, "vcmatch", rows)
	return rows, nil
}

func allVCMatchRows(ctx context.Context, examples []rank.Example) ([][][]float32, error) {
	rows := make([][][]float32, len(examples))
	return rows, parallel.For(ctx, len(examples), func(i int) (err error) {
		rows[i], err = vcMatchRows(ctx, examples[i].Case)
		return err
	})
}

// VCMatch (SANER 2022) lets two boosted models and a network vote.
type VCMatch struct {
	XGBoost  *boost.Model `json:"xgboost"`
	LightGBM *boost.Model `json:"lightgbm"`
	Network  perceptron   `json:"network"`
}

// Fit implements rank.Ranker.
func (v *VCMatch) Fit(ctx context.Context, examples []rank.Example, seed uint64) error {
	rows, err := allVCMatchRows(ctx, examples)
	if err != nil {
		return err
	}
	return v.fit(ctx, examples, rows, seed)
}

func (v *VCMatch) fit(ctx context.Context, examples []rank.Example, all [][][]float32, seed uint64) (err error) {
	rows := func(i int) [][]float32 { return all[i] }
	data := rank.Table(examples, rows)
	options := boost.Options{Trees: 500, LearningRate: 0.05, Depth: 5, Leaves: 32, MinHessian: 1, L2: 1, Bins: 63, RowFraction: 0.3, ColumnFraction: 0.3, Seed: seed}
	if v.XGBoost, err = boost.Train(ctx, data, options); err != nil {
		return err
	}
	options.LearningRate, options.Leaves, options.Seed = 0.04, 31, seed+1
	if v.LightGBM, err = boost.Train(ctx, data, options); err != nil {
		return err
	}
	return v.Network.fit(ctx, examples, rows, neural.Focal, seed)
}

// Rank implements rank.Ranker.
func (v *VCMatch) Rank(ctx context.Context, c *rank.Case, _ *rank.Judge) ([]rank.Stage, error) {
	rows, err := vcMatchRows(ctx, c)
	if err != nil {
		return nil, err
	}
	return []rank.Stage{{Scores: v.scores(rows)}}, nil
}

func (v *VCMatch) scores(rows [][]float32) []float64 {
	voters := [3][]float64{nil, nil, v.Network.scores(rows)}
	for _, row := range rows {
		voters[0], voters[1] = append(voters[0], v.XGBoost.Predict(row)), append(voters[1], v.LightGBM.Predict(row))
	}
	return vote(voters)
}

// vote adds the two closest of a commit's three ranks, and breaks ties by the third. The score falls with the sum.
func vote(voters [3][]float64) []float64 {
	places := make([][3]float64, len(voters[0]))
	for voter, scores := range voters {
		for place, i := range rank.Order(scores) {
			places[i][voter] = float64(place + 1)
		}
	}
	scores := make([]float64, len(places))
	for i, p := range places {
		slices.Sort(p[:])
		if p[2]-p[1] < p[1]-p[0] {
			p[0], p[2] = p[2], p[0]
		}
		scores[i] = 2 / (p[0] + p[1] + p[2]/float64(len(places)+1))
	}
	return scores
}

// Check implements rank.Ranker.
func (v *VCMatch) Check([]string) error { return v.check(vcMatchWidth) }

func (v *VCMatch) check(width int) error {
	if v.XGBoost == nil || v.LightGBM == nil || v.XGBoost.Width() != width || v.LightGBM.Width() != width || !v.Network.fits(width) {
		return errShape
	}
	return nil
}
