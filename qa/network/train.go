package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/model/bert"
	"qtr/model/ort"
)

// An Example is a labelled description of a patch. Equal texts should share one embedding.
type Example struct {
	Report, Description *bert.Embedding
	Correct             bool
	// Group is shared by bugs with the same report. Such reports are never each other's mismatch.
	Group   string
	Project string
	weight  float32
}

// An Objective is what a network learns to tell apart.
type Objective int

const (
	// Correctness is the paper's objective: correct patches from incorrect ones,
	// with one mismatched report for each correct patch.
	Correctness Objective = iota
	// Matching sets a fix's own report above several others of the same project.
	Matching
)

func (o Objective) epochs() int {
	if o == Matching {
		return 15
	}
	return 6
}

func (o Objective) mismatches() int {
	if o == Matching {
		return 4
	}
	return 1
}

func (o Objective) mismatchWeight() float32 {
	if o == Matching {
		return 1
	}
	return 0.2
}

// Options are the settings of training. Only Seed is usually set.
type Options struct {
	Seed      uint64
	Objective Objective
	// Epochs is the most passes over the examples; 0 means 6, or 15 for Matching, which has few.
	Epochs int
	// Hidden is the number of LSTM units in each direction; 0 means 32.
	Hidden int
}

const (
	learningRate = 0.003
	dropout      = 0.2
	// The head's two numbers have much further to travel than any weight.
	headRate = 0.05
	// patience is how many epochs may pass without a better held-out loss.
	patience = 1
	// heldOutShare is one in how many bug groups decides when to stop.
	heldOutShare = 10
	// batchesPerStep run at once and add their gradients. It is fixed so that any core count trains the same weights.
	batchesPerStep = 2
)

// Train fits a network and returns the weights of the epoch that did best on held-out bug groups.
// The same examples and options give the same weights.
func Train(ctx context.Context, examples []Example, options Options) (*Weights, error) {
	random := rand.New(rand.NewPCG(options.Seed, 0))
	training, heldOut := holdOut(examples, random)
	if len(training) == 0 || !slices.ContainsFunc(examples, func(e Example) bool { return e.Correct }) {
		return nil, errors.New("too few bugs have a report and a correct patch to train the QA network; add more to the corpus")
	}
	weights := newWeights(size{examples[0].Report.Width(), cmp.Or(options.Hidden, 32)}, random)
	weights.standardiseOn(training)
	t, err := newTrainer(ctx, weights)
	if err != nil {
		return nil, err
	}
	defer t.close()

	questions, checks := questionsOf(training), drawBatches(questionsOf(heldOut), options, random)
	var best *Weights
	bestLoss, bestEpoch := math.Inf(1), 0
	for epoch := 1; epoch <= cmp.Or(options.Epochs, options.Objective.epochs()) && epoch <= bestEpoch+patience+1; epoch++ {
		label := fmt.Sprintf("Training the QA network, epoch %d", epoch)
		if err := t.epoch(ctx, label, drawBatches(questions, options, random), random); err != nil {
			return nil, err
		}
		loss, err := t.meanLoss(ctx, checks)
		if err != nil {
			return nil, err
		}
		progress.Printf(ctx, "  held-out loss %.4f", loss)
		if loss < bestLoss {
			best, bestLoss, bestEpoch = t.average.clone(), loss, epoch
		}
	}
	if best == nil {
		return nil, errors.New("training the QA network gave no finite loss; check that the encoder is a BERT")
	}
	best.head[1] += priorShift(questions, options.Objective)
	return best, nil
}

// priorShift moves log-odds from the balance of labels that the weighted loss saw to the examples' own.
func priorShift(questions []question, objective Objective) float32 {
	var correct, incorrect, correctWeight, incorrectWeight float64
	for _, example := range slices.Concat(questions...) {
		if weight := float64(example.weight); example.Correct {
			correct, correctWeight = correct+1, correctWeight+weight
		} else {
			incorrect, incorrectWeight = incorrect+1, incorrectWeight+weight
		}
	}
	if correct == 0 || incorrect == 0 {
		return 0
	}
	incorrectWeight += correctWeight * float64(objective.mismatchWeight())
	return float32(math.Log(correct/incorrect) - math.Log(correctWeight/incorrectWeight))
}

func holdOut(examples []Example, random *rand.Rand) (training, heldOut []Example) {
	var groups []string
	for _, example := range examples {
		groups = append(groups, example.Group)
	}
	slices.Sort(groups)
	groups = slices.Compact(groups)
	shuffle(groups, random)
	groups = groups[:(len(groups)+heldOutShare-1)/heldOutShare]
	slices.Sort(groups)
	for _, example := range examples {
		if _, held := slices.BinarySearch(groups, example.Group); held {
			heldOut = append(heldOut, example)
		} else {
			training = append(training, example)
		}
	}
	return training, heldOut
}

type trainer struct {
	// average follows weights a little behind. It is steadier, so it is what gets checked and kept.
	weights, average *Weights
	optimisers       []*adam
	// gradients runs the whole training graph, and loss only its forward half.
	gradients, loss *ort.Session
}

func newTrainer(ctx context.Context, weights *Weights) (*trainer, error) {
	graph := trainingGraph(weights.size)
	gradients, err := openSession(ctx, graph)
	if err != nil {
		return nil, err
	}
	loss, err := openSession(ctx, graph.Extract(nil, []string{"loss"}))
	if err != nil {
		gradients.Close()
		return nil, err
	}
	parameters := weights.parameters()
	optimisers := []*adam{newAdam(parameters[0], learningRate), newAdam(parameters[1], learningRate), newAdam(parameters[2], headRate)}
	return &trainer{weights, weights.clone(), optimisers, gradients, loss}, nil
}

func (t *trainer) close() {
	t.gradients.Close()
	t.loss.Close()
}

func (t *trainer) epoch(ctx context.Context, label string, batches []batch, random *rand.Rand) error {
	bar := progress.Start(ctx, label, len(batches))
	defer bar.Done()
	for step := range slices.Chunk(batches, batchesPerStep) {
		seed, parameters := random.Uint64(), t.weights.parameters()
		outputs := make([][]ort.Tensor, len(step))
		err := parallel.For(ctx, len(step), func(i int) (err error) {
			inputs := step[i].inputs(t.weights, dropout, rand.New(rand.NewPCG(seed, uint64(i))))
			outputs[i], err = t.gradients.Run(slices.Concat(parameters, inputs)...)
			return err
		})
		if err != nil {
			return err
		}
		for n, optimiser := range t.optimisers {
			gradient := outputs[0][1+n].Floats
			for _, other := range outputs[1:] {
				for i, slope := range other[1+n].Floats {
					gradient[i] += slope
				}
			}
			optimiser.step(parameters[n].Floats, gradient)
			optimiser.follow(t.average.parameters()[n].Floats, parameters[n].Floats)
		}
		bar.Add(len(step))
	}
	return nil
}

func (t *trainer) meanLoss(ctx context.Context, batches []batch) (float64, error) {
	losses := make([]float32, len(batches))
	err := parallel.For(ctx, len(batches), func(i int) error {
		inputs := slices.Concat(t.average.parameters(), batches[i].inputs(t.average, 0, nil))
		// Only the backward pass reads the last input.
		outputs, err := t.loss.Run(inputs[:len(inputs)-1]...)
		if err == nil {
			losses[i] = outputs[0].Floats[0]
		}
		return err
	})
	var loss, weight float64
	for i, terms := range batches {
		loss += float64(losses[i])
		for _, term := range terms {
			weight += float64(term.weight)
		}
	}
	return loss / weight, err
}
