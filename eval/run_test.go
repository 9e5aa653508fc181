package eval

import (
	"testing"

	"qtr/data/corpus"
	"qtr/internal/evaltest"
	"qtr/qa/observe"
	"qtr/qa/train"
)

func TestRunsAreMeasuredBesideTextAlone(t *testing.T) {
	c, runs := evaltest.Corpus(), train.Runs{}
	for _, p := range c.Patches {
		agreement := observe.Signal{Name: "behaviour-agreement", Value: observe.OneIf(p.Correct())}
		e := observe.Evidence{
			Run: &observe.Run{Signals: map[string]float64{agreement.Name: agreement.Value}}, Signals: []observe.Signal{agreement},
			Behaviour: 1, Witnesses: []observe.Witness{{Input: "parse(null)", Result: string(p.Label)}},
		}
		if p.ID == "Lang-1_1" {
			e.Flags = []observe.Flag{{Code: observe.BreaksTests}}
		}
		if p.Origin != corpus.Developer {
			runs[p.ID] = e
		}
	}
	result, err := Runs(t.Context(), c, runs, small(Tools, defaultName))
	if err != nil {
		t.Fatal(err)
	}
	// The sections are the two eras of agents, then the tools.
	expect(t, result, "runs-1", "AUC", withRuns, 1)
	expect(t, result, "runs-3", "Correct kept by the verdict", withRuns, 11.0/12)
	expect(t, result, "runs-3-findings", "Correct patches that a run flags", "count", 1)
	expect(t, result, "runs-3-findings", "Bugs with both labels left, where a witness parts them", "count", 11)
	if result.Rows != len(runs) || len(result.Predictions) != 3*len(runs) {
		t.Errorf("%d rows and %d predictions of %d runs", result.Rows, len(result.Predictions), len(runs))
	}
}
