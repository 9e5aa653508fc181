package rank

import (
	"context"
	"errors"
	"slices"

	"qtr/internal/fold"
	"qtr/locate/feature"
	"qtr/model/boost"
	"qtr/model/linear"
)

// Staged is qtr's own ranker.
type Staged struct {
	// Alone is ranking 0, and Tied the change that ranking 2 makes. Both give log-odds.
	Alone *boost.Model `json:"alone"`
	Tied  *boost.Model `json:"tied"`
	// Trust says how much an LLM counts.
	Trust Trust `json:"trust"`
}

// Check implements Ranker.
func (s *Staged) Check() error {
	if s.Alone == nil || s.Tied == nil || s.Alone.Width() != feature.Width[feature.Features]() || s.Tied.Width() != feature.Width[Ties]() {
		return errors.New("its trees do not fit this release's features")
	}
	return nil
}

// Rank implements Ranker.
func (s *Staged) Rank(ctx context.Context, c *Case, judge *Judge) ([]Stage, error) {
	scores := scoreAlone(s.Alone, c)
	stages := []Stage{{"ranking 0", Probabilities(scores)}}
	if judge != nil {
		verdicts, err := judge.verdicts(ctx, c, scores)
		if err != nil {
			return nil, err
		}
		addScaled(scores, verdicts, s.Trust.Verdict)
		stages = append(stages, Stage{"ranking 1", Probabilities(scores)})
	}
	s.addTies(c, scores)
	if judge != nil {
		support, err := judge.support(ctx, c, scores)
		if err != nil {
			return nil, err
		}
		addScaled(scores, support, s.Trust.Pair)
	}
	return append(stages, Stage{"ranking 2", Probabilities(scores)}), nil
}

func scoreAlone(trees *boost.Model, c *Case) []float64 {
	scores := make([]float64, len(c.Candidates))
	for i, candidate := range c.Candidates {
		scores[i] = trees.Predict(feature.Row(&candidate.Features))
	}
	return scores
}

func (s *Staged) addTies(c *Case, scores []float64) {
	// Tied has learnt to correct a ranking 0 that saw half the data, so it would correct the real one too much.
	const share = 0.6
	for i, ties := range tie(c, scores) {
		scores[i] += share * s.Tied.Predict(feature.Row(&ties))
	}
}

func addScaled(scores, changes []float64, scale float64) {
	for i, change := range changes {
		scores[i] += scale * change
	}
}

// Probabilities turns log-odds into probabilities.
func Probabilities(logOdds []float64) []float64 {
	out := make([]float64, len(logOdds))
	for i, score := range logOdds {
		out[i] = linear.Sigmoid(score)
	}
	return out
}

// Fit implements Ranker. The later stages learn from scores that ranking 0 gave to repositories it had not seen.
func (s *Staged) Fit(ctx context.Context, examples []Example, seed uint64) (err error) {
	if s.Alone, err = fitAlone(ctx, examples, seed); err != nil {
		return err
	}
	const innerFolds = 2
	var repos []string
	for _, example := range examples {
		repos = append(repos, example.Repo)
	}
	folds := fold.ByGroup(repos, innerFolds, seed)
	scores := make([][]float64, len(examples))
	for held := range innerFolds {
		train, test := fold.Split(folds, held)
		trees := s.Alone // With one repository there is no other to learn from.
		if len(train) > 0 && len(test) > 0 {
			if trees, err = fitAlone(ctx, fold.Pick(examples, train), seed); err != nil {
				return err
			}
		}
		for _, i := range test {
			scores[i] = scoreAlone(trees, examples[i].Case)
		}
	}
	if s.Tied, err = fitTied(ctx, examples, scores, seed); err != nil {
		return err
	}
	return s.fitTrust(ctx, examples, scores)
}

// Table gathers the examples' labelled candidates for boosting, with the features that rows gives for example i.
func Table(examples []Example, rows func(i int) [][]float32) boost.Data {
	var data boost.Data
	for i, example := range examples {
		for j, row := range rows(i) {
			if label := example.Labels[j]; label != Ignored {
				data.Rows, data.Labels, data.Groups = append(data.Rows, row), append(data.Labels, float64(label)), append(data.Groups, i)
			}
		}
	}
	return data
}

func fitAlone(ctx context.Context, examples []Example, seed uint64) (*boost.Model, error) {
	data := Table(examples, func(i int) (rows [][]float32) {
		for _, candidate := range examples[i].Candidates {
			rows = append(rows, feature.Row(&candidate.Features))
		}
		return rows
	})
	_, trends := feature.Describe[feature.Features]()
	return boost.Train(ctx, data, boost.Options{
		PairWeight: 1, Trees: 300, LearningRate: 0.06, Leaves: 20, MinRows: 60, L2: 10, Bins: 63,
		RowFraction: 0.5, ColumnFraction: 0.25, Monotone: trends, Seed: seed,
	})
}

func fitTied(ctx context.Context, examples []Example, scores [][]float64, seed uint64) (*boost.Model, error) {
	data := Table(examples, func(i int) (rows [][]float32) {
		ties := tie(examples[i].Case, scores[i])
		for j := range ties {
			rows = append(rows, feature.Row(&ties[j]))
		}
		return rows
	})
	names, trends := feature.Describe[Ties]()
	score := slices.Index(names, "Score")
	for _, row := range data.Rows {
		data.Offsets = append(data.Offsets, float64(row[score]))
	}
	return boost.Train(ctx, data, boost.Options{
		PairWeight: 1, Trees: 100, LearningRate: 0.08, Leaves: 12, MinRows: 60, L2: 10, Bins: 63,
		RowFraction: 0.5, ColumnFraction: 0.5, Monotone: trends, Seed: seed,
	})
}
