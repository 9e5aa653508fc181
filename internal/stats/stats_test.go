package stats

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var (
	scores  = []float64{.95, .8, .8, .8, .65, .5, .5, .42, .35, .35, .15, .05}
	labels  = []bool{true, true, false, true, false, true, false, true, false, false, true, false}
	weights = Weights{2, 0, 1, 3, 1, 1, 2, 0, 1, 4, 1, 1}
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-9) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

// The wanted values are from scikit-learn 1.9.1, SciPy 1.17.1 and NumPy.
func TestAgreesWithScikitLearnAndSciPy(t *testing.T) {
	verdicts := Verdicts(scores, 0.5)
	c := Count(verdicts, labels, nil)
	near(t, "roc_auc_score", AUC(scores, labels).Value(), 0.6805555555555556)
	near(t, "weighted roc_auc_score", AUC(scores, labels)(weights), 0.807142857142857)
	near(t, "average_precision_score", AveragePrecision(scores, labels).Value(), 0.7069805194805194)
	near(t, "weighted average_precision_score", AveragePrecision(scores, labels)(weights), 0.7910714285714285)
	near(t, "f1_score", c.F1(), 0.6153846153846154)
	near(t, "f1_score with balanced weights", OfVerdicts(verdicts[1:], labels[1:], Confusion.BalancedF1).Value(), 0.5714285714285715)
	near(t, "matthews_corrcoef", c.MCC(), 0.1690308509457033)
	near(t, "balanced_accuracy_score", c.BalancedAccuracy(), 0.5833333333333333)
	near(t, "precision_score", c.Precision(), 0.5714285714285714)
	near(t, "brier_score_loss", Brier(scores, labels).Value(), 0.24595)
	near(t, "ECE over calibration_curve", ECE(scores, labels).Value(), (0.05+0.85+2*0.35+(2-1.42)+0.65+(2.4-2)+0.05)/12)
	near(t, "quantile", Quantile(slices.Sorted(slices.Values(scores)), 0.3), 0.371)
	u, p := MannWhitney([]float64{.95, .8, .8, .5, .42, .15}, []float64{.8, .65, .5, .35, .35, .05})
	near(t, "mannwhitneyu statistic", u, 24.5)
	near(t, "mannwhitneyu p", p, 0.33154413922629244)
}

func TestThresholds(t *testing.T) {
	near(t, "best", BestThreshold(scores, labels, Confusion.BalancedAccuracy), 0.8)
	near(t, "recall 0.8", NewRecallTable(scores, labels).At(0.8), 0.42)
	near(t, "recall 1", NewRecallTable(scores, labels).At(1), 0.15)
}

func TestWithinBug(t *testing.T) {
	scores, labels := []float64{.9, .8, .7, .6, .3, .2, .5}, []bool{false, true, false, true, true, false, true}
	bugs := []string{"a", "a", "a", "a", "b", "b", "one label"}
	near(t, "AUC", WithinAUC(scores, labels, bugs).Value(), (0.25+1)/2)
	near(t, "top-1", Top1(scores, labels, bugs).Value(), 0.5)
	near(t, "MRR", MRR(scores, labels, bugs).Value(), (0.5+1)/2)
	near(t, "MAP", MAP(scores, labels, bugs).Value(), (0.5+1)/2)
	near(t, "bugs", float64(MixedBugs(labels, bugs)), 2)
}

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

func TestTiesCountAsTheMeanOverTheirOrders(t *testing.T) {
	random, bugs, orders := rand.New(rand.NewPCG(1, 2)), make([]string, 5), permutations(5)
	for range 40 {
		scores, labels := make([]float64, 5), []bool{true, false, false, false, false}
		for i := range scores {
			scores[i], labels[i] = float64(random.IntN(3)), labels[i] || i > 1 && random.IntN(2) == 0
		}
		for name, metric := range map[string]func([]float64, []bool, []string) Statistic{"AUC": WithinAUC, "top-1": Top1, "MRR": MRR, "MAP": MAP} {
			var broken []Statistic
			for _, order := range orders {
				untied := slices.Clone(scores)
				for i, nudge := range order {
					untied[i] += float64(nudge) / 10
				}
				broken = append(broken, metric(untied, labels, bugs))
			}
			near(t, name, metric(scores, labels, bugs).Value(), Average(broken...).Value())
		}
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	one, yes := []float64{0.5}, []bool{true}
	alone := NewBootstrap([]string{"a"}, 10, 1).Estimate(t.Context(), Mean(one))
	_, p := MannWhitney(nil, one)
	for i, value := range []float64{AUC(one, yes).Value(), AUC(nil, nil).Value(), Top1(one, yes, []string{"a"}).Value(), alone.Low, p} {
		if !math.IsNaN(value) {
			t.Errorf("value %d = %v", i, value)
		}
	}
}

func TestCopiesOfARowDoNotNarrowTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []float64
	var clusters []string
	for cluster := range 100 {
		values = append(values, slices.Repeat([]float64{1 + random.NormFloat64()}, 10)...)
		clusters = append(clusters, slices.Repeat([]string{strconv.Itoa(cluster)}, 10)...)
	}
	bootstrap := NewBootstrap(clusters, 1000, 1)
	e := bootstrap.Estimate(t.Context(), Mean(values))
	if width := e.High - e.Low; width < 0.32 || width > 0.47 || e.P > 0.01 { // 2 × 1.96 / √100 = 0.39
		t.Errorf("estimate = %+v", e)
	}
	if same := bootstrap.Estimate(t.Context(), Mean(values).Minus(Mean(values))); same != (Estimate{P: 1}) {
		t.Errorf("a method against itself = %+v", same)
	}
}

func TestInterruptedBootstrapResamplesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := NewBootstrap([]string{"a", "b"}, 1000, 1).Estimate(ctx, func(w Weights) float64 {
		if w != nil {
			t.Error("a resample was measured")
		}
		return 1
	})
	if !math.IsNaN(e.Low) {
		t.Errorf("got %+v", e)
	}
}
