package rank

import (
	"context"
	"iter"
	"math"

	"qtr/locate/feature"
	"qtr/locate/terms"
	"qtr/model/linear"
)

// A Wording tells how much a commit reads like a fix, from the words of its subject and its edit, alone and
// paired with the advisory's kinds of weakness. It helps where a project words its fixes so as not to give the flaw away.
type Wording map[terms.Term]float32

// words yields a candidate's keys with their values.
func words(c *Case, candidate *feature.Candidate) iter.Seq2[terms.Term, float32] {
	// The words of a longer edit say little of it.
	const maxEdit = 200
	return func(yield func(terms.Term, float32) bool) {
		for part, set := range [...][]terms.Term{terms.Of(c.Index.Subject(candidate.Commit)), candidate.Digest.Edit()} {
			if len(set) > maxEdit {
				continue
			}
			value := float32(2 / math.Sqrt(float64(len(set)+3)))
			for kind := range c.Weaknesses.Kinds() {
				for _, term := range set {
					if !yield(term*64+terms.Term(2*kind+part), value) {
						return
					}
				}
			}
		}
	}
}

// scores gives each candidate's log-odds, less a constant.
func (w Wording) scores(c *Case) []float32 {
	scores := make([]float32, len(c.Candidates))
	for i := 0; i < len(scores) && len(w) > 0; i++ {
		for key, value := range words(c, c.Candidates[i]) {
			scores[i] += w[key] * value
		}
	}
	return scores
}

// fitWording learns from each advisory once, and only the words that several repositories use.
func fitWording(ctx context.Context, examples []Example) (Wording, error) {
	const head, leastRepos, leastWeight = 40, 4, 0.02
	type row struct {
		Example
		place int
	}
	var rows []row
	seen, users := map[string]bool{}, map[terms.Term]map[string]bool{}
	for _, e := range examples {
		if e.Unfixed || seen[e.Repo+e.Advisory.Description] {
			continue
		}
		seen[e.Repo+e.Advisory.Description] = true
		for place, label := range e.Labels {
			if label == Fix || label == Other && place < head {
				rows = append(rows, row{e, place})
			}
		}
	}
	columns := map[terms.Term]int32{}
	for _, r := range rows {
		for key := range words(r.Case, r.Candidates[r.place]) {
			if users[key] == nil {
				users[key] = map[string]bool{}
			}
			if _, known := columns[key]; !known {
				if users[key][r.Repo] = true; len(users[key]) == leastRepos {
					columns[key] = int32(len(columns))
				}
			}
		}
	}
	if len(columns) == 0 {
		return nil, nil
	}
	table, labels := make([]linear.Sparse, len(rows)), make([]bool, len(rows))
	for i, r := range rows {
		labels[i] = r.Labels[r.place] == Fix
		for key, value := range words(r.Case, r.Candidates[r.place]) {
			if column, known := columns[key]; known {
				table[i] = append(table[i], linear.Entry{Feature: column, Value: value})
			}
		}
	}
	model, err := linear.Train(ctx, table, labels, linear.Options{L2: 8, Iterations: 40})
	if err != nil {
		return nil, err
	}
	wording := Wording{}
	for key, column := range columns {
		if weight := model.Weights[column]; math.Abs(weight) >= leastWeight {
			wording[key] = float32(math.Round(weight*100) / 100)
		}
	}
	return wording, nil
}
