package network

import (
	"context"
	"strconv"

	"qtr/model/onnx"
	"qtr/model/ort"
)

// trainingGraph computes the loss of a batch and its gradients. Its inputs are
// Weights.parameters followed by batch.inputs, which explains them.
func trainingGraph(s size) *onnx.Model {
	g, hidden := onnx.NewGraph("training"), int64(s.hidden)
	two, number := strconv.Itoa(directions), strconv.Itoa
	input := g.Input("input", onnx.Float, number(s.width+1), number(s.preactivations()))
	recurrent := g.Input("recurrent", onnx.Float, two, number(s.hidden), number(gates*s.hidden))
	line := g.Input("head", onnx.Float, "2")
	tokens := g.Input("tokens", onnx.Float, "tokens", number(s.width+2))
	layout := g.Input("layout", onnx.Int64, "steps", two, "lanes")
	reportPlaces := g.Input("report_places", onnx.Int64, "sheets", "report_tokens", two)
	reportMask := g.Input("report_mask", onnx.Float, "sheets", "1", "report_tokens")
	descriptionPlaces := g.Input("description_places", onnx.Int64, "sheets", "description_tokens", two)
	pairOf := g.Input("pair_of", onnx.Int64, "sheets", "description_tokens")
	terms := g.Input("terms", onnx.Float, "terms", "pairs")
	termWeights := g.Input("term_weights", onnx.Float, "terms", "1")

	reader := addLSTM(g, s, tokens, input, recurrent, layout)
	statesAt := func(places onnx.Value) onnx.Value { return g.Reshape(g.Op("Gather", reader.states, places), 0, 0, -1) }
	matcher := addAttention(g, statesAt(reportPlaces), statesAt(descriptionPlaces), reportMask)
	pairs := g.Node("Shape", 1, []onnx.Value{terms}, onnx.Int("start", 1))[0]
	sums := g.AddRows(g.Zeros(g.Concat(0, pairs, g.Ints(3))), pairOf, g.Reshape(matcher.products, -1, 3))
	scorer := addHead(g, sums, line)
	shortfall := g.Op("Neg", g.MatMul(terms, scorer.logits))
	g.Output("loss", g.Sum(g.Mul(termWeights, g.Op("Softplus", shortfall)), 0))

	dMargins := g.Op("Neg", g.Mul(termWeights, g.Op("Sigmoid", shortfall)))
	dSums, dLine := scorer.backward(g, g.MatMul(g.Transpose(terms, 1, 0), dMargins))
	dReport, dDescription := matcher.backward(g, g.Op("Gather", dSums, pairOf))
	dStates := g.AddRows(g.Zeros(g.Op("Shape", reader.states)), reportPlaces, g.Reshape(dReport, -1, hidden))
	dStates = g.AddRows(dStates, descriptionPlaces, g.Reshape(dDescription, -1, hidden))
	dInput, dRecurrent := reader.backward(g, dStates)
	g.Output("d_input", dInput)
	g.Output("d_recurrent", dRecurrent)
	g.Output("d_head", dLine)
	return g.Model()
}

func openSession(ctx context.Context, model *onnx.Model) (*ort.Session, error) {
	data, err := model.Bytes()
	if err != nil {
		return nil, err
	}
	return ort.Open(ctx, data, model.Inputs(), model.Outputs())
}
