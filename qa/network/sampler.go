package network

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"qtr/model/bert"
)

const (
	// questionRows cuts up a bug with hundreds of patches, so that it does not fill whole batches.
	questionRows = 16
	// batchTokens is about twelve reports with their descriptions.
	batchTokens = 2000
)

// A question is some examples that share a report.
type question []Example

// questionsOf groups examples by report, and weighs each by 1/√(rows of its report),
// so that a few bugs with very many patches do not decide everything.
func questionsOf(examples []Example) []question {
	index := map[*bert.Embedding]int{}
	var whole []question
	for _, example := range examples {
		if _, seen := index[example.Report]; !seen {
			index[example.Report] = len(whole)
			whole = append(whole, nil)
		}
		whole[index[example.Report]] = append(whole[index[example.Report]], example)
	}
	var questions []question
	for _, rows := range whole {
		for i := range rows {
			rows[i].weight = float32(1 / math.Sqrt(float64(len(rows))))
		}
		questions = slices.AppendSeq(questions, slices.Chunk(rows, questionRows))
	}
	return questions
}

// drawBatches deals the questions into batches in random order. A project's questions stay
// together, so that most mismatched reports are of the same project and hard to tell apart.
func drawBatches(questions []question, options Options, random *rand.Rand) []batch {
	questions = slices.Clone(questions)
	shuffle(questions, random)
	if options.Objective == Matching {
		slices.SortStableFunc(questions, func(a, b question) int { return cmp.Compare(a[0].Project, b[0].Project) })
	}
	var batches []batch
	for len(questions) > 0 {
		n := 0
		for tokens := 0; n < len(questions) && tokens < batchTokens; n++ {
			tokens += questions[n][0].Report.Len()
			for _, example := range questions[n] {
				tokens += example.Description.Len()
			}
		}
		batches = append(batches, termsOf(questions[:n], options.Objective, random))
		questions = questions[n:]
	}
	shuffle(batches, random)
	return batches
}

func termsOf(questions []question, objective Objective, random *rand.Rand) batch {
	var terms batch
	for _, example := range slices.Concat(questions...) {
		own := pair{example.Report, example.Description}
		if !example.Correct {
			terms = append(terms, term{below: own, weight: example.weight})
			continue
		}
		terms = append(terms, term{above: own, weight: example.weight})
		others := slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return q[0].Group == example.Group })
		shuffle(others, random)
		others = others[:min(len(others), objective.mismatches())]
		for _, other := range others {
			mismatched := pair{other[0].Report, example.Description}
			share := example.weight / float32(len(others))
			terms = append(terms, term{below: mismatched, weight: share * objective.mismatchWeight()})
			if objective == Matching {
				terms = append(terms, term{above: own, below: mismatched, weight: 2 * share})
			}
		}
	}
	return terms
}

func shuffle[T any](items []T, random *rand.Rand) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
