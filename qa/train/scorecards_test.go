package train

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"qtr/data/report"
	"qtr/internal/changetest"
	"qtr/internal/stats"
	"qtr/qa/observe"
	"qtr/qa/observe/cue"
	"qtr/qa/scorecard"
)

var crash = &report.Report{
	Title:        "Cart.total fails on an empty basket",
	FailingTests: []report.FailingTest{{Name: "shop.CartTest::testEmptyBasket", Message: "java.lang.NullPointerException"}},
}

func observed(t *testing.T, bug *report.Report, file, lines string, relevance float64) *observe.Candidate {
	t.Helper()
	change := changetest.Hunk(file, lines)
	c := &observe.Candidate{Change: change, Edit: observe.EditOf(change), Relevance: relevance}
	if err := (&observe.Task{Bug: bug, Candidates: []*observe.Candidate{c}}).Gather(t.Context(), cue.Observer{}); err != nil {
		t.Fatal(err)
	}
	return c
}

// examplesOf makes bugs on which, against the usual, deleting a loop is mostly right and narrowing a condition mostly wrong.
func examplesOf(t *testing.T, bugs int, seed uint64) []example {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	var examples []example
	for bug := range bugs {
		for i := range 4 {
			lines, chance := fmt.Sprintf("-if (a%d) {\n+if (a%[1]d && b) {", i), 0.15
			if random.IntN(2) == 0 {
				lines, chance = fmt.Sprintf("-while (a%d) { b(); }", i), 0.7
			}
			c := observed(t, crash, "Cart.java", lines, random.Float64())
			examples = append(examples, example{Candidate: c, bug: fmt.Sprint(bug), group: fmt.Sprint(bug), correct: random.Float64() < chance})
		}
	}
	return examples
}

func fit(t *testing.T, examples []example) *scorecard.Model {
	t.Helper()
	model, err := fitScorecards(t.Context(), examples, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestFitIsCalibratedAndKeepsTheRecall(t *testing.T) {
	model := fit(t, examplesOf(t, 200, 1))
	var scores []float64
	var labels, kept []bool
	for _, e := range examplesOf(t, 400, 2) {
		j := model.For(e.Candidate).Alone.Judge(e.Signals, 0.9)
		scores, labels, kept = append(scores, j.Probability), append(labels, e.correct), append(kept, j.Probability >= j.Threshold)
	}
	auc, ece, recall := stats.AUC(scores, labels).Value(), stats.ECE(scores, labels).Value(), stats.Count(kept, labels, nil).Recall()
	if auc < 0.74 || ece > 0.05 || recall < 0.85 {
		t.Errorf("AUC %.3f, calibration error %.3f, recall %.3f", auc, ece, recall)
	}
}

func TestFitIgnoresTheOrderOfExamplesAndSurvivesJSON(t *testing.T) {
	examples := examplesOf(t, 40, 1)
	data, err := json.Marshal(fit(t, examples))
	if err != nil {
		t.Fatal(err)
	}
	var stored *scorecard.Model
	if err := json.Unmarshal(data, &stored); err != nil {
		t.Fatal(err)
	}
	if slices.Reverse(examples); !reflect.DeepEqual(fit(t, examples), stored) {
		t.Error("the models differ")
	}
}

func TestFitOnAFewExamples(t *testing.T) {
	good := example{Candidate: observed(t, crash, "Cart.java", "+if (prices == null) return 0;\n use(prices);", 0.5), correct: true}
	bad := example{Candidate: observed(t, crash, "Cart.java", "+if (true) return 0;\n use(prices);", 0.5)}
	if _, err := fitScorecards(t.Context(), []example{good}, nil, 1); err == nil {
		t.Error("one label is accepted")
	}
	card := fit(t, []example{good, bad}).For(good.Candidate).Alone
	if !(card.LogOdds(good.Signals) > card.LogOdds(bad.Signals)) {
		t.Errorf("got %v and %v", card.LogOdds(good.Signals), card.LogOdds(bad.Signals))
	}
}

func TestAFamilyBorrowsTheCuesThatItsExamplesLack(t *testing.T) {
	examples, untested := examplesOf(t, 40, 1), &report.Report{Title: crash.Title}
	for i := range 80 {
		bug, c := fmt.Sprint("python", i/2), observed(t, untested, "cart.py", fmt.Sprintf("+f(%d)", i), 0.5)
		examples = append(examples, example{Candidate: c, bug: bug, group: bug, correct: i%3 == 0})
	}
	model := fit(t, examples)
	entryOf := func(f scorecard.Family) scorecard.Entry {
		entries := model.Families[f].Alone.Entries
		return entries[slices.IndexFunc(entries, func(e scorecard.Entry) bool { return e.Name == "touched_words_in_tests" })]
	}
	if python, general := entryOf(scorecard.Python), entryOf(scorecard.General); python != general {
		t.Errorf("got %+v, want %+v", python, general)
	}
}
