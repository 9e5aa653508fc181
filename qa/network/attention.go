package network

import "qtr/model/onnx"

// epsilon keeps the cosine of an all-zero state finite.
const epsilon = 1e-6

// An attention compares descriptions with reports, in the training graph and in the exported one.
// Its states are [sheets, tokens, directions*hidden], where a sheet has one report.
type attention struct {
	report, description onnx.Value
	// weights is [sheets, description tokens, report tokens]; attended has the shape of description.
	weights, attended onnx.Value
	// products is [sheets, description tokens, 3]: description·attended, description², attended².
	products onnx.Value
}

// addAttention lets each description token attend to its report. mask, if given, is added before the softmax.
func addAttention(g *onnx.Graph, report, description, mask onnx.Value) *attention {
	a := &attention{report: report, description: description}
	similarity := g.MatMul(description, g.Transpose(report, 0, 2, 1))
	if mask != "" {
		similarity = g.Add(similarity, mask)
	}
	a.weights = g.Op("Softmax", similarity)
	a.attended = g.MatMul(a.weights, report)
	dot := func(x, y onnx.Value) onnx.Value { return g.Sum(g.Mul(x, y), 2) }
	a.products = g.Concat(2, dot(description, a.attended), dot(description, description), dot(a.attended, a.attended))
	return a
}

// backward turns the gradient of products into those of the two texts' states.
func (a *attention) backward(g *onnx.Graph, dProducts onnx.Value) (dReport, dDescription onnx.Value) {
	d := g.Split(g.Mul(dProducts, g.Floats([]float32{1, 2, 2}, 3)), 2, 1, 1, 1)
	dAttended := g.Add(g.Mul(a.description, d[0]), g.Mul(a.attended, d[2]))
	dWeights := g.MatMul(dAttended, g.Transpose(a.report, 0, 2, 1))
	dSimilarity := g.Mul(a.weights, g.Sub(dWeights, g.Sum(g.Mul(dAttended, a.attended), 2)))
	dDescription = g.Add(g.Add(g.Mul(a.attended, d[0]), g.Mul(a.description, d[1])), g.MatMul(dSimilarity, a.report))
	dReport = g.Add(
		g.MatMul(g.Transpose(a.weights, 0, 2, 1), dAttended),
		g.MatMul(g.Transpose(dSimilarity, 0, 2, 1), a.description))
	return dReport, dDescription
}

// A head turns each pair's summed products, [pairs, 3], into log-odds, [pairs, 1].
type head struct{ squares, attendedSquares, lengths, cosine, slope, logits onnx.Value }

func addHead(g *onnx.Graph, sums, parameters onnx.Value) *head {
	parts, line := g.Split(sums, 1, 1, 1, 1), g.Split(parameters, 0, 1, 1)
	h := &head{squares: g.Add(parts[1], g.Scalar(epsilon)), attendedSquares: g.Add(parts[2], g.Scalar(epsilon)), slope: line[0]}
	h.lengths = g.Op("Sqrt", g.Mul(h.squares, h.attendedSquares))
	h.cosine = g.Div(parts[0], h.lengths)
	h.logits = g.Add(g.Mul(h.cosine, h.slope), line[1])
	return h
}

func (h *head) backward(g *onnx.Graph, dLogits onnx.Value) (dSums, dParameters onnx.Value) {
	dCosine := g.Mul(dLogits, h.slope)
	half := g.Mul(g.Mul(dCosine, h.cosine), g.Scalar(-0.5))
	dSums = g.Concat(1, g.Div(dCosine, h.lengths), g.Div(half, h.squares), g.Div(half, h.attendedSquares))
	return dSums, g.Reshape(g.Sum(g.Concat(1, g.Mul(dLogits, h.cosine), dLogits), 0), 2)
}
