package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/data/report"
)

func ids(rows []*Patch) string {
	var names []string
	for _, row := range rows {
		names = append(names, row.ID)
	}
	return strings.Join(names, " ")
}

func TestVersion1LoadsAndSurvivesASave(t *testing.T) {
	dir := "testdata/v1"
	for range 2 {
		c, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got := ids(c.ToolRows()) + "|" + ids(c.Rows(SWE)) + "|" + ids(c.DeveloperFixes()); got != "first bare|agent|fix" {
			t.Errorf("got rows %s", got)
		}
		if len(c.Bug("Cart-1").Visible().FailingTests) != 1 || len(c.Bug("shop__shop-1").Visible().FailingTests) != 0 {
			t.Error("only SWE-bench's failing tests are hidden")
		}
		if pair := c.Pairs[0]; *pair.BATS00 != 0 || pair.PatchSim != nil || c.PeerVerdicts[0].Verdicts["Detector"] != 1 || c.Bug("Cart-2").Group != "Cart-2" {
			t.Errorf("got %+v, %+v", pair, c.PeerVerdicts[0])
		}
		if dir = t.TempDir(); c.Save(dir) != nil {
			t.Fatal("cannot save")
		}
	}
}

func TestNamedSetsLoadAndSaveApart(t *testing.T) {
	c, dir := new(Corpus), t.TempDir()
	for _, set := range []string{"", "kotlin", "my-agents"} {
		c.AddBug(&Bug{Report: report.Report{ID: "bug" + set, Title: "Crash"}, Set: set})
		c.Patches = append(c.Patches, &Patch{ID: "patch" + set, Bug: "bug" + set, Label: Correct, Diff: "+a", Set: set})
	}
	c.AddBug(&Bug{Report: report.Report{ID: "untried"}, Set: "empty"})
	if err := errors.Join(c.Save(dir), os.WriteFile(filepath.Join(dir, "old-bugs.jsonl"), []byte("a stray copy"), 0o644)); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(loaded.Sets(), ids(loaded.ToolRows()), "|", ids(loaded.Rows("my-agents"))); got != "[empty kotlin my-agents]patch|patchmy-agents" {
		t.Errorf("got %s", got)
	}
	if !slices.Contains(Files(dir), filepath.Join(dir, "kotlin-patches.jsonl.gz")) {
		t.Errorf("the files are %v", Files(dir))
	}
}

func TestSaveKeepsUsersOwnFields(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "bugs.jsonl")
	if err := os.WriteFile(path, []byte(`{"id": "A", "title": "Old", "team": {"name": "core"}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	c, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	c.Bug("A").Title = "New"
	err = c.Save(dir)
	if saved, _ := os.ReadFile(path); err != nil || string(saved) != `{"group":"A","id":"A","team":{"name":"core"},"title":"New"}`+"\n" {
		t.Errorf("got %s, %v", saved, err)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"corpus.json", `{"format": 2}`, "upgrade qtr"},
		{"swe-patches.jsonl", strings.Repeat("{}\n", 2*maxBadRows), "the rest was not read"},
		{"patches.jsonl.gz", "", "remove one"},
		{"swe-bugs.jsonl", "\n" + `{"id": "Cart-1"}`, `swe-bugs.jsonl:2: id "Cart-1" is already used`},
		{"swe-patches.jsonl", `{"id": "p", "bug": "Nope", "label": "correct", "diff": "x"}`, `swe-patches.jsonl:1: bug "Nope"`},
		{"swe-patches.jsonl", `{"id": "p", "bug": "Cart-1", "label": "plausible", "diff": "x"}`, `"label" is "plausible"`},
		{"swe-patches.jsonl", `{"id": "p", "bug": "Cart-1", "label": "correct"}`, `"diff" is missing`},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, test.file), []byte(test.content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestLabelsAndOriginsIgnoreLetterCase(t *testing.T) {
	var row Patch
	if err := json.Unmarshal([]byte(`{"label": " CORRECT ", "origin": "LLM"}`), &row); err != nil || row.Label != Correct || row.Origin != LLM {
		t.Errorf("got %+v, %v", row, err)
	}
}
