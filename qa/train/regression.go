package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/scorecard"
)

// A Sample is a labelled list of signals.
type Sample struct {
	Signals []observe.Signal
	Correct bool
	// Weight is 0 for a sample that counts only towards the thresholds.
	Weight float64
	// Dropped is true if a flag drops the patch. It then counts as lost at every threshold.
	Dropped bool
	// Stratum names a kind of patch for which a threshold must keep its recall, not only on average.
	Stratum string
	// Bug is shared by the samples that are ranked against each other, which must lie together.
	// Group is shared by bugs that no fold may part.
	Bug, Group string
}

// A tableRow is a sample with a value for each term; NaN where it lacks the signal.
type tableRow struct {
	Sample
	values []float64
}

// tabulate lays the samples out by term, and scales their weights to a mean of 1.
func tabulate(terms []observe.Term, samples []Sample) []tableRow {
	columns := make(map[string]int, len(terms))
	for t, term := range terms {
		columns[term.Name] = t
	}
	total := 0.0
	for _, s := range samples {
		total += s.Weight
	}
	rows := make([]tableRow, len(samples))
	for i, s := range samples {
		s.Weight *= float64(len(samples)) / total
		rows[i] = tableRow{s, slices.Repeat([]float64{math.NaN()}, len(terms))}
		for _, signal := range s.Signals {
			if t, known := columns[signal.Name]; known {
				rows[i].values[t] = signal.Value
			}
		}
	}
	return rows
}

// Settings of the regression, for terms scaled to a spread of about 1.
const (
	// priorWeight is the weight that a prior of 1 stands for.
	priorWeight = 0.06
	// fatalWeight is the least harm that a fatal sign does, before scaling. Studies have labelled
	// some patches with "if (false)" correct, but no maintainer would take one.
	fatalWeight = -2.5
	// stiffness holds weights to their priors, as firmly as some two thousand examples would.
	stiffness = 300
	// spreadFloor keeps a rare signal from being scaled up without limit.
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

// regress finds the weights by Newton's method, one coordinate at a time, which lets each stop at 0.
func regress(terms []observe.Term, samples []tableRow, seed uint64) scorecard.Card {
	pairs := pairsOf(samples, seed)
	n := len(samples) + len(pairs)
	r := regression{scores: make([]float64, n), slopes: make([]float64, n), curvatures: make([]float64, n)}
	for _, s := range samples {
		r.targets, r.weights = append(r.targets, observe.OneIf(s.Correct)), append(r.weights, s.Weight)
	}
	for _, p := range pairs {
		r.targets, r.weights = append(r.targets, 1), append(r.weights, p.weight)
	}
	card := scorecard.Card{Entries: make([]scorecard.Entry, len(terms))}
	columns, scales := make([][]float64, len(terms)), make([]float64, len(terms))
	for t, term := range terms {
		card.Entries[t] = scorecard.Entry{Name: term.Name}
		columns[t], card.Entries[t].Usual, scales[t] = standardise(samples, t, n)
		for _, p := range pairs {
			columns[t] = append(columns[t], columns[t][p.correct]-columns[t][p.incorrect])
		}
	}
	ones := slices.Repeat([]float64{1}, len(samples))
	for range rounds {
		r.approximate()
		for range sweeps {
			r.step(ones, &card.Bias, observe.Neutral, 1, 1)
			for t, term := range terms {
				r.step(columns[t], &card.Entries[t].Weight, term.Prior, stiffness, scales[t])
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

// step moves one weight to the least of the approximation, on its prior's side of 0.
func (r *regression) step(column []float64, weight *float64, prior observe.Prior, stiffness, scale float64) {
	scores, slopes, curvatures := r.scores[:len(column)], r.slopes[:len(column)], r.curvatures[:len(column)]
	slope, curvature := stiffness*(*weight-priorWeight*float64(prior)), stiffness
	for i, x := range column {
		slope, curvature = slope+slopes[i]*x, curvature+curvatures[i]*x*x
	}
	move := -slope / curvature
	if (*weight+move)*float64(prior) < 0 {
		move = -*weight
	}
	if prior == observe.Fatal && !math.IsInf(scale, 0) {
		move = min(move, fatalWeight*scale-*weight)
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

func pairsOf(samples []tableRow, seed uint64) []pair {
	random := rand.New(rand.NewPCG(seed, 0))
	var pairs []pair
	var correct, incorrect []int
	for i, s := range samples {
		if s.Correct {
			correct = append(correct, i)
		} else {
			incorrect = append(incorrect, i)
		}
		if i+1 < len(samples) && samples[i+1].Bug == s.Bug {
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
func standardise(samples []tableRow, t, capacity int) (column []float64, mean, scale float64) {
	var n, sum, squares float64
	column = make([]float64, len(samples), capacity)
	for i, s := range samples {
		if column[i] = s.values[t]; !math.IsNaN(column[i]) {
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
