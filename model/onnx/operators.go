package onnx

import "qtr/model/onnx/pb"

// Int makes an integer attribute.
func Int(name string, value int64) *pb.Attribute {
	return &pb.Attribute{Name: &name, Type: pb.Attribute_INT.Enum(), I: &value}
}

// String makes a string attribute.
func String(name, value string) *pb.Attribute {
	return &pb.Attribute{Name: &name, Type: pb.Attribute_STRING.Enum(), S: []byte(value)}
}

func ints(name string, values []int64) *pb.Attribute {
	return &pb.Attribute{Name: &name, Type: pb.Attribute_INTS.Enum(), Ints: values}
}

// Add adds element by element, with broadcasting.
func (g *Graph) Add(a, b Value) Value { return g.Op("Add", a, b) }

// Sub subtracts element by element, with broadcasting.
func (g *Graph) Sub(a, b Value) Value { return g.Op("Sub", a, b) }

// Mul multiplies element by element, with broadcasting.
func (g *Graph) Mul(a, b Value) Value { return g.Op("Mul", a, b) }

// Div divides element by element, with broadcasting.
func (g *Graph) Div(a, b Value) Value { return g.Op("Div", a, b) }

// MatMul multiplies matrices, or stacks of them.
func (g *Graph) MatMul(a, b Value) Value { return g.Op("MatMul", a, b) }

// Reshape gives x a new shape, in which -1 is the rest and 0 keeps a dimension.
func (g *Graph) Reshape(x Value, shape ...int64) Value { return g.Op("Reshape", x, g.Ints(shape...)) }

// Transpose reorders the axes of x.
func (g *Graph) Transpose(x Value, order ...int64) Value {
	return g.Node("Transpose", 1, []Value{x}, ints("perm", order))[0]
}

// Sum adds along axes, which stay with size 1.
func (g *Graph) Sum(x Value, axes ...int64) Value { return g.Op("ReduceSum", x, g.Ints(axes...)) }

// Concat joins values along an axis.
func (g *Graph) Concat(axis int64, values ...Value) Value {
	return g.Node("Concat", 1, values, Int("axis", axis))[0]
}

// Split cuts x along an axis into parts of the given sizes.
func (g *Graph) Split(x Value, axis int64, sizes ...int64) []Value {
	return g.Node("Split", len(sizes), []Value{x, g.Ints(sizes...)}, Int("axis", axis))
}

// AddRows adds each row of updates to the row of x that the matching entry of rows names.
func (g *Graph) AddRows(x, rows, updates Value) Value {
	return g.Node("ScatterND", 1, []Value{x, g.Reshape(rows, -1, 1), updates}, String("reduction", "add"))[0]
}

// Zeros makes a float tensor of the given shape.
func (g *Graph) Zeros(shape Value) Value { return g.Op("ConstantOfShape", shape) }

// A Direction is the order in which Scan visits the steps.
type Direction int64

// The directions of a Scan.
const (
	Forward Direction = iota
	Backward
)

// Scan runs body once for each entry along the first axis of the sequences. The body's inputs
// are the states, then one step of each sequence; its outputs are the next states, then one
// step of each sequence that Scan returns.
func (g *Graph) Scan(body *Graph, direction Direction, states, sequences []Value) []Value {
	directions := func(n int) []int64 {
		all := make([]int64, n)
		for i := range all {
			all[i] = int64(direction)
		}
		return all
	}
	outputs := len(body.proto.Output)
	return g.Node("Scan", outputs, append(states[:len(states):len(states)], sequences...),
		&pb.Attribute{Name: new("body"), Type: pb.Attribute_GRAPH.Enum(), G: body.proto},
		Int("num_scan_inputs", int64(len(sequences))),
		ints("scan_input_directions", directions(len(sequences))),
		ints("scan_output_directions", directions(outputs-len(states))),
	)[len(states):]
}
