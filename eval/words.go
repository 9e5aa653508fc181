package eval

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/internal/fold"
	"qtr/internal/stats"
	"qtr/model/linear"
)

const innerFolds = 4

// words is the control: logistic regression on the words and word pairs of the description. It never sees the report.
func (s *study) words(ctx context.Context) (foldFunc, error) {
	descriptions, err := s.readDescriptions(ctx)
	if err != nil {
		return nil, err
	}
	bags := newBags(len(descriptions), func(i int) []string {
		return withPairs(tokens(strings.ToLower(descriptions[i])))
	})
	return func(ctx context.Context, t task) ([]judgement, error) {
		j, err := nested(ctx, t, bags.classifier(t.rows, 1))
		return []judgement{j}, err
	}, nil
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_]+|\S`) })

// tokens splits text into words and marks of punctuation.
func tokens(text string) []string { return tokenPattern().FindAllString(text, -1) }

// withPairs adds each two neighbouring tokens as a term.
func withPairs(tokens []string) []string {
	for i := range len(tokens) - 1 {
		tokens = append(tokens, tokens[i]+" "+tokens[i+1])
	}
	return tokens
}

// A classifier trains on some rows of a split and returns the probabilities of others.
type classifier func(ctx context.Context, train, test []int) ([]float64, error)

// nested judges a task's test rows, and cross-validates within its training rows to fit the threshold.
func nested(ctx context.Context, t task, classify classifier) (judgement, error) {
	j := judgement{Inner: make([]float64, len(t.train))}
	folds := fold.ByGroup(gather(t.rows, t.train, groupOf), innerFolds, t.seed)
	for held := range innerFolds {
		train, test := fold.Split(folds, held)
		if len(train) == 0 || len(test) == 0 {
			continue
		}
		scores, err := classify(ctx, fold.Pick(t.train, train), fold.Pick(t.train, test))
		if err != nil {
			return j, err
		}
		for n, at := range test {
			j.Inner[at] = scores[n]
		}
	}
	j.Threshold = stats.BestThreshold(j.Inner, gather(t.rows, t.train, labelOf), stats.Confusion.BalancedAccuracy)
	var err error
	j.Scores, err = classify(ctx, t.train, t.test)
	return j, err
}

// bags holds each row's terms, as 1+log(count).
type bags struct {
	rows  []linear.Sparse
	terms int
}

func newBags(rows int, termsOf func(row int) []string) bags {
	b, numbers := bags{rows: make([]linear.Sparse, rows)}, map[string]int32{}
	for i := range b.rows {
		terms := termsOf(i)
		slices.Sort(terms)
		count := 0.0
		for at, term := range terms {
			if count++; at+1 < len(terms) && terms[at+1] == term {
				continue
			}
			if _, known := numbers[term]; !known {
				numbers[term] = int32(len(numbers))
			}
			b.rows[i], count = append(b.rows[i], linear.Entry{Feature: numbers[term], Value: float32(1 + math.Log(count))}), 0
		}
	}
	b.terms = len(numbers)
	return b
}

// classifier is logistic regression on TF-IDF. Its vocabulary is the terms of at least two training rows.
func (b bags) classifier(rows []row, l2 float64) classifier {
	return func(ctx context.Context, train, test []int) ([]float64, error) {
		counts := make([]int, b.terms)
		for _, i := range train {
			for _, e := range b.rows[i] {
				counts[e.Feature]++
			}
		}
		vocabulary, known := make([]linear.Entry, b.terms), int32(0)
		for term, count := range counts {
			if count >= 2 {
				vocabulary[term] = linear.Entry{Feature: known, Value: float32(1 + math.Log(float64(1+len(train))/float64(1+count)))}
				known++
			}
		}
		vectors := make([]linear.Sparse, len(train))
		for n, i := range train {
			vectors[n] = weigh(b.rows[i], vocabulary)
		}
		model, err := linear.Train(ctx, vectors, gather(rows, train, labelOf), linear.Options{L2: l2})
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(test))
		for n, i := range test {
			scores[n] = model.Probability(weigh(b.rows[i], vocabulary))
		}
		return scores, nil
	}
}

// weigh scales a bag by the rarity of its terms, and then to unit length.
func weigh(bag linear.Sparse, vocabulary []linear.Entry) linear.Sparse {
	vector, squares := make(linear.Sparse, 0, len(bag)), 0.0
	for _, e := range bag {
		if term := vocabulary[e.Feature]; term.Value > 0 {
			term.Value *= e.Value
			vector, squares = append(vector, term), squares+float64(term.Value*term.Value)
		}
	}
	for i := range vector {
		vector[i].Value /= float32(math.Sqrt(squares))
	}
	return vector
}
