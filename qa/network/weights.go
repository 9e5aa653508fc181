// Package network is the QA network: one BiLSTM reads the BERT token vectors of a report
// and of a description, each description token attends to the report, and the cosine
// between the description and what it attended to goes through a sigmoid.
//
// Training runs the forward and backward pass as one ONNX graph, with the optimiser in Go.
// Scoring runs the exported file.
package network

import (
	"math"
	"math/rand/v2"

	"qtr/model/ort"
)

const (
	directions = 2
	// The gates are in the order of ONNX's LSTM: input, output, forget, cell.
	gates      = 4
	outputGate = 1
	forgetGate = 2
	cellGate   = 3
)

// A size gives the dimensions of a network.
type size struct{ width, hidden int }

// preactivations is the number of gate inputs of one token, over both directions.
func (s size) preactivations() int { return directions * gates * s.hidden }

// Weights is a trained network.
type Weights struct {
	size
	// input is [width+1, directions, gates, hidden]; its last row is the bias.
	input []float32
	// recurrent is [directions, hidden, gates, hidden].
	recurrent []float32
	// head holds the slope and the intercept that turn the cosine into log-odds.
	head []float32
	// Token vectors are standardised as (x - centre) * scale before they meet input.
	centre []float32
	scale  float32
}

// newWeights starts with open input and output gates and a short memory, so that a state
// begins as a projection of its own token and attention finds shared words before any training.
func newWeights(s size, random *rand.Rand) *Weights {
	w := &Weights{
		size:      s,
		input:     make([]float32, (s.width+1)*s.preactivations()),
		recurrent: make([]float32, s.hidden*s.preactivations()),
		head:      []float32{8, -5},
		centre:    make([]float32, s.width),
		scale:     1,
	}
	for i := range w.input {
		gate, isBias := i/s.hidden%gates, i >= s.width*s.preactivations()
		switch {
		case isBias && gate == forgetGate:
			w.input[i] = -1
		case isBias && gate <= outputGate:
			w.input[i] = 1
		case !isBias && gate == cellGate:
			w.input[i] = float32(random.NormFloat64() / math.Sqrt(float64(s.width)))
		}
	}
	return w
}

// parameters returns the trainable values, in the order of the training graph's inputs and gradients.
func (w *Weights) parameters() []ort.Tensor {
	return []ort.Tensor{
		ort.Floats(w.input, w.width+1, w.preactivations()),
		ort.Floats(w.recurrent, directions, w.hidden, gates*w.hidden),
		ort.Floats(w.head, 2),
	}
}

func (w *Weights) clone() *Weights {
	clone := *w
	for _, values := range []*[]float32{&clone.input, &clone.recurrent, &clone.head} {
		*values = append([]float32(nil), *values...)
	}
	return &clone
}

// standardiseOn fits centre and scale, so that one learning rate suits any encoder and layer.
func (w *Weights) standardiseOn(examples []Example) {
	sums := make([]float64, w.width)
	var squares, count float64
	for _, example := range examples {
		for i := range example.Description.Len() {
			for j, value := range example.Description.Row(i) {
				sums[j] += float64(value)
				squares += float64(value * value)
			}
			count++
		}
	}
	variance := squares / count
	for j, sum := range sums {
		w.centre[j] = float32(sum / count)
		variance -= sum * sum / (count * count)
	}
	if variance > 0 {
		w.scale = float32(math.Sqrt(float64(w.width) / variance))
	}
}
