package evidence

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"qtr/data/report"
	"qtr/internal/changetest"
	"qtr/internal/stats"
	"qtr/model/linear"
)

func observe(lines string) *Case {
	return Observe(NewBug(crash), changetest.Hunk("Cart.java", lines), 0.5)
}

// examplesOf makes bugs on which, against the usual, deleting a loop is mostly right and narrowing a condition mostly wrong.
func examplesOf(bugs int, seed uint64) []Example {
	random := rand.New(rand.NewPCG(seed, 0))
	var examples []Example
	for bug := range bugs {
		for i := range 4 {
			lines, chance := fmt.Sprintf("-if (a%d) {\n+if (a%[1]d && b) {", i), 0.15
			if random.IntN(2) == 0 {
				lines, chance = fmt.Sprintf("-while (a%d) { b(); }", i), 0.7
			}
			c := Observe(NewBug(crash), changetest.Hunk("Cart.java", lines), random.Float64())
			examples = append(examples, Example{c, fmt.Sprint(bug), fmt.Sprint(bug), random.Float64() < chance})
		}
	}
	return examples
}

var trained = sync.OnceValue(func() *Model {
	m, err := Fit(context.Background(), examplesOf(200, 1), 1)
	if err != nil {
		panic(err)
	}
	return m
})

func TestFitIsCalibratedAndKeepsTheRecall(t *testing.T) {
	var scores []float64
	var labels, kept []bool
	for _, e := range examplesOf(400, 2) {
		j := trained().Alone(e.Case)
		scores, labels, kept = append(scores, j.Probability), append(labels, e.Correct), append(kept, j.Probability >= j.Threshold(0.9))
	}
	auc, ece, recall := stats.AUC(scores, labels).Value(), stats.ECE(scores, labels).Value(), stats.Count(kept, labels, nil).Recall()
	if auc < 0.74 || ece > 0.05 || recall < 0.85 {
		t.Errorf("AUC %.3f, calibration error %.3f, recall %.3f", auc, ece, recall)
	}
}

func TestFitIgnoresTheOrderOfExamples(t *testing.T) {
	examples := examplesOf(200, 1)
	slices.Reverse(examples)
	if m, err := Fit(t.Context(), examples, 1); err != nil || !reflect.DeepEqual(m, trained()) {
		t.Errorf("the model differs (error %v)", err)
	}
}

func TestFitOnAFewExamples(t *testing.T) {
	good, bad := observe("+if (prices == null) return 0;\n use(prices);"), observe("+if (true) return 0;\n use(prices);")
	if _, err := Fit(t.Context(), []Example{{good, "1", "1", true}}, 1); err == nil {
		t.Error("one label is accepted")
	}
	m, err := Fit(t.Context(), []Example{{good, "1", "1", true}, {bad, "1", "1", false}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if j := m.Among([]*Case{good, bad}); !(j[0].Probability > j[1].Probability) {
		t.Errorf("got %v and %v", j[0].Probability, j[1].Probability)
	}
}

func TestAmongIgnoresOrderCopiesAndEmptyChanges(t *testing.T) {
	var cases []*Case
	for i := range 2 * maxPeers {
		cases = append(cases, observe(fmt.Sprintf("-f(%d);\n+g%d(x);", i%3, i)))
	}
	want := trained().Among(cases)
	slices.Reverse(cases)
	got := trained().Among(append(cases, cases[3], observe("+// nothing")))[:len(cases)]
	if slices.Reverse(got); !reflect.DeepEqual(got, want) {
		t.Error("the judgements differ")
	}
	if !reflect.DeepEqual(trained().Among(cases[:1])[0], trained().Alone(cases[0])) {
		t.Error("a lone candidate is not judged as if alone")
	}
}

func TestAChangeOfNothingIsDropped(t *testing.T) {
	for _, c := range []*Case{observe("+// " + crash.Title), Observe(NewBug(crash), changetest.Hunk("NEWS.md", "+"+crash.Title), 0.99)} {
		if j := trained().Alone(c); j.Probability >= j.Threshold(0.9) || len(j.Reasons) != 1 {
			t.Errorf("got %+v", j)
		}
	}
}

func TestAReasonIsWhatTheCueDidToTheScore(t *testing.T) {
	c := observe(" a();\n+return;\n b();")
	j := trained().Alone(c)
	at := slices.IndexFunc(cues(), func(c cue) bool { return c.name == "unreachable" })
	c.findings[at] = finding{}
	effect := linear.Logit(j.Probability) - linear.Logit(trained().Alone(c).Probability)
	if r := j.Reasons[0]; r.Text != cues()[at].high || r.File != "Cart.java" || r.Line != 11 || math.Abs(r.Effect-effect) > 1e-9 {
		t.Errorf("got %+v, want an effect of %v", r, effect)
	}
}

func TestJSON(t *testing.T) {
	data, err := json.Marshal(trained())
	if err != nil {
		t.Fatal(err)
	}
	var m Model
	if err := json.Unmarshal(data, &m); err != nil || !reflect.DeepEqual(&m, trained()) {
		t.Errorf("the model differs after a round trip (error %v)", err)
	}
	for old, damaged := range map[string]string{`"format":1`: `"format":2`, `"unreachable"`: `"of_the_future"`, `"general"`: `"other"`} {
		if err := json.Unmarshal([]byte(strings.ReplaceAll(string(data), old, damaged)), &m); err == nil {
			t.Errorf("%s is accepted", damaged)
		}
	}
}

func TestFormat1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	var m Model
	if err := json.Unmarshal(data, &m); err != nil {
		t.Fatal(err)
	}
	if got, want := m.Alone(observe("-while (a) { b(); }")).Probability, linear.Sigmoid(0.5-2*(1-0.25)); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFamilyBorrowsTheCuesThatItsExamplesLack(t *testing.T) {
	examples, untested := examplesOf(40, 1), NewBug(&report.Report{Title: crash.Title})
	for i := range 80 {
		bug := fmt.Sprint("python", i/2)
		examples = append(examples, Example{Observe(untested, changetest.Hunk("cart.py", fmt.Sprintf("+f(%d)", i)), 0.5), bug, bug, i%3 == 0})
	}
	m, err := Fit(t.Context(), examples, 1)
	if err != nil {
		t.Fatal(err)
	}
	entryOf := func(f family) entry {
		entries := m.panels[f].Alone.Entries
		return entries[slices.IndexFunc(entries, func(e entry) bool { return e.Name == "touched_words_in_tests" })]
	}
	if entryOf(python) != entryOf(general) {
		t.Errorf("got %+v, want %+v", entryOf(python), entryOf(general))
	}
}
