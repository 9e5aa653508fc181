package scorecard

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"qtr/model/linear"
	"qtr/qa/observe"
)

// format1 reads scorecards as the first release wrote them, after replacing old texts with new ones.
func format1(t *testing.T, oldNew ...string) (*Model, error) {
	t.Helper()
	data, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	var m Model
	err = json.Unmarshal([]byte(strings.NewReplacer(oldNew...).Replace(string(data))), &m)
	return &m, cmp.Or(err, m.Check())
}

func TestFormat1StillOpens(t *testing.T) {
	m, err := format1(t)
	if err != nil {
		t.Fatal(err)
	}
	got := m.For().Alone.Judge([]observe.Signal{{Name: "deletes_loop", Value: 1}}, 0.9)
	if want := linear.Sigmoid(0.5 - 2*(1-0.25)); got.Probability != want {
		t.Errorf("got %v, want %v", got.Probability, want)
	}
}

func TestScorecardsThatCannotBeWeighedAreRefused(t *testing.T) {
	for old, damaged := range map[string]string{`"format": 1`: `"format": 9`, `"nearest"`: `"of_the_future"`, `"general"`: `"other"`} {
		if _, err := format1(t, old, damaged); err == nil {
			t.Errorf("%s is accepted", damaged)
		}
	}
}

func TestAReasonIsWhatTheSignalDidToTheScore(t *testing.T) {
	card := Card{Bias: 1, Entries: []Entry{{"size", -0.5, 2}, {"absent", 3, 1}, {"unreachable", -2, 0.1}}}
	signals := []observe.Signal{{Name: "unreachable", Value: 1, File: "Cart.java", Line: 11}, {Name: "size", Value: 1}}
	reasons := card.Reasons(signals, terms())
	without := card.LogOdds([]observe.Signal{{Name: "unreachable"}, signals[1]})
	if r := reasons[0]; r.Text != terms()["unreachable"].High || r.Line != 11 || math.Abs(r.Effect-(card.LogOdds(signals)-without)) > 1e-9 {
		t.Errorf("the first reason is %+v", r)
	}
	if want := (Reason{Text: terms()["size"].Low, Effect: 0.5}); len(reasons) != 2 || reasons[1] != want {
		t.Errorf("got %+v, want %+v last", reasons, want)
	}
}

func TestOnTopicUndoesTheDoubt(t *testing.T) {
	card := Calibrated{Card: Card{Bias: 1, Entries: []Entry{{Name: Doubt.Name, Weight: -1.5}}}}
	got := card.Judge([]observe.Signal{{Name: Doubt.Name, Value: 2}}, 0.9).OnTopic()
	if math.Abs(got.Probability-linear.Sigmoid(1)) > 1e-9 || len(got.Reasons) > 0 {
		t.Errorf("got %+v", got)
	}
}
