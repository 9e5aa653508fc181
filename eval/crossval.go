package eval

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"math"
	"slices"

	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/internal/progress"
)

const foldStore = cache.Store("folds")

// A method does the work that all folds share, such as embedding, and returns how to do one fold.
type method func(*study, context.Context) (foldFunc, error)

// A foldFunc trains on a task's training rows and judges its test rows. It runs beside others.
// It returns one judgement, or two if the method both ranks a bug's patches and scores each alone.
type foldFunc func(context.Context, task) ([]judgement, error)

// A task is one fold of one split.
type task struct {
	*split
	// seedAt is the split's place in the study.
	seedAt, held int
	train, test  []int
}

// A judgement is what a fold's model made of the test rows.
type judgement struct {
	// Scores follows the test rows. NaN means that the method abstains.
	Scores []float64
	// Keep, if set, holds the verdicts that users would get, and Flagged those that a flag decided.
	Keep, Flagged []bool
	// Threshold aims at balanced accuracy, and owes nothing to the test rows.
	Threshold float64
	// Balanced, if set, holds verdicts in place of Threshold's, for a model that has several thresholds.
	Balanced []bool
	// Inner, if set, follows the training rows, each scored by a model that did not train on its group.
	Inner []float64
}

// A column is one method's judgement of every row of a study, seed by seed.
type column struct {
	name    string
	scores  [][]float64
	keep    [][]bool // nil if the method has no verdicts of its own
	flagged [][]bool
	folds   [][]judgement // nil if the method was not cross-validated here
	// uncalibrated scores are no probabilities; a coin says yes to half of all rows.
	uncalibrated, coin bool
}

func (c *column) judged(row int) bool {
	return !slices.ContainsFunc(c.scores, func(scores []float64) bool { return math.IsNaN(scores[row]) })
}

// columns cross-validates methods, each once in a study.
func (s *study) columns(ctx context.Context, names ...string) ([]*column, error) {
	var all []*column
	for _, name := range names {
		if s.runs[name] == nil {
			columns, err := s.crossValidate(ctx, name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			s.runs[name] = columns
		}
		all = append(all, s.runs[name]...)
	}
	return all, nil
}

// withControls adds the bag of words and random choice.
func (s *study) withControls(ctx context.Context, columns []*column) ([]*column, error) {
	words, err := s.columns(ctx, wordsName)
	if err != nil {
		return nil, err
	}
	if slices.Contains(columns, words[0]) {
		words = nil
	}
	// Ties count as the mean over their orders, so one score for all rows is random choice, without its noise.
	constant := slices.Repeat([][]float64{slices.Repeat([]float64{0.5}, len(s.rows))}, len(s.splits))
	return slices.Concat(columns, words, []*column{{name: "random", scores: constant, uncalibrated: true, coin: true}}), nil
}

func (s *study) crossValidate(ctx context.Context, name string) ([]*column, error) {
	var tasks []task
	for seedAt, sp := range s.splits {
		for held := range s.Folds {
			train, test := sp.parts(held)
			tasks = append(tasks, task{sp, seedAt, held, train, test})
		}
	}
	results := make([][]judgement, len(tasks))
	var missing []int
	for i, t := range tasks {
		if results[i] = s.recall(name, t); results[i] == nil {
			missing = append(missing, i)
		}
	}
	if len(missing) < len(tasks) {
		progress.Printf(ctx, "%s: %d of %d folds are kept from an earlier run", name, len(tasks)-len(missing), len(tasks))
	}
	if len(missing) > 0 {
		runFold, err := s.methodOf(name)(s, ctx)
		if err != nil {
			return nil, err
		}
		bar := progress.Start(ctx, fmt.Sprintf("Cross-validating %s on %d folds", name, len(missing)), len(missing))
		defer bar.Done()
		quiet := progress.With(ctx, io.Discard)
		err = parallel.For(ctx, len(missing), func(n int) (err error) {
			i := missing[n]
			if results[i], err = runFold(quiet, tasks[i]); err != nil {
				return fmt.Errorf("fold %d: %w", tasks[i].held+1, err)
			}
			s.remember(name, tasks[i], results[i])
			bar.Add(1)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return s.assemble(name, tasks, results), nil
}

func (s *study) assemble(name string, tasks []task, results [][]judgement) []*column {
	columns := make([]*column, len(results[0]))
	for n := range columns {
		c := &column{name: name, uncalibrated: name == batsName, folds: make([][]judgement, len(s.splits))}
		if len(columns) > 1 {
			c.name += []string{" rank", " alone"}[n]
		}
		for range s.splits {
			c.scores = append(c.scores, make([]float64, len(s.rows)))
			if results[0][n].Keep != nil {
				c.keep, c.flagged = append(c.keep, make([]bool, len(s.rows))), append(c.flagged, make([]bool, len(s.rows)))
			}
		}
		for i, t := range tasks {
			j := results[i][n]
			c.folds[t.seedAt] = append(c.folds[t.seedAt], j)
			for at, row := range t.test {
				c.scores[t.seedAt][row] = j.Scores[at]
				if c.keep != nil {
					c.keep[t.seedAt][row], c.flagged[t.seedAt][row] = j.Keep[at], j.Flagged[at]
				}
			}
		}
		columns[n] = c
	}
	return columns
}

// foldKey covers all that a fold's result depends on. A model file may change, so its folds have no key.
func (s *study) foldKey(name string, t task) (key string, ok bool) {
	var setting any
	if name == batsName {
		setting = s.Cutoff
	} else if name == defaultName && !s.onPairs() {
		setting = len(s.Against) > 0 // which decides the rows that have Balanced
	}
	_, builtIn := s.methods()[name]
	return cache.Key(s.Build, s.digest, s.Protocol, name, fmt.Sprintln(setting, s.Folds, t.seed, t.held)), builtIn && s.Build != ""
}

func (s *study) recall(name string, t task) []judgement {
	key, ok := s.foldKey(name, t)
	if !ok {
		return nil
	}
	var judgements []judgement
	if data, found := foldStore.Get(key); !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&judgements) != nil {
		return nil
	}
	return judgements
}

func (s *study) remember(name string, t task, judgements []judgement) {
	var data bytes.Buffer
	if key, ok := s.foldKey(name, t); ok && gob.NewEncoder(&data).Encode(judgements) == nil {
		foldStore.Put(key, data.Bytes())
	}
}
