package curate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/internal/jsonl"
)

func replacing(code string) string {
	return "--- a/Cart.java\n+++ b/Cart.java\n@@ -1 +1 @@\n-old();\n+" + code + "\n"
}

func bug(id, title string) corpus.Bug {
	return corpus.Bug{Report: report.Report{ID: id, Title: title}}
}

// build runs one import into dir and returns the corpus as it then loads.
func build(t *testing.T, dir string, add func(*Builder)) (*corpus.Corpus, Tally) {
	t.Helper()
	b, err := Open(t.Context(), dir, func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	add(b)
	if err := errors.Join(b.Save(t.Context()), b.Close()); err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c, b.Tally
}

func TestEqualChangesMergeInAnyOrder(t *testing.T) {
	rows := []corpus.Patch{
		{Bug: "A", Label: corpus.Correct, Origin: corpus.Developer, Tool: "Developer", Diff: replacing("fix(); // why"), Message: "Fix it"},
		{Bug: "A", Label: corpus.Correct, Origin: corpus.APR, Tool: "TBar", Diff: replacing("  fix( );")},
	}
	for range 2 {
		dir := t.TempDir()
		var c *corpus.Corpus
		for _, row := range slices.Concat(rows, rows) {
			c, _ = build(t, dir, func(b *Builder) {
				b.AddBug(bug("A", "Title"))
				b.AddPatch("here", row)
			})
		}
		got := c.Patches[0]
		if len(c.Patches) != 1 || got.Tool != "TBar" || len(got.Tools) != 2 || got.Diff != replacing("  fix( );") || got.DeveloperFix() != replacing("fix(); // why") || got.Message != "Fix it" {
			t.Errorf("got %d rows, the first %+v", len(c.Patches), got)
		}
		slices.Reverse(rows)
	}
}

func TestConflictsAreKeptButNotUsed(t *testing.T) {
	c, tally := build(t, t.TempDir(), func(b *Builder) {
		b.AddBug(bug("A", "Title"))
		b.AddPatch("1", corpus.Patch{ID: "p", Bug: "A", Label: corpus.Correct, Diff: replacing("x();")})
		b.AddPatch("2", corpus.Patch{ID: "p", Bug: "A", Label: corpus.Incorrect, Diff: replacing("x();")})
		b.AddPatch("3", corpus.Patch{ID: "p", Bug: "A", Label: corpus.Incorrect, Diff: replacing("y(\"caf\xe9\");")})
		b.AddPatch("4", corpus.Patch{Bug: "A", Label: corpus.Incorrect, Diff: "no diff"})
	})
	used := c.ToolRows()
	if tally != (Tally{Bugs: 1, Reports: 1, Patches: 3, Conflicts: 1, Skipped: 1}) || len(used) != 1 || used[0].ID != "p~3" || !strings.Contains(used[0].Diff, "café") {
		t.Errorf("got %+v and %+v", tally, used)
	}
}

func TestTwinBugsShareAGroup(t *testing.T) {
	c, _ := build(t, t.TempDir(), func(b *Builder) {
		b.AddBug(bug("C", "Total is wrong"))
		b.AddBug(bug("B", "total is *wrong*")).URL = "https://example.org/1"
		b.AddBug(bug("D", "Other words")).URL = "https://example.org/1/"
		b.AddBug(bug("A", "")).Reserved = true
		b.AddBug(bug("E", ""))
		for _, id := range []string{"A", "D"} {
			b.AddPatch(id, corpus.Patch{Bug: id, Label: corpus.Correct, Origin: corpus.Developer, Diff: replacing("fix();")})
		}
	})
	var got []string
	for _, bug := range c.Bugs {
		got = append(got, fmt.Sprint(bug.Group, bug.Reserved))
	}
	if want := []string{"Atrue", "Atrue", "Atrue", "Atrue", "Efalse"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestImportsTakeTurns(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, func(b *Builder) {
		b.AddBug(bug("A", "Title"))
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if _, err := Open(ctx, dir, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second builder: got %v", err)
		}
	})
}

func TestCheckNamesFileAndLine(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(
		jsonl.WriteFile(filepath.Join(dir, "bugs.jsonl"), []corpus.Bug{bug("A", "Same"), bug("B", "Same"), bug("C", "")}),
		jsonl.WriteFile(filepath.Join(dir, "patches.jsonl"), []any{
			corpus.Patch{ID: "1", Bug: "A", Label: corpus.Correct, Diff: replacing("x();")},
			corpus.Patch{ID: "2", Bug: "A", Label: corpus.Incorrect, Diff: replacing("x( );")},
			corpus.Patch{ID: "3", Bug: "A", Label: corpus.Correct, Diff: replacing("x(); // again")},
			"not a row",
			corpus.Patch{ID: "5", Bug: "Z", Label: corpus.Correct, Diff: "words"},
		}))
	if err != nil {
		t.Fatal(err)
	}
	findings, err := Check(t.Context(), dir)
	var got []string
	for _, finding := range findings {
		place, _, _ := strings.Cut(strings.TrimPrefix(finding.Message, dir+string(filepath.Separator)), ": ")
		got = append(got, string(finding.Kind)+" "+place)
	}
	want := []string{
		"bad-row patches.jsonl:4", "bad-row patches.jsonl:5", "bad-row patches.jsonl:5",
		"leak bugs.jsonl:2", "conflict patches.jsonl:2", "duplicate patches.jsonl:3", "no-report bugs.jsonl:3",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
