package boost

import (
	"cmp"
	"slices"

	"qtr/internal/stats"
	"qtr/model/linear"
)

// Loss is what boosting minimises.
type Loss int

// The losses.
const (
	// Logistic makes Predict the log-odds of the label.
	Logistic Loss = iota
	// Squared makes Predict the label itself.
	Squared
	// Pairwise wants each row above those of its group with a lower label (RankNet). Groups count alike, whatever their size.
	Pairwise
)

// A slope is the first and second derivative of the loss in one row's score.
type slope struct{ gradient, hessian float64 }

type objective struct {
	Data
	options Options
	// groups holds the rows of each group that has two different labels, in falling order of label.
	groups [][]int
}

func newObjective(data Data, options Options) *objective {
	o := &objective{Data: data, options: options}
	place := map[int]int{}
	for row, id := range data.Groups {
		if _, known := place[id]; !known {
			place[id], o.groups = len(o.groups), append(o.groups, nil)
		}
		o.groups[place[id]] = append(o.groups[place[id]], row)
	}
	for _, rows := range o.groups {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(data.Labels[b], data.Labels[a]) })
	}
	o.groups = slices.DeleteFunc(o.groups, func(rows []int) bool { return data.Labels[rows[0]] == data.Labels[rows[len(rows)-1]] })
	return o
}

// start is the best constant score.
func (o *objective) start() float64 {
	if o.options.Loss == Pairwise || o.Offsets != nil {
		return 0
	}
	mean := stats.Mean(o.Labels).Value()
	if o.options.Loss == Squared {
		return mean
	}
	return linear.Logit(min(max(mean, 1e-6), 1-1e-6))
}

func (o *objective) slopes(scores []float64, out []slope) {
	pairWeight := o.options.PairWeight
	switch o.options.Loss {
	case Logistic:
		for i, score := range scores {
			p := linear.Sigmoid(score)
			out[i] = slope{p - o.Labels[i], p * (1 - p)}
		}
	case Squared:
		for i, score := range scores {
			out[i] = slope{score - o.Labels[i], 1}
		}
	case Pairwise:
		clear(out)
		pairWeight = 1
	}
	for i := 0; i < len(o.groups) && pairWeight > 0; i++ {
		o.addPairs(o.groups[i], pairWeight, scores, out)
	}
}

// addPairs adds the logistic loss of each pair of rows with different labels. The pairs share the weight equally.
func (o *objective) addPairs(rows []int, weight float64, scores []float64, out []slope) {
	sums, pairs, lower := make([]slope, len(rows)), 0.0, 0
	for i, better := range rows {
		for lower < len(rows) && o.Labels[rows[lower]] >= o.Labels[better] {
			lower++
		}
		for j := lower; j < len(rows); j++ {
			wrong := linear.Sigmoid(scores[rows[j]] - scores[better])
			curve := wrong * (1 - wrong)
			sums[i] = slope{sums[i].gradient - wrong, sums[i].hessian + curve}
			sums[j] = slope{sums[j].gradient + wrong, sums[j].hessian + curve}
			pairs++
		}
	}
	for i, row := range rows {
		out[row].gradient += sums[i].gradient * weight / pairs
		out[row].hessian += sums[i].hessian * weight / pairs
	}
}
