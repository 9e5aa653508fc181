package eval

import (
	"context"
	"fmt"

	"qtr/eval/bats"
	"qtr/eval/codevec"
	"qtr/eval/document"
	"qtr/internal/stats"
)

// batsAt is BATS at a cut-off. It trains nothing: its history is every other bug group of the corpus.
func batsAt(cutoff float64) method {
	return func(s *study, ctx context.Context) (foldFunc, error) {
		if s.history == nil {
			encoder, err := s.openEncoder(ctx)
			if err != nil {
				return nil, err
			}
			if s.history, err = bats.New(ctx, s.corpus, codevec.With(encoder), cutoff); err != nil {
				return nil, err
			}
		}
		model := s.history.WithCutoff(cutoff)
		return func(ctx context.Context, t task) ([]judgement, error) {
			judgements, err := judgeBatches(ctx, t, together(model))
			judgements[0].Threshold = bats.DefaultThreshold
			return judgements, err
		}, nil
	}
}

var cutoffs = []float64{0, 0.5, 0.6, 0.7, 0.8, 0.9}

func cutoffName(cutoff float64) string { return fmt.Sprint(batsName, " at ", cutoff) }

// coverage shows what BATS gives up, and gains, as its cut-off rises.
func (l layout) coverage(ctx context.Context) (document.Section, error) {
	table := document.NewTable("bats-cutoffs", "Each cut-off on the rows that it covers", "cut-off", "patches", "bug groups", "coverage",
		"AUC", "balanced accuracy", "MAP", "MRR", "AUC, words", "MAP, random")
	for _, cutoff := range cutoffs {
		columns, err := l.columns(ctx, cutoffName(cutoff))
		if err == nil {
			columns, err = l.withControls(ctx, columns)
		}
		if err != nil {
			return document.Section{}, err
		}
		v, own := l.view(l.judgedByAll(columns)), columns[0]
		table.Add(fmt.Sprint(cutoff), document.Count(len(v.rows)), document.Count(v.groups), document.Number(float64(len(v.rows))/float64(l.counted)),
			v.estimate(pooled(stats.AUC), own), v.estimate(atThreshold(bats.DefaultThreshold, stats.Confusion.BalancedAccuracy), own),
			v.estimate(withinBug(stats.MAP), own), v.estimate(withinBug(stats.MRR), own),
			v.estimate(pooled(stats.AUC), columns[1]), v.estimate(withinBug(stats.MAP), columns[2]))
	}
	return document.Section{Title: "BATS by cut-off", Tables: []*document.Table{table}, Notes: []string{
		"This BATS embeds tests and patches with qtr's encoder, not code2vec and CC2Vec, so a cut-off does not mean what it does in the BATS paper.",
		"It abstains on a row without a diff, without the source of a failing test, or without a past test as similar as the cut-off."}}, nil
}
