package rank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"qtr/internal/parallel"
	"qtr/model/chat"
	"qtr/model/linear"
)

// The defaults of a Judge.
const (
	DefaultVerdicts = 10
	DefaultPairs    = 4
	DefaultTokens   = 1200
)

const (
	role        = "You find the commits that fix a reported flaw. " + chat.DataRule
	askVerdict  = "Does this commit fix the flaw that the advisory describes, wholly or in part? Answer Yes or No."
	askTogether = "Do these two commits address one and the same problem? Answer Yes or No."
)

// A Judge puts LLM-SPL's two questions to a language model. It is safe for concurrent use.
type Judge struct {
	Client *chat.Client
	// Verdicts is how many of the best commits are judged against the advisory, and Pairs how many against each other.
	// Tokens is the length of a commit in a prompt. With 0, the ranker chooses.
	Verdicts, Pairs, Tokens int
	// Strict makes a question without an answer an error, where it would otherwise count for neither side.
	Strict bool
}

// Fixes returns, for each of the candidates, the probability that it fixes the advisory, or NaN.
func (j *Judge) Fixes(ctx context.Context, c *Case, candidates []int) ([]float64, error) {
	listings, err := c.listings(ctx, candidates, cmp.Or(j.Tokens, DefaultTokens))
	if err != nil {
		return nil, err
	}
	// The advisory comes first, so that a server reuses its work on it.
	advisory := chat.Quote("advisory", chat.Clip(c.Advisory.ID+"\n"+c.Prose, 600))
	for i := range listings {
		listings[i] = advisory + listings[i] + askVerdict
	}
	return j.ask(ctx, c, listings)
}

// Together returns, for each two of the candidates, the probability that they address one problem, or NaN.
func (j *Judge) Together(ctx context.Context, c *Case, candidates []int) ([][]float64, error) {
	listings, err := c.listings(ctx, candidates, cmp.Or(j.Tokens, DefaultTokens)*3/4)
	if err != nil {
		return nil, err
	}
	var questions []string
	for a := range listings {
		for b := a + 1; b < len(listings); b++ {
			questions = append(questions, listings[a]+listings[b]+askTogether)
		}
	}
	answers, err := j.ask(ctx, c, questions)
	if err != nil {
		return nil, err
	}
	together := make([][]float64, len(listings))
	for a := range together {
		together[a] = slices.Repeat([]float64{math.NaN()}, len(listings))
	}
	for a := range together {
		for b := a + 1; b < len(together); b++ {
			together[a][b], together[b][a], answers = answers[0], answers[0], answers[1:]
		}
	}
	return together, nil
}

func (j *Judge) ask(ctx context.Context, c *Case, questions []string) ([]float64, error) {
	answers, failures := make([]float64, len(questions)), make([]error, len(questions))
	err := parallel.Limited(ctx, len(questions), j.Client.Parallel(), func(ctx context.Context, i int) error {
		answers[i], failures[i] = j.Client.YesNo(ctx, chat.Prompt{System: role, User: questions[i]})
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for i, err := range failures {
		if err != nil && j.Strict {
			return nil, err
		} else if err != nil {
			answers[i], c.Unanswered = math.NaN(), append(c.Unanswered, err)
		}
	}
	return answers, nil
}

// changes returns the n best candidates that are no copy of a better one, and for each candidate its position among those, or -1.
func (c *Case) changes(scores []float64, n int) (heads, positions []int) {
	positions = make([]int, len(scores))
	for _, i := range Order(scores) {
		positions[i] = slices.IndexFunc(heads, func(head int) bool { return c.Candidates[i].Bond(c.Index, c.Candidates[head]).Copy() })
		if positions[i] < 0 && len(heads) < n {
			positions[i], heads = len(heads), append(heads, i)
		}
	}
	return heads, positions
}

// verdicts is F1: the log-odds of each of the best changes, less their mean, since models lean to one answer.
func (j *Judge) verdicts(ctx context.Context, c *Case, scores []float64) ([]float64, error) {
	heads, positions := c.changes(scores, cmp.Or(j.Verdicts, DefaultVerdicts))
	answers, err := j.Fixes(ctx, c, heads)
	if err != nil {
		return nil, err
	}
	var sum, count float64
	for i, answer := range answers {
		if answers[i] = min(4, max(-4, linear.Logit(answer))); !math.IsNaN(answer) {
			sum, count = sum+answers[i], count+1
		}
	}
	verdicts := make([]float64, len(scores))
	for i, position := range positions {
		if position >= 0 && !math.IsNaN(answers[position]) {
			verdicts[i] = answers[position] - sum/count
		}
	}
	return verdicts, nil
}

// support is F2: how likely the best other change is that each of the best is said to go with.
func (j *Judge) support(ctx context.Context, c *Case, scores []float64) ([]float64, error) {
	heads, positions := c.changes(scores, cmp.Or(j.Pairs, DefaultPairs))
	together, err := j.Together(ctx, c, heads)
	if err != nil {
		return nil, err
	}
	support := make([]float64, len(scores))
	for i, position := range positions {
		if position < 0 {
			continue
		}
		for other, answer := range together[position] {
			if answer > 0.5 {
				support[i] = max(support[i], (2*answer-1)*linear.Sigmoid(scores[heads[other]]))
			}
		}
	}
	return support, nil
}
