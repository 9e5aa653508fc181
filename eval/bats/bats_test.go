package bats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/qa"
)

// compass embeds code as the direction that it names.
func compass(_ context.Context, code []string) ([][]float32, error) {
	vectors := make([][]float32, len(code))
	for i, text := range code {
		vectors[i] = []float32{float32(strings.Count(text, "east") - strings.Count(text, "west")), float32(strings.Count(text, "north"))}
	}
	return vectors, nil
}

func adding(call string) string {
	return "--- a/A.java\n+++ b/A.java\n@@ -1,1 +1,2 @@\n start();\n+" + call + "();\n"
}

func failing(id, source string) report.Report {
	return report.Report{ID: id, Title: "title of " + id, FailingTests: []report.FailingTest{{Source: source}}}
}

// history makes a model from pairs of a test and its fix. The bugs are B-0, B-1 and so on.
func history(t *testing.T, cutoff float64, pairs ...[2]string) *Model {
	t.Helper()
	c := new(corpus.Corpus)
	for i, pair := range pairs {
		id := fmt.Sprint("B-", i)
		c.Bugs = append(c.Bugs, &corpus.Bug{Report: failing(id, pair[0]), TrackerID: "KEY-" + id})
		c.Patches = append(c.Patches, &corpus.Patch{Bug: id, Origin: corpus.Developer, Diff: adding(pair[1])})
	}
	c.Index()
	model, err := New(t.Context(), c, compass, cutoff)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// judge ranks patches that each add a call, and are named for it.
func judge(t *testing.T, model *Model, bug *report.Report, calls ...string) []qa.Ranked {
	t.Helper()
	task := qa.Task{Bug: bug}
	for _, call := range calls {
		parsed, err := patch.Parse([]byte(adding(call)))
		if err != nil {
			t.Fatal(err)
		}
		task.Candidates = append(task.Candidates, qa.Candidate{ID: call, Patch: parsed})
	}
	ranked, err := model.Judge(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	return ranked
}

func TestScoresAgainstTheCentroidOfSimilarTests(t *testing.T) {
	// The second fix is longer but counts the same, and the third test is below the cut-off.
	model := history(t, 0.6, [2]string{"north", "east"}, [2]string{"north", "north_north"}, [2]string{"east", "west"})
	bug := failing("new", "north")
	ranked := judge(t, model, &bug, "west", "nowhere", "north_east")
	for i, want := range []struct {
		id      string
		score   float64
		verdict qa.Verdict
	}{{"north_east", 1, qa.Keep}, {"west", 1 / (2 + math.Sqrt2/2), qa.Drop}, {"nowhere", 1.0 / 3, qa.Drop}} {
		if got := ranked[i]; got.ID != want.id || got.Rank != i+1 || math.Abs(got.Score-want.score) > 1e-6 || got.Verdict != want.verdict {
			t.Errorf("place %d = %+v, want %+v", i+1, got, want)
		}
	}
}

func TestOnlyTheFiveNearestCount(t *testing.T) {
	near := [2]string{"north", "east"}
	model, bug := history(t, 0, [2]string{"west", "north"}, near, near, near, near, near), failing("new", "north")
	if result := judge(t, model, &bug, "east")[0]; result.Score != 1 {
		t.Errorf("result = %+v", result)
	}
}

func TestAbstainsRatherThanSeeItsOwnFix(t *testing.T) {
	model := history(t, 0.6, [2]string{"north", "east"}, [2]string{"west", "west"})
	byID, byTitle := failing("B-0", "north"), failing("file.md", "north")
	byID.Title, byTitle.Title = "edited", "title of B-0"
	for name, bug := range map[string]report.Report{
		"own id": byID, "own key": failing("key-b-0", "north"), "own title": byTitle, "no test": failing("new", " "),
	} {
		if err := judge(t, model, &bug, "east")[0].Err; !errors.Is(err, ErrAbstains) {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}
