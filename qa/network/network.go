package network

import (
	"context"
	"fmt"

	"qtr/internal/parallel"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/model/ort"
)

// A Network runs an exported file in two halves, so that a report is read once
// for all of its patches. It is safe for concurrent use.
type Network struct{ reader, matcher *ort.Session }

// A Reading is the BiLSTM's states for one text.
type Reading struct{ states ort.Tensor }

// An Answer is what the network makes of a report and a description.
type Answer struct {
	// Relevance is between 0 and 1.
	Relevance float64
	// Report and Description give each token's share of the attention.
	Report, Description []float32
}

// Load prepares a model made by Export.
func Load(ctx context.Context, model *onnx.Model) (*Network, error) {
	// Both texts go through the same weights, so the report's half serves for either.
	reader, err := openSession(ctx, model.Extract(nil, []string{reportStates}))
	if err != nil {
		return nil, err
	}
	matcher, err := openSession(ctx, model.Extract([]string{reportStates, descriptionStates}, []string{relevanceOutput, reportOutput, descriptionOutput}))
	if err != nil {
		reader.Close()
		return nil, err
	}
	return &Network{reader, matcher}, nil
}

// Close frees the network.
func (n *Network) Close() {
	n.reader.Close()
	n.matcher.Close()
}

// Read runs the BiLSTM over one text.
func (n *Network) Read(text *bert.Embedding) (Reading, error) {
	outputs, err := n.reader.Run(ort.Floats(text.Vectors, text.Len(), text.Width()))
	if err != nil {
		return Reading{}, fmt.Errorf("QA network: %w", err)
	}
	return Reading{outputs[0]}, nil
}

// Match answers whether the description answers the report.
func (n *Network) Match(report, description Reading) (Answer, error) {
	outputs, err := n.matcher.Run(report.states, description.states)
	if err != nil {
		return Answer{}, fmt.Errorf("QA network: %w", err)
	}
	return Answer{float64(outputs[0].Floats[0]), outputs[1].Floats, outputs[2].Floats}, nil
}

// Relevances scores descriptions[i] against reports[i], on every core. A shared embedding is read once.
func (n *Network) Relevances(ctx context.Context, reports, descriptions []*bert.Embedding) ([]float64, error) {
	readings, err := parallel.Distinct(ctx, append(reports[:len(reports):len(reports)], descriptions...), n.Read)
	if err != nil {
		return nil, err
	}
	relevances := make([]float64, len(reports))
	err = parallel.For(ctx, len(reports), func(i int) error {
		answer, err := n.Match(readings[i], readings[len(reports)+i])
		relevances[i] = answer.Relevance
		return err
	})
	return relevances, err
}
