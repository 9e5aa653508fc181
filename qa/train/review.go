package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/internal/stats"
	"qtr/model/chat"
	"qtr/model/linear"
	"qtr/qa"
	"qtr/qa/observe/review"
)

// fewestReviews of each label are needed to weigh a reviewer.
const fewestReviews = 10

// fitBlend weighs an LLM's reviews against a model, on rows that the model was not trained on.
// Bugs are reviewed in random order, so those within the budget are a fair sample.
func fitBlend(ctx context.Context, model *qa.Model, rows []row, llm *chat.Client, seed uint64) (*qa.Blend, error) {
	// With no weight, a result holds the model's own score beside the review.
	model, err := model.With(qa.Settings{LLM: llm, LLMWeight: new(0.0)})
	if err != nil {
		return nil, err
	}
	bugs := drawGroups(rows, seed)
	progress.Printf(ctx, "Asking the LLM to review the patches of up to %d held-out bugs", len(bugs))
	results := make([][]qa.Ranked, len(bugs))
	err = parallel.Limited(ctx, len(bugs), llm.Parallel(), func(ctx context.Context, b int) (err error) {
		candidates := make([]qa.Candidate, len(bugs[b]))
		for i, r := range bugs[b] {
			candidates[i].Patch = r.patch
		}
		results[b], err = model.Rank(ctx, bugs[b][0].bug.Visible(), candidates)
		return err
	})
	if err != nil {
		return nil, err
	}
	var features []linear.Dense
	var labels []bool
	counts, failure := map[bool]int{}, errors.New("the corpus is too small")
	for b, ranked := range results {
		for _, r := range ranked {
			if r.Review != nil {
				correct := bugs[b][r.Index].correct
				features = append(features, linear.Dense{float32(linear.Logit(r.Score)), float32(qa.ReviewLogOdds(r.Review.Probability))})
				labels, counts[correct] = append(labels, correct), counts[correct]+1
			} else if !r.Flagged() && len(r.Warnings) > 0 {
				failure = errors.New(r.Warnings[0])
			}
		}
	}
	if min(counts[true], counts[false]) < fewestReviews {
		return nil, fmt.Errorf("weighing the LLM needs its review of %d correct and %[1]d incorrect patches: %w", fewestReviews, failure)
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
	progress.Printf(ctx, "From %d reviews, the model's log-odds weigh %.2f and the LLM's %.2f", len(labels), fitted.Weights[0], fitted.Weights[1])
	return &qa.Blend{LLM: name, Own: fitted.Weights[0], Review: fitted.Weights[1], Intercept: fitted.Bias, Thresholds: stats.NewRecallTable(scores, labels)}, err
}

// drawGroups returns, for each bug, as many of its rows as one call takes. Bugs and rows are drawn at random.
func drawGroups(rows []row, seed uint64) [][]row {
	var groups [][]row
	places := map[string]int{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(rows)) {
		at, seen := places[rows[i].bug.ID]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			places[rows[i].bug.ID] = at
		}
		if len(groups[at]) < review.GroupSize {
			groups[at] = append(groups[at], rows[i])
		}
	}
	return groups
}
