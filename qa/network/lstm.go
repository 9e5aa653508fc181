package network

import (
	"slices"
	"strconv"

	"qtr/model/onnx"
)

// closed is the gate input at a padding token. It shuts every gate, which zeroes the state
// and its gradient: padding is masked, and one padding token separates texts in a lane.
const closed = -1e4

// An lstm is the BiLSTM in the training graph. Both directions advance in one loop
// over tensors of shape [directions, lanes, hidden].
type lstm struct {
	size
	tokens, recurrent, layout, rest onnx.Value
	// states has one row for each step, direction and lane.
	states onnx.Value
	// saved holds, for each step, what the backward loop multiplies by.
	saved []onnx.Value
	// previous is the state that each step started from.
	previous onnx.Value
}

// addLSTM adds the forward pass. Each row of tokens is a vector, then 1 for the bias, then 1 if it is
// padding. layout is [steps, directions, lanes] and holds row*directions + direction.
func addLSTM(g *onnx.Graph, s size, tokens, input, recurrent, layout onnx.Value) *lstm {
	l := &lstm{size: s, tokens: tokens, recurrent: recurrent, layout: layout}
	hidden := int64(s.hidden)
	shut := g.Floats(slices.Repeat([]float32{closed}, s.preactivations()), 1, int64(s.preactivations()))
	projected := g.Reshape(g.MatMul(tokens, g.Concat(0, input, shut)), -1, gates*hidden)
	stepShape := g.Node("Shape", 1, []onnx.Value{layout}, onnx.Int("start", 1))[0]
	l.rest = g.Zeros(g.Concat(0, stepShape, g.Ints(hidden)))
	outputs := g.Scan(l.forwardStep(), onnx.Forward, []onnx.Value{l.rest, l.rest}, []onnx.Value{g.Op("Gather", projected, layout)})
	l.states, l.previous, l.saved = g.Reshape(outputs[0], -1, hidden), outputs[1], outputs[2:]
	return l
}

func (l *lstm) forwardStep() *onnx.Graph {
	g, hidden := onnx.NewGraph("forward"), int64(l.hidden)
	lastState, lastCell := l.stepInput(g, "last_state", 1), l.stepInput(g, "last_cell", 1)
	projected := l.stepInput(g, "projected", gates)

	parts := g.Split(g.Add(projected, g.MatMul(lastState, l.recurrent)), 2, hidden, hidden, hidden, hidden)
	in, out, forget := g.Op("Sigmoid", parts[0]), g.Op("Sigmoid", parts[1]), g.Op("Sigmoid", parts[2])
	candidate := g.Op("Tanh", parts[3])
	written, kept := g.Mul(in, candidate), g.Mul(forget, lastCell)
	cell := g.Add(written, kept)
	squashed := g.Op("Tanh", cell)
	state := g.Mul(out, squashed)

	// The slope of the cell (of the state, for the output gate) in each gate's input.
	lessOwn := func(product, gate onnx.Value) onnx.Value { return g.Sub(product, g.Mul(product, gate)) }
	slopes := g.Concat(2, lessOwn(written, in), lessOwn(state, out), lessOwn(kept, forget), g.Sub(in, g.Mul(written, candidate)))

	g.Output("next_state", state)
	g.Output("next_cell", cell)
	g.Output("state", state)
	g.Output("previous", lastState)
	g.Output("gate_slopes", slopes)
	g.Output("cell_slope", g.Sub(out, g.Mul(state, squashed)))
	g.Output("forget", forget)
	return g
}

// backward adds back-propagation through time. dStates has the shape of states.
func (l *lstm) backward(g *onnx.Graph, dStates onnx.Value) (dInput, dRecurrent onnx.Value) {
	gateWidth := int64(gates * l.hidden)
	dSteps := g.Op("Reshape", dStates, g.Op("Shape", l.previous))
	body := l.backwardStep(g.Transpose(l.recurrent, 0, 2, 1))
	dGates := g.Scan(body, onnx.Backward, []onnx.Value{l.rest, l.rest}, append([]onnx.Value{dSteps}, l.saved...))[0]

	byDirection := func(x onnx.Value, width int64) onnx.Value {
		return g.Reshape(g.Transpose(x, 1, 0, 2, 3), directions, -1, width)
	}
	dRecurrent = g.MatMul(g.Transpose(byDirection(l.previous, int64(l.hidden)), 0, 2, 1), byDirection(dGates, gateWidth))

	// places is the inverse of layout: where each token is read in each direction.
	places := g.Input("places", onnx.Int64, "tokens", strconv.Itoa(directions))
	dProjected := g.Reshape(g.Op("Gather", g.Reshape(dGates, -1, gateWidth), places), -1, int64(l.preactivations()))
	dAll := g.MatMul(g.Transpose(l.tokens, 1, 0), dProjected)
	return g.Split(dAll, 0, int64(l.width+1), 1)[0], dRecurrent
}

func (l *lstm) backwardStep(transposed onnx.Value) *onnx.Graph {
	g := onnx.NewGraph("backward")
	dLaterState, dLaterCell := l.stepInput(g, "d_later_state", 1), l.stepInput(g, "d_later_cell", 1)
	dOutput, slopes := l.stepInput(g, "d_output", 1), l.stepInput(g, "slopes", gates)
	cellSlope, forget := l.stepInput(g, "slope", 1), l.stepInput(g, "forgotten", 1)

	dState := g.Add(dOutput, dLaterState)
	dCell := g.Add(g.Mul(dState, cellSlope), dLaterCell)
	dGates := g.Mul(g.Concat(2, dCell, dState, dCell, dCell), slopes)

	g.Output("d_state", g.MatMul(dGates, transposed))
	g.Output("d_cell", g.Mul(dCell, forget))
	g.Output("d_gates", dGates)
	return g
}

func (l *lstm) stepInput(g *onnx.Graph, name string, blocks int) onnx.Value {
	return g.Input(name, onnx.Float, strconv.Itoa(directions), "lanes", strconv.Itoa(blocks*l.hidden))
}
