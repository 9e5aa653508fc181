package boost

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// puzzle's label is true when feature 0 is missing, or when features 1 and 2 are both high.
func puzzle(n, width int, seed uint64) Data {
	random := rand.New(rand.NewPCG(seed, 1))
	var data Data
	for i := range n {
		row := make([]float32, width)
		for f := range row {
			row[f] = random.Float32()
		}
		if random.IntN(8) == 0 {
			row[0] = float32(math.NaN())
		}
		label := 0.0
		if row[0] != row[0] || row[1] > 0.5 && row[2] > 0.4 {
			label = 1
		}
		data.Rows, data.Labels, data.Groups = append(data.Rows, row), append(data.Labels, label), append(data.Groups, i%(n/20))
	}
	return data
}

func train(t testing.TB, data Data, options Options) *Model {
	t.Helper()
	model, err := Train(t.Context(), data, options)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestEveryModeLearnsAndExplains(t *testing.T) {
	for name, options := range map[string]Options{
		"logistic": {},
		"sampled":  {RowFraction: 0.5, ColumnFraction: 0.7, NodeColumnFraction: 0.7, Depth: 4},
		"mixed":    {PairWeight: 5},
		"squared":  {Loss: Squared, Bins: 32},
		"pairwise": {Loss: Pairwise},
		"forest":   {Forest: true},
	} {
		t.Run(name, func(t *testing.T) {
			options.Trees = 40
			model, test := train(t, puzzle(1500, 6, 1), options), puzzle(300, 6, 2)
			var right, pairs float64
			for i, row := range test.Rows {
				score := model.Predict(row)
				sum, contributions := model.Explain(row)
				for _, c := range contributions {
					sum += c
				}
				if math.Abs(sum-score) > 1e-9 {
					t.Fatalf("contributions add up to %v, not %v", sum, score)
				}
				for j := range 50 {
					if test.Labels[i] > test.Labels[j] {
						pairs++
						if score > model.Predict(test.Rows[j]) {
							right++
						}
					}
				}
			}
			if right/pairs < 0.97 {
				t.Errorf("AUC = %.3f", right/pairs)
			}
		})
	}
}

func TestProbabilityIsTheRateOfALeaf(t *testing.T) {
	data := Data{Rows: [][]float32{{0}, {0}, {0}, {0}, {1}, {1}, {1}, {1}, {1}}, Labels: []float64{0, 0, 0, 1, 0, 1, 1, 1, 1}}
	model := train(t, data, Options{MinRows: 1})
	if low, high := model.Probability([]float32{0}), model.Probability([]float32{1}); math.Abs(low-0.25)+math.Abs(high-0.8) > 1e-3 {
		t.Errorf("probabilities %v and %v, want 0.25 and 0.8", low, high)
	}
}

func TestMonotoneHoldsAgainstTheData(t *testing.T) {
	data := puzzle(1000, 4, 1)
	model := train(t, data, Options{Trees: 30, Monotone: []int8{1, 1, -1, 0}})
	for _, row := range data.Rows[:50] {
		for feature, direction := range []float64{1, 1, -1} {
			previous := math.Inf(-1)
			for step := range 50 {
				row[feature] = float32(step) / 50
				score := direction * model.Predict(row)
				if score < previous {
					t.Fatalf("feature %d turns back at %v", feature, row)
				}
				previous = score
			}
		}
	}
}

func TestSameModelOnAnyCoresAndAfterJSON(t *testing.T) {
	data, options := puzzle(12000, 50, 1), Options{Trees: 3, RowFraction: 0.8, ColumnFraction: 0.8, Seed: 7}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	model := train(t, data, options)
	runtime.GOMAXPROCS(4)
	one, _ := json.Marshal(model)
	four, _ := json.Marshal(train(t, data, options))
	if !bytes.Equal(one, four) {
		t.Error("the model depends on the number of cores")
	}
	var loaded Model
	if err := json.Unmarshal(one, &loaded); err != nil {
		t.Fatal(err)
	}
	for _, row := range data.Rows[:200] {
		if loaded.Probability(row) != model.Probability(row) {
			t.Fatal("the loaded model differs")
		}
	}
}

const versionOne = `{"version":1,"width":1,"base":1,"roots":[0],"nodes":"AAAAPwAAAAABAAAAAAABAAAAAAAAgL8AAAAAAAAAAAAAAAAAAEAAAAAAAAAA"}`

func TestFormatVersions(t *testing.T) {
	var model Model
	if err := json.Unmarshal([]byte(versionOne), &model); err != nil {
		t.Fatal(err)
	}
	if low, high := model.Predict([]float32{0}), model.Predict([]float32{1}); low != 0 || high != 3 {
		t.Errorf("predictions %v and %v, want 0 and 3", low, high)
	}
	if err := json.Unmarshal([]byte(`{"version":2}`), &model); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestBadDataIsRefused(t *testing.T) {
	for name, data := range map[string]Data{
		"empty":       {},
		"ragged":      {Rows: [][]float32{{1}, {1, 2}}, Labels: []float64{0, 1}},
		"few labels":  {Rows: [][]float32{{1}, {2}}, Labels: []float64{0}},
		"NaN label":   {Rows: [][]float32{{1}}, Labels: []float64{math.NaN()}},
		"large label": {Rows: [][]float32{{1}}, Labels: []float64{2}},
	} {
		if _, err := Train(t.Context(), data, Options{}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte(versionOne))
	f.Fuzz(func(t *testing.T, data []byte) {
		var model Model
		if json.Unmarshal(data, &model) == nil && math.IsNaN(model.Predict(make([]float32, model.Width()))) {
			t.Error("a model that loaded predicts NaN")
		}
	})
}

func BenchmarkTrain(b *testing.B) {
	data := puzzle(300_000, 100, 1)
	for i := 0; i < len(data.Labels); i += 5 {
		data.Labels[i] = 1 - data.Labels[i]
	}
	for b.Loop() {
		train(b, data, Options{Trees: 30})
	}
}
