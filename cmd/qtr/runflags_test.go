package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/qa"
	"qtr/qa/batch"
)

const ordinal = "../../examples/ordinal/"

func rankOrdinal(flags ...string) []string {
	return append([]string{"rank", "--bug", ordinal + "report.md", "--repo", ordinal + "project", ordinal + "patches"}, flags...)
}

func TestRunCatchesTheExamplesWrongPatches(t *testing.T) {
	if _, err := checkSandbox(t.Context(), ""); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	got := qtr(t, "", rankOrdinal("--run", "go test ./...", "--run-budget", "20m", "--format", "jsonl")...)
	rows := map[string]batch.Row{}
	for line := range strings.Lines(got.stdout) {
		row := fromJSON[batch.Row](t, line)
		rows[strings.TrimSuffix(filepath.Base(row.ID), ".diff")] = row
	}
	if got.status != 0 || len(rows) != 5 {
		t.Fatalf("%+v", got)
	}
	for name, code := range map[string]qa.FlagCode{"above-ten": "breaks-tests", "eleven-and-twelve": "does-not-fix"} {
		if row := rows[name]; row.Verdict != qa.Drop || !slices.ContainsFunc(row.Flags, func(f qa.Flag) bool { return f.Code == code }) {
			t.Errorf("%s: want %s, got %+v", name, code, row.Flags)
		}
	}
	right, wrong := rows["last-two-digits"], rows["teens-only"]
	if right.Rank != 1 || right.Verdict != qa.Keep || !slices.Contains(right.Basis, qa.RunBasis) || right.Behaviour != rows["tens-digit"].Behaviour {
		t.Errorf("the right patch: %s", toJSON(t, right))
	}
	if wrong.Behaviour == right.Behaviour || !slices.Contains(wrong.Witnesses, qa.Witness{Input: "Format(111)", Result: `"111st"`}) {
		t.Errorf("the wrong patch that passes the tests: %s", toJSON(t, wrong))
	}
}

func TestRunRefusesWithoutASandbox(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if got := qtr(t, "", rankOrdinal("--run", "true")...); got.status == 0 || !strings.Contains(got.stderr, "--no-sandbox") || got.stdout != "" {
		t.Errorf("%+v", got)
	}
	if got := qtr(t, "", "doctor"); !strings.Contains(got.stdout, "warning sandbox") {
		t.Errorf("%+v", got)
	}
}

func TestRunFlagsThatMakeNoSense(t *testing.T) {
	for want, args := range map[string][]string{
		"--no-sandbox needs": rankOrdinal("--no-sandbox"),
		"--repo":             {"rank", "--bug", ordinal + "report.md", ordinal + "patches", "--run", "true"},
		"is empty":           rankOrdinal("--run", " "),
		"negative":           rankOrdinal("--run", "true", "--run-budget", "-1s"),
		"above 0":            rankOrdinal("--run", "true", "--run-memory", "0"),
		"cannot mount":       rankOrdinal("--run", "true", "--run-mount", "no-such-folder"),
		"not a variable":     rankOrdinal("--run", "true", "--run-env", "=1"),
	} {
		if got := qtr(t, "", args...); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%v: want %q, got %+v", args, want, got)
		}
	}
}
