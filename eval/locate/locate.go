// Package locate cross-validates the rankers of package qtr/locate, with whole repositories held out.
package locate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/locate"
	"qtr/locate/rank"
)

// The protocols.
const (
	// Whole ranks all commits on branches and tags, as a user does.
	Whole = "whole"
	// Sampled ranks the fixes among LLM-SPL's negatives. No model is trained on that draw.
	Sampled = "sampled"
)

// An Outcome is where one stage of a model put an advisory's fixes.
type Outcome struct {
	ID       string      `json:"id"`
	Repo     string      `json:"repo"`
	Fold     int         `json:"fold"`
	Protocol string      `json:"protocol"`
	View     locate.View `json:"view"`
	Cut      locate.Cut  `json:"cut,omitempty"`
	Model    string      `json:"model"`
	// Ranks are measured in whole histories.
	Ranks Ranks `json:"ranks,omitempty"`
	// Answer is measured for the last stage of qtr's own ranker, under Whole.
	Answer *Answer `json:"answer,omitempty"`
	// Judged marks the advisories that the LLM was asked about.
	Judged bool `json:"judged,omitempty"`
}

const (
	sieveName = "sieve"
	withLLM   = " with LLM"
)

// Run trains each method on all folds but one, and ranks that one's advisories under each protocol.
func Run(ctx context.Context, d *locate.Dataset, methods, protocols []string) ([]Outcome, error) {
	if d.Folds < 2 {
		return nil, errors.New("folds are whole repositories, so the advisories must come from two or more")
	}
	whole, err := d.Examples(ctx, func(task *locate.Task) *rank.Scope {
		return locate.Everything(task.Cut == locate.Uncut || slices.Contains(methods, locate.Default))
	})
	if err != nil {
		return nil, err
	}
	e := &evaluation{d, protocols, map[string][]rank.Example{Whole: whole}, make([][]Outcome, len(d.Tasks))}
	for _, protocol := range protocols {
		if protocol == Sampled {
			if e.examples[Sampled], err = d.Examples(ctx, sampledScopes(d)); err != nil {
				return nil, err
			}
		}
		for i, example := range e.examples[protocol] {
			if d.Tasks[i].Cut != locate.Uncut {
				continue
			}
			order := make([]float64, len(example.Candidates))
			for place := range order {
				order[place] = -float64(place)
			}
			e.record(i, protocol, sieveName, order)
		}
	}
	for _, method := range methods {
		bar := progress.Start(ctx, "cross-validating "+method, d.Folds)
		for held := 0; held < d.Folds && err == nil; held++ {
			err = e.runFold(ctx, method, held)
			bar.Add(1)
		}
		if bar.Done(); err != nil {
			return nil, err
		}
	}
	return slices.Concat(e.outcomes...), nil
}

type evaluation struct {
	*locate.Dataset
	protocols []string
	// examples and outcomes go by task.
	examples map[string][]rank.Example
	outcomes [][]Outcome
}

func (e *evaluation) runFold(ctx context.Context, method string, held int) error {
	var train []rank.Example
	var test []int
	for i, task := range e.Tasks {
		if task.Fold != held && task.Teaches(method) {
			train = append(train, e.examples[Whole][i])
		} else if task.Fold == held && (task.Cut == locate.Uncut || method == locate.Default) && (method != locate.LLMSPL || task.Judge != nil) {
			test = append(test, i)
		}
	}
	ranker, err := locate.NewRanker(method)
	if err != nil || len(test) == 0 {
		return err
	}
	if err := locate.Fit(ctx, ranker, train, e.Seed); err != nil {
		return err
	}
	return parallel.For(ctx, len(test), func(n int) error {
		for _, protocol := range e.protocols {
			if method != locate.LLMSPL {
				if err := e.rank(ctx, ranker, test[n], protocol, method, nil); err != nil {
					return err
				}
			}
			if judge := e.Tasks[test[n]].Judge; judge != nil && (method == locate.LLMSPL || method == locate.Default) {
				if err := e.rank(ctx, ranker, test[n], protocol, method+withLLM, judge); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (e *evaluation) rank(ctx context.Context, ranker rank.Ranker, task int, protocol, name string, judge *rank.Judge) error {
	c := e.examples[protocol][task].Case
	if c == nil {
		return nil
	}
	stages, err := ranker.Rank(ctx, c, judge)
	if err != nil {
		return err
	}
	var last *Outcome
	for i, stage := range stages {
		if e.Tasks[task].Cut == locate.Uncut || i == len(stages)-1 {
			last = e.record(task, protocol, strings.TrimSuffix(name+", "+stage.Name, ", "), stage.Scores)
		}
	}
	if _, answers := ranker.(*rank.Staged); answers && protocol == Whole {
		result, err := locate.Answer(ctx, c, ranker, stages, nil, 1)
		if err != nil {
			return err
		}
		last.Answer = answerOf(result, e.Tasks[task])
	}
	return nil
}

func (e *evaluation) record(i int, protocol, model string, scores []float64) *Outcome {
	task := e.Tasks[i]
	outcome := Outcome{ID: task.ID, Repo: task.Repo, Fold: task.Fold, Protocol: protocol, View: task.View, Cut: task.Cut, Model: model, Judged: task.Judge != nil}
	if task.Cut == locate.Uncut {
		outcome.Ranks = ranksOf(scores, e.examples[protocol][i].Labels, task.Fixes)
	}
	e.outcomes[i] = append(e.outcomes[i], outcome)
	return &e.outcomes[i][len(e.outcomes[i])-1]
}
