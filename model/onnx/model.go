package onnx

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"qtr/model/onnx/pb"
)

// A Model is the content of an ONNX file.
type Model struct{ proto *pb.Model }

// Parse reads an ONNX file.
func Parse(data []byte) (*Model, error) {
	var model pb.Model
	if proto.Unmarshal(data, &model) != nil || len(model.GetGraph().GetOutput()) == 0 {
		return nil, errors.New("not a whole ONNX file")
	}
	return &Model{&model}, nil
}

// Bytes returns the file.
func (m *Model) Bytes() ([]byte, error) {
	return proto.MarshalOptions{Deterministic: true}.Marshal(m.proto)
}

// Inputs returns the names of the inputs, in order.
func (m *Model) Inputs() []string { return names(m.proto.Graph.Input) }

// Outputs returns the names of the outputs, in order.
func (m *Model) Outputs() []string { return names(m.proto.Graph.Output) }

// Property returns an entry of the metadata, or "".
func (m *Model) Property(key string) string {
	for _, property := range m.proto.MetadataProps {
		if property.GetKey() == key {
			return property.GetValue()
		}
	}
	return ""
}

// WithProperty returns a model with the same graph and one more entry in its metadata.
func (m *Model) WithProperty(key, value string) *Model {
	model := m.Graph()
	model.proto.MetadataProps = append(slices.Clone(m.proto.MetadataProps), &pb.Property{Key: &key, Value: &value})
	return model
}

// Graph returns the model without its metadata.
func (m *Model) Graph() *Model { return m.withGraph(m.proto.Graph) }

// Consumer returns the output of the first operator that reads a value whose name matches.
func (m *Model) Consumer(matches func(name string) bool) (string, bool) {
	for _, node := range m.proto.Graph.Node {
		if slices.ContainsFunc(node.Input, matches) && len(node.Output) > 0 {
			return node.Output[0], true
		}
	}
	return "", false
}

// Between returns the model with operators added at both ends. An input that before computes is no longer one.
func (m *Model) Between(before, after *Graph) *Model {
	whole := m.proto.Graph
	stillInput := func(name string) bool {
		return !slices.ContainsFunc(before.proto.Node, func(node *pb.Node) bool { return slices.Contains(node.Output, name) })
	}
	return m.withGraph(&pb.Graph{
		Name:        whole.Name,
		Node:        slices.Concat(before.proto.Node, whole.Node, after.proto.Node),
		Initializer: slices.Concat(before.proto.Initializer, whole.Initializer, after.proto.Initializer),
		Input:       named(whole.Input, stillInput),
		Output:      whole.Output,
		ValueInfo:   whole.ValueInfo,
	})
}

// Extract returns the part of the model that computes the float values named in outputs.
// The float values named in given become inputs, after those of the model that are still read.
func (m *Model) Extract(given, outputs []string) *Model {
	whole, part := m.proto.Graph, &pb.Graph{Name: m.proto.Graph.Name}
	needed := map[string]bool{}
	for _, name := range outputs {
		needed[name] = true
		part.Output = append(part.Output, valueInfo(name, Float, nil))
	}
	toCompute := func(name string) bool { return needed[name] && !slices.Contains(given, name) }
	for _, node := range slices.Backward(whole.Node) {
		if slices.ContainsFunc(node.Output, toCompute) {
			part.Node = append(part.Node, node)
			markInputs(node, needed)
		}
	}
	slices.Reverse(part.Node)
	part.Initializer = named(whole.Initializer, toCompute)
	part.Input = named(whole.Input, toCompute)
	part.ValueInfo = named(whole.ValueInfo, func(name string) bool { return toCompute(name) && !slices.Contains(outputs, name) })
	for _, name := range given {
		part.Input = append(part.Input, valueInfo(name, Float, nil))
	}
	return m.withGraph(part)
}

func (m *Model) withGraph(graph *pb.Graph) *Model {
	return &Model{&pb.Model{IrVersion: m.proto.IrVersion, ProducerName: m.proto.ProducerName, OpsetImport: m.proto.OpsetImport, Graph: graph}}
}

// markInputs marks what node reads, also from inside the body of a loop.
func markInputs(node *pb.Node, needed map[string]bool) {
	for _, name := range node.Input {
		needed[name] = name != ""
	}
	for _, attribute := range node.Attribute {
		for _, inner := range attribute.GetG().GetNode() {
			markInputs(inner, needed)
		}
	}
}

func named[T interface{ GetName() string }](items []T, keep func(string) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item.GetName()) })
}

func names(values []*pb.ValueInfo) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = value.GetName()
	}
	return all
}
