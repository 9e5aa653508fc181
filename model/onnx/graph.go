// Package onnx builds, reads and cuts ONNX graphs.
package onnx

import (
	"fmt"
	"strconv"

	"qtr/model/onnx/pb"
)

const (
	irVersion = 8
	opset     = 17
)

// An ElementType is the kind of number in a tensor.
type ElementType int32

// The element types that qtr uses, numbered as in ONNX.
const (
	Float ElementType = 1
	Int64 ElementType = 7
)

// A Value names a tensor in a graph.
type Value string

// A Graph collects operators in the order they run.
type Graph struct {
	proto  *pb.Graph
	values int
}

// NewGraph starts a graph. Its name prefixes its values, so a loop's body needs a name of its own.
func NewGraph(name string) *Graph {
	return &Graph{proto: &pb.Graph{Name: &name}}
}

// Input declares an input. Each dimension is a number or a name; with none, the shape is left open.
func (g *Graph) Input(name string, element ElementType, dims ...string) Value {
	g.proto.Input = append(g.proto.Input, valueInfo(name, element, dims))
	return Value(name)
}

// Output makes value a float output with the given name and dimensions.
func (g *Graph) Output(name string, value Value, dims ...string) {
	g.Name(name, value)
	g.proto.Output = append(g.proto.Output, valueInfo(name, Float, dims))
}

// Name gives value a name that Extract can cut at.
func (g *Graph) Name(name string, value Value) Value {
	g.proto.Node = append(g.proto.Node, &pb.Node{OpType: new("Identity"), Input: []string{string(value)}, Output: []string{name}})
	return Value(name)
}

// Floats adds a constant; with no dimensions it is a scalar.
func (g *Graph) Floats(data []float32, dims ...int64) Value {
	return g.constant(&pb.Tensor{DataType: new(int32(Float)), FloatData: data, Dims: dims})
}

// Scalar adds a constant number.
func (g *Graph) Scalar(value float32) Value { return g.Floats([]float32{value}) }

// Ints adds a constant list, such as a shape.
func (g *Graph) Ints(data ...int64) Value {
	return g.constant(&pb.Tensor{DataType: new(int32(Int64)), Int64Data: data, Dims: []int64{int64(len(data))}})
}

// Op adds an operator with one output and no attributes.
func (g *Graph) Op(kind string, inputs ...Value) Value {
	return g.Node(kind, 1, inputs)[0]
}

// Node adds any operator and returns its outputs.
func (g *Graph) Node(kind string, outputs int, inputs []Value, attributes ...*pb.Attribute) []Value {
	node := &pb.Node{OpType: &kind, Attribute: attributes}
	for _, input := range inputs {
		node.Input = append(node.Input, string(input))
	}
	values := make([]Value, outputs)
	for i := range values {
		values[i] = g.fresh()
		node.Output = append(node.Output, string(values[i]))
	}
	g.proto.Node = append(g.proto.Node, node)
	return values
}

// Model wraps the finished graph.
func (g *Graph) Model() *Model {
	return &Model{&pb.Model{
		IrVersion:    new(int64(irVersion)),
		ProducerName: new("qtr"),
		OpsetImport:  []*pb.OperatorSet{{Domain: new(""), Version: new(int64(opset))}},
		Graph:        g.proto,
	}}
}

func (g *Graph) fresh() Value {
	g.values++
	return Value(fmt.Sprintf("%s/%d", g.proto.GetName(), g.values))
}

func (g *Graph) constant(tensor *pb.Tensor) Value {
	value := g.fresh()
	tensor.Name = new(string(value))
	g.proto.Initializer = append(g.proto.Initializer, tensor)
	return value
}

func valueInfo(name string, element ElementType, dims []string) *pb.ValueInfo {
	tensor := &pb.TensorType{ElemType: new(int32(element))}
	if len(dims) > 0 {
		tensor.Shape = &pb.Shape{}
	}
	for _, dim := range dims {
		if size, err := strconv.ParseInt(dim, 10, 64); err == nil {
			tensor.Shape.Dim = append(tensor.Shape.Dim, &pb.Dimension{DimValue: &size})
		} else {
			tensor.Shape.Dim = append(tensor.Shape.Dim, &pb.Dimension{DimParam: &dim})
		}
	}
	return &pb.ValueInfo{Name: &name, Type: &pb.Type{TensorType: tensor}}
}
