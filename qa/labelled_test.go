package qa

import (
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/changetest"
)

// A labelledBug's first candidate is its fix.
type labelledBug struct {
	*report.Report
	candidates []Candidate
}

func hunk(id, file, lines string) Candidate {
	return Candidate{ID: id, Patch: &patch.Patch{Files: []patch.File{changetest.File(file, lines)}}}
}

func labelledBugs(t *testing.T) (bugs []labelledBug) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/labelled.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		if first, rest, _ := strings.Cut(strings.TrimSuffix(string(file.Data), "\n"), "\n"); path.Base(file.Name) == "report" {
			bugs = append(bugs, labelledBug{Report: report.New(first, rest)})
		} else {
			bug := &bugs[len(bugs)-1]
			bug.candidates = append(bug.candidates, hunk(file.Name, first, rest))
		}
	}
	return bugs
}

func TestTheShippedModelKeepsEachFixAndPutsItFirst(t *testing.T) {
	model, first, contested := openModel(t, "default"), 0, 0
	for _, bug := range labelledBugs(t) {
		fix := bug.candidates[0]
		if got := score(t, model, Settings{}, bug.Report, fix); got.Verdict != Keep || len(got.Flags) > 0 {
			t.Errorf("%s: %+v", fix.ID, got)
		}
		ranked, err := model.Rank(t.Context(), bug.Report, bug.candidates)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range ranked {
			t.Logf("%s: %v (%v alone), %s", r.ID, r.Score, r.ScoreAlone, r.Verdict)
			if r.ID == fix.ID && r.Verdict != Keep {
				t.Errorf("%s is dropped beside the wrong patches: %+v", fix.ID, r)
			}
		}
		if len(ranked) > 1 {
			if contested++; ranked[0].ID == fix.ID {
				first++
			}
		}
	}
	if first < contested-1 {
		t.Errorf("the fix came first for %d of %d bugs", first, contested)
	}
}

func TestTheShippedModelDropsFixesOfOtherBugs(t *testing.T) {
	model, bugs := openModel(t, "default"), labelledBugs(t)
	kept, pairs := 0, 0
	for _, bug := range bugs {
		for _, other := range bugs {
			if other.Report == bug.Report {
				continue
			}
			if pairs++; score(t, model, Settings{}, bug.Report, other.candidates[0]).Verdict == Keep {
				kept++
				t.Logf("%s is kept for %q", other.candidates[0].ID, bug.Title)
			}
		}
	}
	if 100*kept > 8*pairs {
		t.Errorf("%d of %d are kept", kept, pairs)
	}
}
