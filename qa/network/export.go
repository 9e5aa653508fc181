package network

import (
	"strconv"

	"qtr/model/onnx"
)

// The names in an exported file.
const (
	reportInput       = "report"
	descriptionInput  = "description"
	reportStates      = "report_states"
	descriptionStates = "description_states"
	relevanceOutput   = "relevance"
	reportOutput      = "report_attention"
	descriptionOutput = "description_attention"
)

// Export returns the network in standard ONNX operators. It takes the token vectors of one
// report and one description, unpadded, and gives the relevance and each token's share of the attention.
func (w *Weights) Export() *onnx.Model {
	g, hidden := onnx.NewGraph("qa"), int64(w.hidden)
	input, recurrent, bias := w.lstmLayout()
	weights := []onnx.Value{
		g.Floats(input, directions, gates*hidden, int64(w.width)),
		g.Floats(recurrent, directions, gates*hidden, hidden),
		g.Floats(bias, directions, 2*gates*hidden),
	}
	read := func(name, states string) onnx.Value {
		vectors := g.Input(name, onnx.Float, name+"_tokens", strconv.Itoa(w.width))
		steps := g.Node("LSTM", 1, append([]onnx.Value{g.Reshape(vectors, -1, 1, int64(w.width))}, weights...),
			onnx.Int("hidden_size", hidden), onnx.String("direction", "bidirectional"))[0]
		return g.Name(states, g.Reshape(steps, 1, -1, directions*hidden))
	}
	matcher := addAttention(g, read(reportInput, reportStates), read(descriptionInput, descriptionStates), "")
	scorer := addHead(g, g.Reshape(g.Sum(matcher.products, 1), 1, 3), g.Floats(w.head, 2))
	g.Output(relevanceOutput, g.Reshape(g.Op("Sigmoid", scorer.logits), 1), "1")

	// A description token counts for as much as it adds to the cosine, and passes that on to the report tokens it attends to.
	support := g.Op("Relu", g.Split(matcher.products, 2, 1, 2)[0])
	share := g.Reshape(g.Div(support, g.Add(g.Sum(support, 1), g.Scalar(epsilon))), 1, 1, -1)
	g.Output(reportOutput, g.Reshape(g.MatMul(share, matcher.weights), -1), reportInput+"_tokens")
	g.Output(descriptionOutput, g.Reshape(share, -1), descriptionInput+"_tokens")
	return g.Model()
}

// lstmLayout transposes the weights as ONNX's LSTM wants them, and folds the standardisation in.
func (w *Weights) lstmLayout() (input, recurrent, bias []float32) {
	perDirection := gates * w.hidden
	bias = make([]float32, 2*w.preactivations())
	for unit := range w.preactivations() {
		direction, within := unit/perDirection, unit%perDirection
		offset := w.input[w.width*w.preactivations()+unit]
		for j := range w.width {
			weight := w.input[j*w.preactivations()+unit] * w.scale
			input = append(input, weight)
			offset -= weight * w.centre[j]
		}
		bias[2*direction*perDirection+within] = offset
		for j := range w.hidden {
			recurrent = append(recurrent, w.recurrent[(direction*w.hidden+j)*perDirection+within])
		}
	}
	return input, recurrent, bias
}
