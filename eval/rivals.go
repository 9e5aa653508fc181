package eval

import (
	"context"
	"math"
	"slices"

	"qtr/eval/codevec"
	"qtr/internal/fold"
	"qtr/model/bert"
	"qtr/model/boost"
	"qtr/model/linear"
)

// A learner makes a classifier over features, which has an entry for each row.
type learner func(t task, features [][]float32) classifier

// tian is the classifier of Tian et al. (ASE 2020), which reads nothing of the bug. Its features are the difference,
// product, cosine and distance of the vectors of the removed and the added code. It abstains on rows without a diff.
func tian(learn learner) method {
	return func(s *study, ctx context.Context) (foldFunc, error) {
		features, err := s.codeFeatures(ctx)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, t task) ([]judgement, error) { return judgeBy(ctx, t, features, learn) }, nil
	}
}

func (s *study) codeFeatures(ctx context.Context) ([][]float32, error) {
	changes, err := s.readChanges(ctx)
	if err != nil {
		return nil, err
	}
	encoder, err := s.openEncoder(ctx)
	if err != nil {
		return nil, err
	}
	var sides []string
	for _, c := range changes {
		if c != nil {
			sides = append(sides, c.Removed(), c.Added())
		}
	}
	vectors, err := codevec.With(encoder)(ctx, sides)
	if err != nil {
		return nil, err
	}
	features := make([][]float32, len(changes))
	for i, c := range changes {
		if c == nil {
			continue
		}
		removed, added := vectors[0], vectors[1]
		vectors = vectors[2:]
		features[i] = []float32{float32(bert.Cosine(removed, added)), float32(codevec.Distance(removed, added))}
		for j := range added {
			features[i] = append(features[i], added[j]-removed[j], added[j]*removed[j])
		}
	}
	return features, nil
}

// pairForest is a random forest on the mean vectors of the report and the description.
func (s *study) pairForest(ctx context.Context) (foldFunc, error) {
	embedded, err := s.embedTexts(ctx)
	if err != nil {
		return nil, err
	}
	features := make([][]float32, len(s.rows))
	for i, r := range s.rows {
		if r.role != mismatched { // whose report depends on the seed
			features[i] = slices.Concat(embedded.reports[r.bug].Mean(), embedded.descriptions[i].Mean())
		}
	}
	return func(ctx context.Context, t task) ([]judgement, error) { return judgeBy(ctx, t, features, randomForest) }, nil
}

// judgeBy trains and tests on the rows that have features. Its threshold is the share of correct
// training rows, which gives a calibrated score its best balanced accuracy.
func judgeBy(ctx context.Context, t task, features [][]float32, learn learner) ([]judgement, error) {
	featureless := func(i int) bool { return features[i] == nil }
	train, test := slices.DeleteFunc(slices.Clone(t.train), featureless), slices.DeleteFunc(slices.Clone(t.test), featureless)
	labels := gather(t.rows, train, labelOf)
	j := judgement{Scores: slices.Repeat([]float64{math.NaN()}, len(t.test))}
	if !bothLabels(labels) {
		return []judgement{j}, nil
	}
	scores, err := learn(t, features)(ctx, train, test)
	if err != nil {
		return nil, err
	}
	for n, i := range t.test {
		if !featureless(i) {
			j.Scores[n], scores = scores[0], scores[1:]
		}
	}
	j.Threshold = baseRate(labels)
	return []judgement{j}, nil
}

func randomForest(t task, features [][]float32) classifier {
	return trees(t.rows, features, boost.Options{Forest: true, Bins: 32, Seed: t.seed})
}

// trees is a classifier of boosted or averaged trees.
func trees(rows []row, features [][]float32, options boost.Options) classifier {
	return func(ctx context.Context, train, test []int) ([]float64, error) {
		data := boost.Data{Rows: fold.Pick(features, train), Labels: make([]float64, len(train))}
		for n, i := range train {
			if rows[i].correct {
				data.Labels[n] = 1
			}
		}
		model, err := boost.Train(ctx, data, options)
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(test))
		for n, i := range test {
			scores[n] = model.Probability(features[i])
		}
		return scores, nil
	}
}

// logisticRegression has scikit-learn's defaults, on features standardised over the training rows.
func logisticRegression(t task, features [][]float32) classifier {
	return func(ctx context.Context, train, test []int) ([]float64, error) {
		vectors := standardised(fold.Pick(features, slices.Concat(train, test)), len(train))
		model, err := linear.Train(ctx, vectors[:len(train)], gather(t.rows, train, labelOf), linear.Options{L2: 1, Iterations: 100})
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(test))
		for n, vector := range vectors[len(train):] {
			scores[n] = model.Probability(vector)
		}
		return scores, nil
	}
}

// standardised scales each feature to mean 0 and deviation 1 over the first n vectors.
func standardised(vectors [][]float32, n int) []linear.Dense {
	means, variances := make([]float64, len(vectors[0])), make([]float64, len(vectors[0]))
	for _, vector := range vectors[:n] {
		for j, x := range vector {
			means[j] += float64(x) / float64(n)
			variances[j] += float64(x) * float64(x) / float64(n)
		}
	}
	scaled := make([]linear.Dense, len(vectors))
	for i, vector := range vectors {
		scaled[i] = make(linear.Dense, len(vector))
		for j, x := range vector {
			if variance := variances[j] - means[j]*means[j]; variance > 1e-12 {
				scaled[i][j] = float32((float64(x) - means[j]) / math.Sqrt(variance))
			}
		}
	}
	return scaled
}
