package rank

import (
	"context"

	"qtr/model/linear"
)

// Trust turns an LLM's answers into log-odds.
type Trust struct {
	// Verdict scales the log-odds of "this commit fixes the advisory", and Pair the support of the commits that it is said to go with.
	Verdict float64 `json:"verdict"`
	Pair    float64 `json:"pair"`
	// Examples counts the advisories that the two were fitted on. With none they are cautious guesses.
	Examples int `json:"examples"`
}

// fitTrust weighs the LLM's answers on the examples that have a judge, and changes their scores as Rank would.
func (s *Staged) fitTrust(ctx context.Context, examples []Example, scores [][]float64) (err error) {
	s.Trust = Trust{Verdict: 0.4, Pair: 1}
	var judged []int
	for i, example := range examples {
		if example.Judge != nil {
			judged = append(judged, i)
		}
	}
	s.Trust.Examples = len(judged)
	weigh := func(weight *float64, ask func(*Judge, context.Context, *Case, []float64) ([]float64, error)) error {
		var rows []linear.Dense
		var labels []bool
		answers := map[int][]float64{}
		for _, i := range judged {
			if answers[i], err = ask(examples[i].Judge, ctx, examples[i].Case, scores[i]); err != nil {
				return err
			}
			for j, label := range examples[i].Labels {
				if label != Ignored {
					rows, labels = append(rows, linear.Dense{float32(scores[i][j]), float32(answers[i][j])}), append(labels, label == Fix)
				}
			}
		}
		model, err := linear.Train(ctx, rows, labels, linear.Options{L2: 1})
		if err != nil {
			return err
		}
		if model.Weights[0] > 0 {
			*weight = max(0, model.Weights[1]/model.Weights[0])
		}
		for _, i := range judged {
			addScaled(scores[i], answers[i], *weight)
		}
		return nil
	}
	if len(judged) == 0 {
		return nil
	}
	if err := weigh(&s.Trust.Verdict, (*Judge).verdicts); err != nil {
		return err
	}
	for _, i := range judged {
		s.addTies(examples[i].Case, scores[i])
	}
	return weigh(&s.Trust.Pair, (*Judge).support)
}
