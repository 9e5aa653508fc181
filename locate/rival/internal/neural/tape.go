// Package neural trains the small networks of the published rankers.
package neural

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"qtr/model/linear"
)

// A Node is a matrix in a computation, with the loss's gradient by it.
type Node struct {
	Value    *mat.Dense
	gradient *mat.Dense
}

// A Tape computes with matrices and remembers how to send gradients back through each step.
type Tape struct {
	params   Params
	used     map[string]*Node
	backward []func()
}

func newNode(value *mat.Dense) *Node {
	rows, columns := value.Dims()
	return &Node{value, mat.NewDense(rows, columns, nil)}
}

// Input makes a node of data, which needs no gradient.
func Input(value *mat.Dense) *Node { return &Node{Value: value} }

// Columns is the width of a node.
func (n *Node) Columns() int { return n.Value.RawMatrix().Cols }

// Product multiplies two matrices.
func (t *Tape) Product(a, b *Node) *Node {
	var value mat.Dense
	value.Mul(a.Value, b.Value)
	out := newNode(&value)
	accumulate := func(into *Node, left, right mat.Matrix) {
		if into.gradient != nil {
			var part mat.Dense
			part.Mul(left, right)
			into.gradient.Add(into.gradient, &part)
		}
	}
	t.backward = append(t.backward, func() {
		accumulate(a, out.gradient, b.Value.T())
		accumulate(b, a.Value.T(), out.gradient)
	})
	return out
}

// elementwise applies f, which returns its value and both derivatives. A side with one row or column is repeated.
func (t *Tape) elementwise(a, b *Node, f func(a, b float64) (value, byA, byB float64)) *Node {
	rawA, rawB := a.Value.RawMatrix(), b.Value.RawMatrix()
	rows, columns := max(rawA.Rows, rawB.Rows), max(rawA.Cols, rawB.Cols)
	out := newNode(mat.NewDense(rows, columns, nil))
	each := func(visit func(at, atA, atB int)) {
		for i := range rows {
			for j := range columns {
				visit(i*columns+j, min(i, rawA.Rows-1)*rawA.Cols+min(j, rawA.Cols-1), min(i, rawB.Rows-1)*rawB.Cols+min(j, rawB.Cols-1))
			}
		}
	}
	values, gradients := out.Value.RawMatrix().Data, out.gradient.RawMatrix().Data
	each(func(at, atA, atB int) { values[at], _, _ = f(rawA.Data[atA], rawB.Data[atB]) })
	t.backward = append(t.backward, func() {
		intoA, intoB := a.gradient.RawMatrix().Data, b.gradient.RawMatrix().Data
		each(func(at, atA, atB int) {
			_, byA, byB := f(rawA.Data[atA], rawB.Data[atB])
			intoA[atA] += byA * gradients[at]
			intoB[atB] += byB * gradients[at]
		})
	})
	return out
}

// Sum adds two nodes.
func (t *Tape) Sum(a, b *Node) *Node {
	return t.elementwise(a, b, func(a, b float64) (_, _, _ float64) { return a + b, 1, 1 })
}

// Rectify is a leaky ReLU.
func (t *Tape) Rectify(a *Node) *Node {
	return t.elementwise(a, a, func(a, _ float64) (_, _, _ float64) {
		if a < 0 {
			return 0.2 * a, 0.2, 0
		}
		return a, 1, 0
	})
}

// Gate blends a and b, by the sigmoid of gate and the rest.
func (t *Tape) Gate(gate, a, b *Node) *Node {
	difference := t.elementwise(a, b, func(a, b float64) (_, _, _ float64) { return a - b, 1, -1 })
	return t.Sum(b, t.elementwise(gate, difference, func(gate, difference float64) (_, _, _ float64) {
		share := linear.Sigmoid(gate)
		return share * difference, share * (1 - share) * difference, share
	}))
}

// Join sets nodes side by side.
func (t *Tape) Join(parts ...*Node) *Node {
	value := parts[0].Value
	for _, part := range parts[1:] {
		wider := new(mat.Dense)
		wider.Augment(value, part.Value)
		value = wider
	}
	out := newNode(value)
	t.backward = append(t.backward, func() {
		start, rows := 0, value.RawMatrix().Rows
		for _, part := range parts {
			part.gradient.Add(part.gradient, out.gradient.Slice(0, rows, start, start+part.Columns()))
			start += part.Columns()
		}
	})
	return out
}

// attention gives each row its softmax, over itself and its neighbours, of the rectified sum of its own score and theirs.
func (t *Tape) attention(own, theirs *Node, neighbours [][]int) *Node {
	size := len(neighbours)
	out := newNode(mat.NewDense(size, size, nil))
	slope := func(i, j int) float64 {
		if own.Value.At(i, 0)+theirs.Value.At(j, 0) < 0 {
			return 0.2
		}
		return 1
	}
	seen := func(i int) []int { return append(slices.Clip(neighbours[i]), i) }
	for i := range size {
		row, total := out.Value.RawRowView(i), 0.0
		for _, j := range seen(i) {
			row[j] = math.Exp(min(30, slope(i, j)*(own.Value.At(i, 0)+theirs.Value.At(j, 0))))
			total += row[j]
		}
		floats.Scale(1/total, row)
	}
	t.backward = append(t.backward, func() {
		for i := range size {
			weights, gradients := out.Value.RawRowView(i), out.gradient.RawRowView(i)
			mean := floats.Dot(weights, gradients)
			for _, j := range seen(i) {
				gradient := weights[j] * (gradients[j] - mean) * slope(i, j)
				own.gradient.RawRowView(i)[0] += gradient
				theirs.gradient.RawRowView(j)[0] += gradient
			}
		}
	})
	return out
}
