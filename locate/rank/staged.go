package rank

import (
	"cmp"
	"context"
	"slices"

	"qtr/internal/fold"
	"qtr/locate/feature"
	"qtr/model/boost"
	"qtr/model/linear"
)

// Likely is the least score of a commit that is taken for a fix.
const Likely = 0.5

// Staged is qtr's own ranker.
type Staged struct {
	// Alone is ranking 0, and Tied the change that ranking 2 makes. Both give log-odds.
	Alone   *boost.Model `json:"alone"`
	Tied    *boost.Model `json:"tied"`
	Wording Wording      `json:"wording,omitempty"`
	// Share is how much of Tied counts. It has learnt to correct a weaker ranking 0, and would correct the real one too much.
	Share float64 `json:"share"`
	// Ties names the features of Tied.
	Ties []string `json:"ties"`
	// Unreleased is the score that a commit needs to be taken for a fix while no release holds it, if that is above 0.5.
	Unreleased float64 `json:"unreleased"`
	Trust      Trust   `json:"trust"`
}

// Check implements Ranker.
func (s *Staged) Check(features []string) error {
	if s.Ties == nil {
		s.Ties = firstTies()
	}
	err := cmp.Or(align[feature.Features](s.Alone, features), align[Ties](s.Tied, s.Ties))
	s.Ties, _ = feature.Describe[Ties]()
	return err
}

// Rank implements Ranker.
func (s *Staged) Rank(ctx context.Context, c *Case, judge *Judge) ([]Stage, error) {
	alone := scoreAlone(s.Alone, c)
	tied := s.addTies(c, alone, s.Wording)
	stages := []Stage{{"ranking 0", Probabilities(alone)}}
	if judge != nil {
		effects, err := judge.review(ctx, c, tied)
		if err != nil {
			return nil, err
		}
		if c.Opinions != nil {
			weight := s.Trust.weight(ctx, judge)
			for i, effect := range effects {
				alone[i], tied[i] = alone[i]+weight*effect, tied[i]+weight*effect
			}
		}
		stages = append(stages, Stage{"ranking 1", Probabilities(alone)})
	}
	return append(stages, Stage{"ranking 2", Probabilities(tied)}), nil
}

func scoreAlone(trees *boost.Model, c *Case) []float64 {
	scores := make([]float64, len(c.Candidates))
	for i, candidate := range c.Candidates {
		scores[i] = trees.Predict(feature.Row(&candidate.Features))
	}
	return scores
}

func (s *Staged) addTies(c *Case, alone []float64, wording Wording) []float64 {
	share := cmp.Or(s.Share, firstShare)
	scores := slices.Clone(alone)
	for i, ties := range tie(c, alone, wording) {
		scores[i] += share * s.Tied.Predict(feature.Row(&ties))
	}
	return scores
}

// Probabilities turns log-odds into probabilities.
func Probabilities(logOdds []float64) []float64 {
	out := make([]float64, len(logOdds))
	for i, score := range logOdds {
		out[i] = linear.Sigmoid(score)
	}
	return out
}

// Fit implements Ranker. Ranking 0 is the mean of three models, each of which leaves out a third of
// the repositories. The later stages learn from the scores that they give to those.
func (s *Staged) Fit(ctx context.Context, examples []Example, seed uint64) (err error) {
	const innerFolds = 3
	var repos []string
	for _, example := range examples {
		repos = append(repos, example.Repo)
	}
	folds := fold.ByGroup(repos, innerFolds, seed)
	scores, wordings := make([][]float64, len(examples)), make([]Wording, len(examples))
	var models []*boost.Model
	for held := range slices.Max(folds) + 1 {
		train, test := fold.Split(folds, held)
		if len(train) == 0 {
			train = test // With one repository there is no other to learn from.
		}
		trees, err := fitAlone(ctx, fold.Pick(examples, train), seed+uint64(held))
		if err != nil {
			return err
		}
		wording, err := fitWording(ctx, fold.Pick(examples, train))
		if err != nil {
			return err
		}
		for _, i := range test {
			scores[i], wordings[i] = scoreAlone(trees, examples[i].Case), wording
		}
		models = append(models, trees)
	}
	s.Alone, s.Share = boost.Mean(models), 0.8
	if s.Wording, err = fitWording(ctx, examples); err != nil {
		return err
	}
	if s.Tied, err = fitTied(ctx, examples, scores, wordings, seed); err != nil {
		return err
	}
	s.Ties, _ = feature.Describe[Ties]()
	for i, example := range examples {
		if example.Judge != nil || example.Unfixed {
			scores[i] = s.addTies(example.Case, scores[i], wordings[i])
		}
	}
	s.fitUnreleased(examples, scores)
	s.Trust, err = fitTrust(ctx, examples, scores)
	return err
}

// IsLikely reports whether a candidate with a final score is taken for a fix.
func (s *Staged) IsLikely(c *feature.Candidate, score float64) bool {
	// No release vouches for an unreleased commit, and any edit of the right file scores well there.
	const lateDays = 60
	unrelated := (c.Tidies || c.CommentShare == 1 || c.Authored < -lateDays) && c.KinNamesAdvisory+c.KinSharesTicket == 0
	return score >= Likely && c.OtherCVE == 0 && (!c.Unreleased || score >= s.Unreleased && !unrelated)
}

// fitUnreleased raises the bar for unreleased commits until few of the histories without a fix get one.
// Those histories mostly err on a recent fix of another flaw.
func (s *Staged) fitUnreleased(examples []Example, scores [][]float64) {
	const wrongShare = 0.04
	s.Unreleased = 0
	var tempting []float64
	unfixed, lost := 0, 0
	for i, example := range examples {
		if !example.Unfixed {
			continue
		}
		best, released := 0.0, false
		for j, score := range Probabilities(scores[i]) {
			if c := example.Candidates[j]; s.IsLikely(c, score) {
				best, released = max(best, score), released || !c.Unreleased
			}
		}
		if unfixed++; released {
			lost++
		} else {
			tempting = append(tempting, best)
		}
	}
	// Whatever the released commits cost, a share is left for the others, or no untagged fix could be found.
	allowed := max(int(wrongShare*float64(unfixed))-lost, int(wrongShare*float64(unfixed)/2))
	if slices.Sort(tempting); allowed > 0 && allowed <= len(tempting) {
		s.Unreleased = tempting[len(tempting)-allowed]
	}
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
		PairWeight: 1, Trees: 250, LearningRate: 0.07, Leaves: 20, MinRows: 60, L2: 10, Bins: 63,
		RowFraction: 0.5, ColumnFraction: 0.25, Monotone: trends, Seed: seed,
	})
}

func fitTied(ctx context.Context, examples []Example, scores [][]float64, wordings []Wording, seed uint64) (*boost.Model, error) {
	data := Table(examples, func(i int) (rows [][]float32) {
		ties := tie(examples[i].Case, scores[i], wordings[i])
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
		PairWeight: 1, Trees: 120, LearningRate: 0.08, Leaves: 12, MinRows: 100, L2: 20, Bins: 63,
		RowFraction: 0.5, ColumnFraction: 0.5, Monotone: trends, Seed: seed,
	})
}
