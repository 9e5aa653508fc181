package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qtr/qa/batch"
)

func candidateLine(t *testing.T, id, bug, diff string) string {
	t.Helper()
	return toJSON(t, map[string]string{"id": id, "bug": bug, "diff": diff}) + "\n"
}

func rowsByID(rows []batch.Row) map[string]batch.Row {
	byID := map[string]batch.Row{}
	for _, row := range rows {
		row.Source = ""
		byID[row.ID] = row
	}
	return byID
}

func TestRankFoldsEquivalentsInTextOnly(t *testing.T) {
	fix := contentOf(t, exampleFix)
	input := candidateLine(t, "b", "", strings.ReplaceAll(fix, "\n", "\r\n")) + candidateLine(t, "a", "", fix) + candidateLine(t, "=cmd", "", "")
	args := []string{"rank", "--bug", exampleReport, "--input", "-"}
	rows := qtrJSON[[]batch.Row](t, input, args...)
	if len(rows) != 3 || rows[0].ID != "a" || rows[1].SameAs != "a" || rows[1].Rank != 1 || rows[1].Score != rows[0].Score ||
		rows[2].Ranked != nil || !strings.Contains(rows[2].Error, "no diff") {
		t.Errorf("rows: %+v", rows)
	}
	if text := qtr(t, input, args...).stdout; strings.Count(text, "   1  ") != 1 || !strings.Contains(text, "The same change: b") || !strings.Contains(text, "error") {
		t.Errorf("text:\n%s", text)
	}
	table, err := csv.NewReader(strings.NewReader(qtr(t, input, append(args, "--format", "csv")...).stdout)).ReadAll()
	if err != nil || len(table) != 4 || table[3][0] != "'=cmd" {
		t.Errorf("csv: %q, %v", table, err)
	}
}

func TestRankIgnoresOrderAndOtherBugs(t *testing.T) {
	rank := func(lines []string) map[string]batch.Row {
		return rowsByID(qtrJSON[[]batch.Row](t, strings.Join(lines, "\n"), "rank", "--bugs", exampleIssues, "--input", "-"))
	}
	lines := strings.Split(strings.TrimSpace(contentOf(t, examplePredictions)), "\n")
	all := rank(lines)
	if len(all) != len(lines) {
		t.Fatalf("%d rows for %d lines", len(all), len(lines))
	}
	some := slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "tally-1") })
	slices.Reverse(some)
	for id, row := range rank(some) {
		if !reflect.DeepEqual(row, all[id]) {
			t.Errorf("%s changed from %+v to %+v", id, all[id].Ranked, row.Ranked)
		}
	}
}

func TestRankNeverJudgesAgainstAnotherBug(t *testing.T) {
	rows := qtrJSON[[]batch.Row](t, "", "rank", "--bug", "example__tally-2", "--bugs", exampleIssues, examplePredictions)
	for _, row := range rows {
		if (row.Ranked != nil) != (row.Bug == "example__tally-2") {
			t.Errorf("row %+v", row)
		}
	}
	got := qtr(t, "", "rank", "--bug", exampleReport, "../../examples/tbar")
	if got.status != 0 || strings.Contains(got.stdout, " error ") || !strings.Contains(got.stderr, "Durations-1") {
		t.Errorf("a tool's own name for the one bug: %+v", got)
	}
}

