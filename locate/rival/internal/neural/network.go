package neural

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"qtr/model/linear"
)

// Params are a network's weights by name.
type Params map[string][]float64

// A Network computes a column of scores on a tape.
type Network func(*Tape) *Node

// Run returns a network's scores. It does not change the params.
func (p Params) Run(network Network) []float64 {
	return network(&Tape{params: p, used: map[string]*Node{}}).Value.RawMatrix().Data
}

// Complete reports whether the params have every weight of a network, in the right shape.
func (p Params) Complete(network Network) bool {
	t := &Tape{params: p, used: map[string]*Node{}}
	network(t)
	for name, node := range t.used {
		if len(p[name]) != len(node.Value.RawMatrix().Data) {
			return false
		}
	}
	return true
}

// param returns the named weights, or starting values that follow from the name.
func (t *Tape) param(name string, rows, columns int) *Node {
	values := t.params[name]
	if len(values) != rows*columns {
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0))
		values = make([]float64, rows*columns)
		for i := range values {
			values[i] = random.NormFloat64() / math.Sqrt(float64(rows+columns))
		}
	}
	t.used[name] = newNode(mat.NewDense(rows, columns, values))
	return t.used[name]
}

// Layers applies linear layers of the given widths, rectifying between them.
func (t *Tape) Layers(name string, x *Node, widths ...int) *Node {
	for i, width := range widths {
		if i > 0 {
			x = t.Rectify(x)
		}
		layer := fmt.Sprint(name, i)
		x = t.Sum(t.Product(x, t.param(layer, x.Columns(), width)), t.param(layer+" bias", 1, width))
	}
	return x
}

// GraphAttention is one layer of a graph attention network, with its heads side by side.
func (t *Tape) GraphAttention(name string, x *Node, neighbours [][]int, heads, width int) *Node {
	parts := make([]*Node, heads)
	for i := range parts {
		head := fmt.Sprint(name, " head ", i)
		values := t.Product(x, t.param(head, x.Columns(), width))
		own, theirs := t.Product(values, t.param(head+" own", width, 1)), t.Product(values, t.param(head+" theirs", width, 1))
		parts[i] = t.Product(t.attention(own, theirs, neighbours), values)
	}
	return t.Rectify(t.Join(parts...))
}

// A Loss returns its gradient by each score. Labels are 1 or 0, or anything else for a row to pass over.
type Loss func(scores []float64, labels []int8) []float64

// Focal is the cross-entropy, damped by the square of how right a row already is.
func Focal(scores []float64, labels []int8) []float64 {
	gradients := make([]float64, len(scores))
	for i, label := range labels {
		if label == 0 || label == 1 {
			sign := float64(2*label - 1)
			right := max(1e-12, linear.Sigmoid(sign*scores[i]))
			gradients[i] = sign * (1 - right) * (1 - right) * (2*right*math.Log(right) - (1 - right))
		}
	}
	return gradients
}

// RankNet is the cross-entropy of the sigmoid of each positive's score less each negative's.
func RankNet(scores []float64, labels []int8) []float64 {
	gradients := make([]float64, len(scores))
	for i := range labels {
		for j := 0; labels[i] == 1 && j < len(labels); j++ {
			if labels[j] == 0 {
				wrong := linear.Sigmoid(scores[j]-scores[i]) / float64(len(labels))
				gradients[i], gradients[j] = gradients[i]-wrong, gradients[j]+wrong
			}
		}
	}
	return gradients
}

// gradients runs a network forward and back, and returns the weights that it used.
func (p Params) gradients(network Network, labels []int8, loss Loss) map[string]*Node {
	t := &Tape{params: p, used: map[string]*Node{}}
	out := network(t)
	copy(out.gradient.RawMatrix().Data, loss(out.Value.RawMatrix().Data, labels))
	for _, step := range slices.Backward(t.backward) {
		step()
	}
	return t.used
}

// Train fits weights with Adam, one of the batches at a step.
func Train(ctx context.Context, batches int, batch func(i int) (Network, []int8), loss Loss, seed uint64) (Params, error) {
	const steps, rate = 5000, 0.003
	params, means, squares := Params{}, Params{}, Params{}
	random := rand.New(rand.NewPCG(seed, 0))
	total := min(steps, 30*batches)
	for step := 1; step <= total && ctx.Err() == nil; step++ {
		network, labels := batch(random.IntN(batches))
		size := rate * (1 - float64(step-1)/float64(total)) * math.Sqrt(1-math.Pow(0.999, float64(step))) / (1 - math.Pow(0.9, float64(step)))
		for name, node := range params.gradients(network, labels, loss) {
			if values := node.Value.RawMatrix().Data; params[name] == nil {
				params[name], means[name], squares[name] = values, make([]float64, len(values)), make([]float64, len(values))
			}
			values, mean, square := params[name], means[name], squares[name]
			for i, gradient := range node.gradient.RawMatrix().Data {
				mean[i], square[i] = 0.9*mean[i]+0.1*gradient, 0.999*square[i]+0.001*gradient*gradient
				values[i] -= size * mean[i] / (math.Sqrt(square[i]) + 1e-8)
			}
		}
	}
	return params, ctx.Err()
}
