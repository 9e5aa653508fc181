package train

import (
	"fmt"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/qa"
	"qtr/qa/observe"
)

func TestReadRunsKeepsOnlyWhatRunningShowed(t *testing.T) {
	const ran = `{"id": "a", "flags": [{"code": "off-topic"}, {"code": "breaks-tests"}], "run": {"broken": ["T"], "signals": {"example-crashes": 1}}}` + "\n"
	runs, err := ReadRuns("runs.jsonl", strings.NewReader(ran+`{"id": "b", "error": "no base"}`))
	if a := runs["a"]; err != nil || len(runs) != 1 || len(a.Flags) != 1 || a.Flags[0].Code != observe.BreaksTests || len(a.Signals) != 1 {
		t.Errorf("got %+v, %v", runs, err)
	}
	for text, want := range map[string]string{ran + ran: "runs.jsonl:2", `{"id": "b"}`: "holds no result"} {
		if _, err := ReadRuns("runs.jsonl", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFitRunsKeepsEachSignalsDirection(t *testing.T) {
	var rows []*RunRow
	for i := range 60 {
		r := &RunRow{Patch: &corpus.Patch{Bug: fmt.Sprint(i), Label: corpus.Incorrect}, Tested: qa.Result{Score: 0.5, Threshold: 0.3}}
		if i%2 == 0 {
			r.Label = corpus.Correct
		}
		// Here the right patches agree, as expected, and crash, which must not be learned.
		value := observe.OneIf(r.Correct() != (i%7 == 0))
		r.Run = &observe.Run{Signals: map[string]float64{"behaviour-agreement": value, "example-crashes": value}}
		r.Signals = []observe.Signal{{Name: "behaviour-agreement", Value: value}, {Name: "example-crashes", Value: value}}
		rows = append(rows, r)
	}
	card, err := FitRuns(t.Context(), rows)
	if err != nil || len(card.Entries) != 1 || card.Entries[0].Name != "behaviour-agreement" {
		t.Fatalf("got %+v, %v", card, err)
	}
	if score, _ := rows[1].With(card); score > 0.3 {
		t.Errorf("a patch that disagrees scores %v", score)
	}
	for i, r := range rows {
		if _, keep := r.With(card); r.Correct() && !keep {
			t.Errorf("text keeps every correct patch, but the signals drop number %d", i)
		}
	}
	if _, err := FitRuns(t.Context(), rows[:10]); err == nil {
		t.Error("ten rows were enough")
	}
}