func TestRankUsesTheReportThatAutoCodeRoverLeft(t *testing.T) {
	run := filepath.Join(t.TempDir(), "shop__shop-7_2024-04-06_13-51-50")
	if err := os.Mkdir(run, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, contents := range map[string]string{"problem_statement.txt": "Blank text crashes\n", "extracted_patch_1.diff": contentOf(t, exampleFix)} {
		if err := os.Rename(tempFile(t, name, contents), filepath.Join(run, name)); err != nil {
			t.Fatal(err)
		}
	}
	if rows := qtrJSON[[]batch.Row](t, "", "rank", run); len(rows) != 1 || rows[0].Bug != "shop__shop-7" || rows[0].Title != "Blank text crashes" {
		t.Errorf("rows: %+v", rows)
	}
}

func TestRankDropsWhatFailsOnTheSource(t *testing.T) {
	const edit = "--- Durations.java\n+++ Durations.java\n@@\n-%s\n+%s\n"
	input := candidateLine(t, "fix", "", contentOf(t, exampleFix)) + candidateLine(t, "stale", "", fmt.Sprintf(edit, "gone();", "x();")) +
		candidateLine(t, "broken", "", fmt.Sprintf(edit, "String trimmed = text.trim();", "String trimmed = text.trim(;"))
	args := []string{"--bug", exampleReport, "--repo", "../../examples/project", "--input", "-"}
	rows := rowsByID(qtrJSON[[]batch.Row](t, input, append(args, "rank")...))
	for id, want := range map[string]string{"stale": "does not apply", "broken": "no longer parses"} {
		if row := rows[id]; !row.Rejected || row.Verdict != "drop" || row.Rank < 2 || !strings.HasPrefix(row.Reasons[0].Text, want) {
			t.Errorf("%s: %+v", id, row.Ranked)
		}
	}
	if got := qtr(t, input, append(args, "filter", "--threshold", "0")...); got.stdout != candidateLine(t, "fix", "", contentOf(t, exampleFix)) {
		t.Errorf("filter: %+v", got)
	}
}

func TestFilterKeepsTheFormOfItsInput(t *testing.T) {
	record := `{"instance_id": "example__tally-1",  "own": [1], "model_patch": ` + toJSON(t, contentOf(t, exampleFix)) + "}"
	for name, input := range map[string]string{
		"lines": record + "\n", "array": "[\n" + record + "\n]\n", "keyed": "{\n\"example__tally-1\": " + record + "\n}\n", "diff": contentOf(t, exampleFix),
	} {
		if got := qtr(t, input, "filter", "--bug", "example__tally-1", "--bugs", exampleIssues, "--threshold", "0", "-"); got.stdout != input {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestFilterTrimsAToolsReport(t *testing.T) {
	type toolReport struct {
		Seed    int                 `json:"seed"`
		Patches []map[string]string `json:"patches"`
	}
	fix := map[string]string{"patch": contentOf(t, exampleFix), "own": "kept"}
	input := toJSON(t, toolReport{7, []map[string]string{{"patch": ""}, fix}})
	got := qtrJSON[toolReport](t, input, "filter", "--bug", exampleReport, "--top", "1", "-")
	if want := (toolReport{7, []map[string]string{fix}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFilterTopCopyAndGate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "kept")
	args := []string{"filter", "--bug", exampleReport, exampleCandidates}
	got := qtr(t, "", append(args, "--top", "2", "--copy-to", dir, "--require", "2")...)
	kept := strings.Fields(got.stdout)
	best := qtrJSON[[]batch.Row](t, "", "rank", "--bug", exampleReport, exampleCandidates)
	if got.status != 0 || !slices.Equal(kept, []string{best[0].ID, best[1].ID}) {
		t.Fatalf("%+v", got)
	}
	for _, path := range kept {
		if contentOf(t, filepath.Join(dir, filepath.Base(path))) != contentOf(t, path) {
			t.Errorf("the copy of %s differs", path)
		}
	}
	for want, commands := range map[int][][]string{
		statusGate:   {append(args, "--top", "2", "--require", "3"), append(args, "--top", "2", "--threshold", "1", "--require", "1"), {"filter", "--bug", exampleReport, "--require", "1", t.TempDir()}},
		statusUsage:  {append(args, "--top", "0"), {"filter", "--bug", exampleReport}, {"rank", exampleFix}, {"rank", "--bug", "-", "-"}},
		statusFailed: {{"rank", "--bug", exampleReport, t.TempDir()}, {"rank", "--bug", exampleReport, "typo.diff"}, append(args, "--copy-to", exampleFix)},
	} {
		for _, command := range commands {
			if got := qtr(t, "", command...); got.status != want {
				t.Errorf("%v: %+v, want status %d", command, got, want)
			}
		}
	}
}
