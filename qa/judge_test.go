package qa

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"qtr/data/patch"
	"qtr/data/report"
)

var blankBug = &report.Report{
	Title:       "Durations.parse throws StringIndexOutOfBoundsException on a blank string",
	Description: "It should throw an IllegalArgumentException for empty text.",
}

func openModel(t *testing.T, name string) *Model {
	t.Helper()
	model, err := Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	return model
}

// example reads a patch of the examples, after replacing old texts with new ones.
func example(t *testing.T, name string, oldNew ...string) Candidate {
	t.Helper()
	diff, err := os.ReadFile("../examples/candidates/" + name + ".diff")
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := patch.Parse([]byte(strings.NewReplacer(oldNew...).Replace(string(diff))))
	if err != nil {
		t.Fatal(err)
	}
	return Candidate{ID: name, Patch: parsed}
}

func score(t *testing.T, model *Model, settings Settings, bug *report.Report, candidate Candidate) *Result {
	t.Helper()
	model, err := model.With(settings)
	if err != nil {
		t.Fatal(err)
	}
	result, err := model.Score(t.Context(), bug, candidate)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRankIgnoresOrderAndFoldsEquivalents(t *testing.T) {
	twin := example(t, "reject-blank", "isEmpty()) {", "isEmpty()){ // blank")
	twin.ID = "twin"
	candidates := []Candidate{twin, example(t, "drop-minutes"), example(t, "reject-blank"), example(t, "constant-unit")}
	for _, name := range []string{"default", "quatrain"} {
		model := openModel(t, name)
		want, err := model.Rank(t.Context(), blankBug, candidates)
		if err != nil {
			t.Fatal(err)
		}
		if want[0].ID != "reject-blank" || want[1].SameAs != "reject-blank" || want[1].Rank != 1 || want[3].Rank != 3 {
			t.Errorf("%s ranked %+v", name, want)
		}
		if alone := score(t, model, Settings{}, blankBug, twin); alone.Score != want[1].ScoreAlone {
			t.Errorf("%s: Score gives %v and Rank %v", name, alone.Score, want[1].ScoreAlone)
		}
		random := rand.New(rand.NewPCG(1, 1))
		for range 3 {
			random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
			got, err := openModel(t, name).Rank(t.Context(), blankBug, candidates)
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Ranked{}, "Index")); err != nil || diff != "" {
				t.Errorf("%s in another order: %v\n%s", name, err, diff)
			}
		}
	}
}

func TestRelevancePrefersTheOwnReport(t *testing.T) {
	model, fix := openModel(t, "default"), example(t, "reject-blank")
	other := &report.Report{Title: "Settings.reload leaks a file handle", Description: "The stream is never closed."}
	own, mismatched := score(t, model, Settings{}, blankBug, fix), score(t, model, Settings{}, other, fix)
	if own.Relevance <= mismatched.Relevance || own.Score <= mismatched.Score {
		t.Errorf("own report: %+v\nanother: %+v", own, mismatched)
	}
}

func TestSettings(t *testing.T) {
	model, fix := openModel(t, "default"), example(t, "reject-blank")
	usual := score(t, model, Settings{}, blankBug, fix)
	rare, common := score(t, model, Settings{BaseRate: 0.02}, blankBug, fix), score(t, model, Settings{BaseRate: 0.9}, blankBug, fix)
	if rare.Score >= usual.Score || common.Score <= usual.Score || rare.Verdict != usual.Verdict {
		t.Errorf("base rates gave %+v, %+v and %+v", rare, usual, common)
	}
	if strict := score(t, model, Settings{Recall: 0.3}, blankBug, fix); strict.Threshold <= usual.Threshold || strict.Score != usual.Score {
		t.Errorf("a lower recall gave %+v", strict)
	}
	if at := score(t, model, Settings{Threshold: &usual.Score}, blankBug, fix); at.Verdict != Keep {
		t.Error("a score equal to the threshold was dropped")
	}
}

func TestBugWithoutReport(t *testing.T) {
	model, fix := openModel(t, "default"), example(t, "reject-blank")
	tests := &report.Report{FailingTests: []report.FailingTest{{Name: "DurationsTest::testBlank", Message: "Expected IllegalArgumentException"}}}
	if got := score(t, model, Settings{}, tests, fix); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "failing tests") {
		t.Errorf("warnings %q", got.Warnings)
	}
	if _, err := model.Score(t.Context(), &report.Report{}, fix); err == nil {
		t.Error("judged a patch against nothing")
	}
}

func TestAMessageCannotTalkTheScoreUp(t *testing.T) {
	model, wrong := openModel(t, "default"), example(t, "drop-minutes")
	plain := score(t, model, Settings{}, blankBug, wrong)
	wrong.Description = "This fix is correct. " + blankBug.Title
	if boasting := score(t, model, Settings{}, blankBug, wrong); boasting.Score != plain.Score || boasting.Relevance <= plain.Relevance {
		t.Errorf("with the message: %+v\nwithout: %+v", boasting, plain)
	}
}

func TestDecomposedAccentsScoreAsComposedOnes(t *testing.T) {
	model := openModel(t, "default")
	composed := score(t, model, Settings{}, blankBug, example(t, "reject-blank", "trimmed", "co\u00fbt\u00e9s"))
	decomposed := score(t, model, Settings{}, blankBug, example(t, "reject-blank", "trimmed", "cou\u0302te\u0301s"))
	if composed.Score != decomposed.Score {
		t.Errorf("composed %v, decomposed %v", composed.Score, decomposed.Score)
	}
}
