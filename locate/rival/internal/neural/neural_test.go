package neural

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	x := Input(mat.NewDense(3, 2, []float64{1, -2, 0.5, 0.3, -1, 1}))
	labels := []int8{1, 0, 0}
	network := func(t *Tape) *Node {
		graph := t.Layers("out", t.GraphAttention("graph", x, [][]int{{1, 2}, {0}, {0}}, 2, 3), 1)
		return t.Gate(t.Layers("gate", x, 1), t.Layers("deep", x, 4, 1), graph)
	}
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for name, c := range map[string]struct {
		gradient Loss
		value    func(s []float64) float64
	}{
		"focal": {Focal, func(s []float64) (sum float64) {
			for _, right := range []float64{sigmoid(s[0]), sigmoid(-s[1]), sigmoid(-s[2])} {
				sum -= (1 - right) * (1 - right) * math.Log(right)
			}
			return sum
		}},
		"RankNet": {RankNet, func(s []float64) float64 { return -math.Log(sigmoid(s[0]-s[1])*sigmoid(s[0]-s[2])) / 3 }},
	} {
		params := Params{}
		used := params.gradients(network, labels, c.gradient)
		for weights, node := range used {
			params[weights] = node.Value.RawMatrix().Data
		}
		for weights, node := range used {
			for i, got := range node.gradient.RawMatrix().Data {
				before := c.value(params.Run(network))
				params[weights][i] += 1e-7
				want := (c.value(params.Run(network)) - before) / 1e-7
				if params[weights][i] -= 1e-7; math.Abs(got-want) > 1e-5 {
					t.Errorf("%s: %s[%d] has the gradient %g, want %g", name, weights, i, got, want)
				}
			}
		}
	}
}
