package boost

import (
	"cmp"
	"math"
	"slices"
)

// Loss is what boosting minimises.
type Loss int

// The ranking losses compare rows of one group only. A group counts by the mean weight of its rows, whatever its size.
const (
	// Logistic makes Predict the log-odds of the label.
	Logistic Loss = iota
	// Squared makes Predict the label itself.
	Squared
	// Pairwise wants each row above those with a lower label (RankNet), which suits within-group AUC.
	Pairwise
	// LambdaRank weights those pairs by their effect on NDCG, which suits the top of a long list.
	LambdaRank
	// Softmax is the cross-entropy between a group's labels and the softmax of its scores, which suits top-1.
	Softmax
)

func (l Loss) ranks() bool { return l >= Pairwise }

// A slope is the first and second derivative of the loss in one row's score.
type slope struct{ gradient, hessian float64 }

type objective struct {
	Data
	options Options
	groups  []group
}

// A group has at least two different labels. Its rows are in falling order of label.
type group struct {
	rows   []int
	weight float64
}

func newObjective(data Data, options Options) *objective {
	o := &objective{Data: data, options: options}
	place := map[int]int{}
	for row, id := range data.Groups {
		if _, known := place[id]; !known {
			place[id] = len(o.groups)
			o.groups = append(o.groups, group{})
		}
		g := &o.groups[place[id]]
		g.rows, g.weight = append(g.rows, row), g.weight+data.Weights[row]
	}
	for i := range o.groups {
		g := &o.groups[i]
		g.weight /= float64(len(g.rows))
		slices.SortStableFunc(g.rows, func(a, b int) int { return cmp.Compare(data.Labels[b], data.Labels[a]) })
	}
	o.groups = slices.DeleteFunc(o.groups, func(g group) bool {
		return data.Labels[g.rows[0]] == data.Labels[g.rows[len(g.rows)-1]]
	})
	return o
}

// start is the best constant score.
func (o *objective) start() float64 {
	if o.options.Loss.ranks() || o.Offsets != nil {
		return 0
	}
	var sum, weight float64
	for i, label := range o.Labels {
		sum, weight = sum+label*o.Weights[i], weight+o.Weights[i]
	}
	if o.options.Loss == Squared {
		return sum / weight
	}
	rate := min(max(sum/weight, 1e-6), 1-1e-6)
	return math.Log(rate / (1 - rate))
}

func (o *objective) slopes(scores []float64, out []slope) {
	clear(out)
	switch o.options.Loss {
	case Logistic:
		for i, score := range scores {
			p := sigmoid(score)
			out[i] = slope{o.Weights[i] * (p - o.Labels[i]), o.Weights[i] * p * (1 - p)}
		}
		if o.options.PairWeight > 0 {
			for _, g := range o.groups {
				o.addPairs(g.rows, g.weight*o.options.PairWeight, scores, nil, out)
			}
		}
	case Squared:
		for i, score := range scores {
			out[i] = slope{o.Weights[i] * (score - o.Labels[i]), o.Weights[i]}
		}
	case Pairwise:
		for _, g := range o.groups {
			o.addPairs(g.rows, g.weight, scores, nil, out)
		}
	case LambdaRank:
		for _, g := range o.groups {
			o.addPairs(g.rows, g.weight, scores, discounts(g.rows, scores), out)
		}
	case Softmax:
		for _, g := range o.groups {
			o.addSoftmax(g, scores, out)
		}
	}
}

// addPairs adds the logistic loss of each pair of rows with different labels. The pairs share weight:
// equally, or, given the discount of each row's rank, by how much swapping the two would change NDCG.
func (o *objective) addPairs(rows []int, weight float64, scores, discount []float64, out []slope) {
	sums, total, lower := make([]slope, len(rows)), 0.0, 0
	for i, better := range rows {
		for lower < len(rows) && o.Labels[rows[lower]] >= o.Labels[better] {
			lower++
		}
		for j := lower; j < len(rows); j++ {
			importance := 1.0
			if discount != nil {
				importance = (o.Labels[better] - o.Labels[rows[j]]) * math.Abs(discount[i]-discount[j])
			}
			wrong := sigmoid(scores[rows[j]] - scores[better])
			pull, curve := importance*wrong, importance*wrong*(1-wrong)
			sums[i] = slope{sums[i].gradient - pull, sums[i].hessian + curve}
			sums[j] = slope{sums[j].gradient + pull, sums[j].hessian + curve}
			if discount != nil {
				importance = 2 * pull
			}
			total += importance
		}
	}
	if total == 0 {
		return
	}
	if discount != nil {
		// A badly ranked group pulls harder, but only by the logarithm of its error.
		weight *= math.Log2(1 + total)
	}
	for i, row := range rows {
		out[row].gradient += sums[i].gradient * weight / total
		out[row].hessian += sums[i].hessian * weight / total
	}
}

// discounts gives each row 1/log2(1+rank) under the present scores. Ties count against the better label.
func discounts(rows []int, scores []float64) []float64 {
	type entry struct {
		score float64
		at    int
	}
	order := make([]entry, len(rows))
	for i, row := range rows {
		order[i] = entry{scores[row], i}
	}
	slices.SortFunc(order, func(a, b entry) int {
		if a.score == b.score {
			return b.at - a.at
		}
		return cmp.Compare(b.score, a.score)
	})
	discount := make([]float64, len(rows))
	for rank, e := range order {
		discount[e.at] = 1 / math.Log2(float64(rank+2))
	}
	return discount
}

func (o *objective) addSoftmax(g group, scores []float64, out []slope) {
	top, worst := math.Inf(-1), o.Labels[g.rows[len(g.rows)-1]]
	for _, row := range g.rows {
		top = max(top, scores[row])
	}
	var total, gain float64
	for _, row := range g.rows {
		out[row].gradient = math.Exp(scores[row] - top)
		total, gain = total+out[row].gradient, gain+o.Labels[row]-worst
	}
	for _, row := range g.rows {
		p, wanted := out[row].gradient/total, (o.Labels[row]-worst)/gain
		// The floor keeps Newton's step finite for a wanted row that the model has written off.
		out[row] = slope{g.weight * (p - wanted), g.weight * max(p*(1-p), 0.05*math.Abs(p-wanted))}
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
