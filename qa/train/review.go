package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"qtr/internal/progress"
	"qtr/internal/stats"
	"qtr/model/chat"
	"qtr/model/linear"
	"qtr/qa"
	"qtr/qa/judge"
)

// fewestOpinions of each label are needed to weigh a judge.
const fewestOpinions = 10

// fitBlend weighs an LLM judge against a model, on rows that the model was not trained on.
// They are asked in random order, so those within the budget are a fair sample.
func fitBlend(ctx context.Context, model *qa.Model, rows []row, llm *chat.Client, seed uint64) (*qa.Blend, error) {
	rows = slices.Clone(rows)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	cases := make([]judge.Case, len(rows))
	for i, r := range rows {
		cases[i] = judge.Case{Bug: r.bug.Visible(), Patch: r.patch}
	}
	progress.Printf(ctx, "Asking the LLM judge about up to %d held-out patches", len(rows))
	opinions, err := judge.AskAll(ctx, llm, cases)
	if err != nil {
		return nil, err
	}
	var features []linear.Dense
	var labels []bool
	counts, failure := map[bool]int{}, errors.New("the corpus is too small")
	for i, opinion := range opinions {
		if opinion.Err != nil {
			failure = opinion.Err
			continue
		}
		own, err := model.Score(ctx, cases[i].Bug, qa.Candidate{Patch: cases[i].Patch})
		if err != nil {
			return nil, err
		}
		features = append(features, linear.Dense{float32(linear.Logit(own.Score)), float32(qa.JudgeLogOdds(opinion.Probability))})
		labels = append(labels, rows[i].correct)
		counts[rows[i].correct]++
	}
	if min(counts[true], counts[false]) < fewestOpinions {
		return nil, fmt.Errorf("weighing the judge needs its opinion of %d correct and %[1]d incorrect patches: %w", fewestOpinions, failure)
	}
	fitted, err := linear.Train(ctx, features, labels, linear.Options{L2: 1})
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(features))
	for i, row := range features {
		scores[i] = fitted.Probability(row)
	}
	name, err := llm.Model(ctx)
	progress.Printf(ctx, "From %d opinions, the model's log-odds weigh %.2f and the judge's %.2f", len(labels), fitted.Weights[0], fitted.Weights[1])
	return &qa.Blend{LLM: name, Own: fitted.Weights[0], Judge: fitted.Weights[1], Intercept: fitted.Bias, Thresholds: stats.NewRecallTable(scores, labels)}, err
}
