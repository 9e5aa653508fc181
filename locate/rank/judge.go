package rank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"qtr/internal/parallel"
	"qtr/model/chat"
)

// The defaults of a Judge.
const (
	DefaultVerdicts = 16
	DefaultTokens   = 1200
)

const (
	role        = "You find the commits that fix a reported flaw. " + chat.DataRule
	askVerdict  = "Does this commit fix the flaw that the advisory describes, wholly or in part?"
	askTogether = "Do these two commits address one and the same problem?"
)

// A Judge asks a language model about commits: side by side, or with LLM-SPL's two questions. It is safe for concurrent use.
type Judge struct {
	Client *chat.Client
	// Verdicts is how many of the best commits are judged against the advisory, and Pairs how many LLM-SPL judges against each other.
	// Tokens is the length of a commit in a prompt. With 0, the ranker chooses.
	Verdicts, Pairs, Tokens int
	// Weight, if set, replaces the weight that the default ranker gives the LLM's log-odds.
	Weight *float64
	// Strict makes a question without an answer an error, where it would otherwise count for neither side.
	Strict bool
}

// Fixes returns, for each of the candidates, the probability that it fixes the advisory, or NaN.
func (j *Judge) Fixes(ctx context.Context, c *Case, candidates []int) ([]float64, error) {
	listings, err := c.quoteCommits(ctx, candidates, cmp.Or(j.Tokens, DefaultTokens))
	if err != nil {
		return nil, err
	}
	// The advisory comes first, so that a server reuses its work on it.
	advisory := c.quoteAdvisory(600)
	for i := range listings {
		listings[i] = advisory + listings[i] + askVerdict
	}
	return j.ask(ctx, c, listings)
}

// Together returns, for each two of the candidates, the probability that they address one problem, or NaN.
func (j *Judge) Together(ctx context.Context, c *Case, candidates []int) ([][]float64, error) {
	listings, err := c.quoteCommits(ctx, candidates, cmp.Or(j.Tokens, DefaultTokens)*3/4)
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
		answers[i], failures[i] = j.Client.Probability(ctx, chat.Prompt{System: role, User: questions[i]})
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for i, err := range failures {
		if err != nil {
			if err := j.fail(ctx, c, err); err != nil {
				return nil, err
			}
			answers[i] = math.NaN()
		}
	}
	return answers, nil
}

// fail notes a question without an answer. It returns an error only where that has to stop the work.
func (j *Judge) fail(ctx context.Context, c *Case, err error) error {
	if j.Strict || ctx.Err() != nil {
		return err
	}
	c.Unanswered = append(c.Unanswered, err)
	return nil
}
