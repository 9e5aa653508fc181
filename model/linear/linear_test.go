package linear

import (
	"context"
	"errors"
	"math"
	"testing"
)

var (
	scores = []float64{.95, .8, .8, .8, .65, .5, .5, .42, .35, .35, .15, .05}
	labels = []bool{true, true, false, true, false, true, false, true, false, false, true, false}
)

func near(t *testing.T, got, want []float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) < 1e-4) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// The wanted values are those of LogisticRegression(C=2) in scikit-learn 1.9.1.
func TestDenseAndSparseAgreeWithScikitLearn(t *testing.T) {
	var dense []Dense
	var sparse []Sparse
	for i, second := range []float32{0, 1, 0, 2, 0, 0, 3, 1, 0, 0, 1, 2} {
		dense, sparse = append(dense, Dense{float32(scores[i]), second}), append(sparse, Sparse{{0, float32(scores[i])}})
		if second != 0 {
			sparse[i] = append(sparse[i], Entry{1, second})
		}
	}
	options := Options{L2: 0.5, Weights: []float64{2, 0, 1, 3, 1, 1, 2, 0, 1, 4, 1, 1}}
	a, errA := Train(t.Context(), dense, labels, options)
	b, errB := Train(t.Context(), sparse, labels, options)
	if err := errors.Join(errA, errB); err != nil {
		t.Fatal(err)
	}
	for _, model := range []*Model{a, b} {
		near(t, []float64{model.Weights[0], model.Weights[1], model.Bias, model.Predict(Sparse{{9, 1}})},
			[]float64{1.48610762, 0.14734881, -1.30683586, -1.30683586})
	}
}

func TestPlattAgreesWithScikitLearn(t *testing.T) {
	platt, err := Calibrate(t.Context(), scores, labels, nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, []float64{platt.Slope, platt.Bias, Logit(platt.Probability(0))}, []float64{1.6502694, -0.8701687, -0.8701687})
}

func TestOneLabelGivesAFiniteModel(t *testing.T) {
	model, err := Train(t.Context(), []Dense{{1}, {2}}, []bool{true, true}, Options{L2: 1})
	if err != nil {
		t.Fatal(err)
	}
	near(t, []float64{model.Probability(Dense{1})}, []float64{1})
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Calibrate(ctx, scores, labels, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
