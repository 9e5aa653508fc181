package eval

import (
	"context"

	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/internal/fold"
	"qtr/model/bert"
	"qtr/qa/network"
	"qtr/qa/reader"
)

// paperThreshold is the one behind the paper's recalls.
const paperThreshold = 0.4

// texts holds the embeddings of a study.
type texts struct {
	reports map[*corpus.Bug]*bert.Embedding
	// descriptions has one for each row.
	descriptions []*bert.Embedding
}

func (s *study) embedTexts(ctx context.Context) (*texts, error) {
	if s.texts != nil {
		return s.texts, nil
	}
	encoder, err := s.openEncoder(ctx)
	if err != nil {
		return nil, err
	}
	t := &texts{reports: map[*corpus.Bug]*bert.Embedding{}}
	var bugs []*corpus.Bug
	var visible []*report.Report
	for _, r := range s.rows {
		if _, seen := t.reports[r.bug]; !seen {
			t.reports[r.bug], bugs, visible = nil, append(bugs, r.bug), append(visible, s.shown(r.bug))
		}
	}
	reports, err := reader.EmbedReports(ctx, encoder, visible)
	if err != nil {
		return nil, err
	}
	for i, bug := range bugs {
		t.reports[bug] = reports[i]
	}
	descriptions, err := s.readDescriptions(ctx)
	if err != nil {
		return nil, err
	}
	if t.descriptions, err = reader.EmbedDescriptions(ctx, encoder, descriptions); err != nil {
		return nil, err
	}
	s.texts = t
	return t, nil
}

// shown is what a model of texts sees of a bug. The paper's pairs come without failing tests.
func (s *study) shown(bug *corpus.Bug) *report.Report {
	visible := bug.Visible()
	if s.onPairs() {
		visible.FailingTests = nil
	}
	return visible
}

// networkOnPairs is the paper's method: a QA network trained on the labels of each fold.
func (s *study) networkOnPairs(ctx context.Context) (foldFunc, error) {
	embedded, err := s.embedTexts(ctx)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, t task) ([]judgement, error) {
		examples := make([]network.Example, len(t.train))
		for n, i := range t.train {
			r := t.rows[i]
			examples[n] = network.Example{Report: embedded.reports[r.bug], Description: embedded.descriptions[i],
				Correct: r.correct, Group: r.bug.Group, Project: r.bug.Project}
		}
		weights, err := network.Train(ctx, examples, network.Options{Seed: t.seed})
		if err != nil {
			return nil, err
		}
		trained, err := network.Load(ctx, weights.Export())
		if err != nil {
			return nil, err
		}
		defer trained.Close()
		reports := gather(t.rows, t.test, func(r row) *bert.Embedding { return embedded.reports[r.bug] })
		scores, err := trained.Relevances(ctx, reports, fold.Pick(embedded.descriptions, t.test))
		return []judgement{{Scores: scores, Threshold: paperThreshold}}, err
	}, nil
}
