package network

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"qtr/model/bert"
)

var small = size{width: 6, hidden: 4}

func randomText(random *rand.Rand, tokens, width int) *bert.Embedding {
	text := &bert.Embedding{Tokens: bert.Tokens{IDs: make([]int64, tokens)}}
	for range tokens * width {
		text.Vectors = append(text.Vectors, float32(random.NormFloat64()))
	}
	return text
}

// fixture has weights with no zero among them, and texts of unequal lengths that share lanes and pairs.
func fixture(t *testing.T) (*trainer, batch) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	weights := newWeights(small, random)
	for _, values := range [][]float32{weights.input, weights.recurrent, weights.centre} {
		for i := range values {
			values[i] += float32(0.4 * random.NormFloat64())
		}
	}
	weights.scale, weights.head = 0.8, []float32{3, -1}
	trainer, err := newTrainer(t.Context(), weights)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.close)
	text := func(tokens int) *bert.Embedding { return randomText(random, tokens, small.width) }
	long, short, fix := text(9), text(4), text(3)
	return trainer, batch{
		{above: pair{long, fix}, weight: 1},
		{below: pair{long, text(2)}, weight: 0.5},
		{above: pair{long, fix}, below: pair{short, fix}, weight: 2},
		{above: pair{short, text(5)}, weight: 1},
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	trainer, terms := fixture(t)
	parameters := trainer.weights.parameters()
	inputs := slices.Concat(parameters, terms.inputs(trainer.weights, 0, nil))
	exact, err := trainer.gradients.Run(inputs...)
	if err != nil {
		t.Fatal(err)
	}
	const step = 0.004
	for n, parameter := range parameters {
		for i, value := range parameter.Floats {
			lossAt := func(offset float32) float64 {
				parameter.Floats[i] = value + offset
				defer func() { parameter.Floats[i] = value }()
				outputs, err := trainer.gradients.Run(inputs...)
				if err != nil {
					t.Fatal(err)
				}
				return float64(outputs[0].Floats[0])
			}
			got, want := float64(exact[1+n].Floats[i]), (lossAt(step)-lossAt(-step))/(2*step)
			if math.Abs(got-want) > 5e-4+0.005*math.Abs(want) {
				t.Errorf("parameter %d[%d]: gradient %g, finite difference %g", n, i, got, want)
			}
		}
	}
}

// The export sees no padding and uses ONNX's own LSTM, so this also shows that training masks its padding.
func TestExportScoresAsTrainingDoes(t *testing.T) {
	trainer, terms := fixture(t)
	network := load(t, trainer.weights)
	logit := func(p pair) float64 {
		if p.report == nil {
			return 0
		}
		relevance, err := network.Relevances(t.Context(), []*bert.Embedding{p.report}, []*bert.Embedding{p.description})
		if err != nil {
			t.Fatal(err)
		}
		return math.Log(relevance[0] / (1 - relevance[0]))
	}
	var loss, weight float64
	for _, term := range terms {
		loss += float64(term.weight) * math.Log1p(math.Exp(logit(term.below)-logit(term.above)))
		weight += float64(term.weight)
	}
	got, err := trainer.meanLoss(t.Context(), []batch{terms})
	if err != nil || math.Abs(got-loss/weight) > 1e-5 {
		t.Errorf("loss in training = %v, %v; from the export %v", got, err, loss/weight)
	}
}

func load(t *testing.T, weights *Weights) *Network {
	t.Helper()
	network, err := Load(t.Context(), weights.Export())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	return network
}

// labelledByMarker makes examples whose label shows only in the first value of the description's vectors.
func labelledByMarker(random *rand.Rand, bugs int) []Example {
	var examples []Example
	for bug := range bugs {
		report := randomText(random, 12, small.width)
		for _, marker := range []float32{2, -2} {
			description := randomText(random, 4, small.width)
			for token := range description.Len() {
				description.Row(token)[0] = marker
			}
			examples = append(examples, Example{Report: report, Description: description, Correct: marker > 0, Group: fmt.Sprint(bug)})
		}
	}
	return examples
}

func TestTrainingLearnsAndRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	training, unseen := labelledByMarker(random, 4000), labelledByMarker(random, 100)
	train := func(seed uint64) *Weights {
		weights, err := Train(t.Context(), training, Options{Seed: seed, Hidden: 8})
		if err != nil {
			t.Fatal(err)
		}
		return weights
	}
	weights := train(1)
	if !slices.Equal(weights.input, train(1).input) || slices.Equal(weights.input, train(2).input) {
		t.Error("the weights should depend on the seed and on nothing else")
	}
	var reports, descriptions []*bert.Embedding
	for _, example := range unseen {
		reports, descriptions = append(reports, example.Report), append(descriptions, example.Description)
	}
	relevances, err := load(t, weights).Relevances(t.Context(), reports, descriptions)
	if err != nil {
		t.Fatal(err)
	}
	right := 0
	for both := range slices.Chunk(relevances, 2) {
		if both[0] > both[1] {
			right++
		}
	}
	if right < 95 {
		t.Errorf("the correct description won for %d of 100 unseen bugs", right)
	}
}

func TestTrainingRefusesOneBug(t *testing.T) {
	if _, err := Train(t.Context(), labelledByMarker(rand.New(rand.NewPCG(5, 6)), 1), Options{}); err == nil {
		t.Error("trained with no bug to hold out")
	}
}
