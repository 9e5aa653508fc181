package evidence

import (
	"math"
	"math/rand/v2"
	"slices"

	"qtr/model/linear"
)

// A scorecard is a logistic regression over named terms.
type scorecard struct {
	Bias    float64 `json:"bias"`
	Entries []entry `json:"entries"`
}

// An entry is the weight of one term.
type entry struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	// Usual is the mean value in training. It stands in for a missing one.
	Usual float64 `json:"usual"`
	// column is the term's position in a row.
	column int
}

func (e entry) effect(row []float64) float64 {
	if math.IsNaN(row[e.column]) {
		return 0
	}
	return e.Weight * (row[e.column] - e.Usual)
}

func (s *scorecard) logOdds(row []float64) float64 {
	sum := s.Bias
	for _, e := range s.Entries {
		sum += e.effect(row)
	}
	return sum
}

// calibrate folds Platt's scaling into the weights.
func (s *scorecard) calibrate(platt linear.Platt) {
	s.Bias = platt.LogOdds(s.Bias)
	for i := range s.Entries {
		s.Entries[i].Weight *= platt.Slope
	}
}

// A sample is a labelled row.
type sample struct {
	row     []float64
	correct bool
	weight  float64
	// bug is shared by the samples that are ranked against each other. They lie together.
	bug, group string
}

// Settings of the regression, for terms scaled to a spread of about 1.
const (
	// leanWeight is the weight that a lean of 1 stands for.
	leanWeight = 0.06
	// stiffness holds weights to their leans, as firmly as some two thousand examples would.
	stiffness = 300
	// spreadFloor keeps a rare flag from being scaled up without limit.
	spreadFloor = 0.15
	// Up to pairsPerBug pairs of a correct and an incorrect patch teach the order within a bug.
	// Together they weigh pairWeight, or more if the bug has several patches of each kind.
	pairsPerBug, pairWeight = 12, 4
	rounds, sweeps          = 4, 3
)

// A regression holds the state of a fit. Its rows are the samples, then the pairs.
type regression struct {
	targets, weights []float64
	scores           []float64
	// slopes and curvatures are the derivatives of each row's loss by its score.
	slopes, curvatures []float64
}

// fitScorecard finds the weights by Newton's method, one coordinate at a time, which lets each stop at 0.
func fitScorecard(terms []term, samples []sample, seed uint64) *scorecard {
	pairs := pairsOf(samples, seed)
	n := len(samples) + len(pairs)
	r := regression{scores: make([]float64, n), slopes: make([]float64, n), curvatures: make([]float64, n)}
	for _, s := range samples {
		r.targets, r.weights = append(r.targets, flag(s.correct)), append(r.weights, s.weight)
	}
	for _, p := range pairs {
		r.targets, r.weights = append(r.targets, 1), append(r.weights, p.weight)
	}
	card := &scorecard{Entries: make([]entry, len(terms))}
	columns, scales := make([][]float64, len(terms)), make([]float64, len(terms))
	for t, term := range terms {
		card.Entries[t] = entry{Name: term.name, column: t}
		columns[t], card.Entries[t].Usual, scales[t] = standardise(samples, t, n)
		for _, p := range pairs {
			columns[t] = append(columns[t], columns[t][p.correct]-columns[t][p.incorrect])
		}
	}
	ones := slices.Repeat([]float64{1}, len(samples))
	for range rounds {
		r.approximate()
		for range sweeps {
			r.step(ones, &card.Bias, neutral, 1)
			for t, term := range terms {
				r.step(columns[t], &card.Entries[t].Weight, term.lean, stiffness)
			}
		}
	}
	for t := range terms {
		card.Entries[t].Weight /= scales[t]
	}
	return card
}

// approximate renews the quadratic approximation of the loss.
func (r *regression) approximate() {
	const leastCurvature = 0.01
	for i, score := range r.scores {
		p := linear.Sigmoid(score)
		r.slopes[i], r.curvatures[i] = r.weights[i]*(p-r.targets[i]), r.weights[i]*max(p*(1-p), leastCurvature)
	}
}

// step moves one weight to the least of the approximation, on its lean's side of 0.
func (r *regression) step(column []float64, weight *float64, lean lean, stiffness float64) {
	scores, slopes, curvatures := r.scores[:len(column)], r.slopes[:len(column)], r.curvatures[:len(column)]
	slope, curvature := stiffness*(*weight-leanWeight*float64(lean)), stiffness
	for i, x := range column {
		slope, curvature = slope+slopes[i]*x, curvature+curvatures[i]*x*x
	}
	move := -slope / curvature
	if (*weight+move)*float64(lean) < 0 {
		move = -*weight
	}
	for i, x := range column {
		scores[i], slopes[i] = scores[i]+move*x, slopes[i]+curvatures[i]*move*x
	}
	*weight += move
}

// A pair is two samples of one bug.
type pair struct {
	correct, incorrect int
	weight             float64
}

func pairsOf(samples []sample, seed uint64) []pair {
	random := rand.New(rand.NewPCG(seed, 0))
	var pairs []pair
	var correct, incorrect []int
	for i, s := range samples {
		if s.correct {
			correct = append(correct, i)
		} else {
			incorrect = append(incorrect, i)
		}
		if i+1 < len(samples) && samples[i+1].bug == s.bug {
			continue
		}
		all := len(correct) * len(incorrect)
		for k := range min(all, pairsPerBug) {
			weight := pairWeight * math.Sqrt(float64(min(len(correct), len(incorrect)))) / float64(min(all, pairsPerBug))
			at := k
			if all > pairsPerBug {
				at = random.IntN(all)
			}
			pairs = append(pairs, pair{correct[at%len(correct)], incorrect[at/len(correct)], weight})
		}
		correct, incorrect = correct[:0], incorrect[:0]
	}
	return pairs
}

// standardise centres and scales one term's values. A missing one becomes 0; if all are, the scale is infinite.
func standardise(samples []sample, t, capacity int) (column []float64, mean, scale float64) {
	var n, sum, squares float64
	column = make([]float64, len(samples), capacity)
	for i, s := range samples {
		if column[i] = s.row[t]; !math.IsNaN(column[i]) {
			n, sum, squares = n+1, sum+column[i], squares+column[i]*column[i]
		}
	}
	if scale = math.Inf(1); n > 0 {
		mean = sum / n
		scale = math.Sqrt(max(squares/n-mean*mean, 0)) + spreadFloor
	}
	for i, x := range column {
		if column[i] = (x - mean) / scale; math.IsNaN(x) {
			column[i] = 0
		}
	}
	return column, mean, scale
}
