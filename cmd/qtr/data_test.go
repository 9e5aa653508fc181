package main

import (
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/curate"
	"qtr/internal/git/gittest"
)

func TestDataImportStatsAndCheck(t *testing.T) {
	dir, named := filepath.Join(t.TempDir(), "corpus"), t.TempDir()
	fix, _ := filepath.Abs(exampleFix)
	table := tempFile(t, "rows.csv", "bug,title,label,patch_file\nA-1,Blank passes,correct,"+fix+"\nA-2,Other,incorrect,"+fix+"\nA-2,,correct,"+fix+"\n")
	if got := qtrJSON[curate.Tally](t, "", "data", "import", "table", table, "--corpus", dir); got != (curate.Tally{Bugs: 2, Reports: 2, Patches: 3, Conflicts: 1}) {
		t.Errorf("import: got %+v", got)
	}
	stats := qtrJSON[curate.Stats](t, "", "data", "stats", dir)
	if stats.Bugs != 2 || stats.Counts[0] != (curate.Count{By: "file", Name: "patches", Rows: 3, Correct: 2, Incorrect: 1, Bugs: 2, MixedBugs: 1}) || stats.Counts[1].Rows != 1 {
		t.Errorf("stats: got %+v", stats)
	}
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"check", dir}, 0, "patches.jsonl.gz:3:"},
		{[]string{"check", "--corpus", dir, "--strict"}, statusGate, "[conflict]"},
		{[]string{"check", filepath.Dir(tempFile(t, "patches.jsonl", "\n{"))}, statusFailed, "patches.jsonl:2: not valid JSON"},
		{[]string{"stats", t.TempDir()}, statusFailed, "no corpus"},
		{[]string{"import", "folder", t.TempDir(), "--corpus", dir}, statusFailed, "nothing to add"},
		{[]string{"import", "table", table, "--set", "paper", "--corpus", dir}, statusUsage, "another name"},
		{[]string{"import", "table", table, "--set", "shop", "--corpus", dir}, 0, "A-1 is already in another data set"},
		{[]string{"import", "table", table, "--set", "shop", "--corpus", named}, 0, "patches 3"},
		{[]string{"stats", named}, 0, "protocol  shop"},
		{[]string{"check", named}, 0, "shop-patches.jsonl.gz:3:"},
		{[]string{"fetch", "--mirror", t.TempDir(), "--corpus", dir}, statusFailed, "rjust/defects4j"},
		{[]string{"import", "tabel"}, statusUsage, "unknown command"},
		{[]string{"mine", "--repo", gittest.New(t).Dir, "--corpus", dir}, statusUsage, "name the repository's tracker"},
	} {
		t.Setenv("JIRA_URL", "")
		if got := qtr(t, "", append([]string{"data"}, test.args...)...); got.status != test.status || !strings.Contains(got.stdout+got.stderr, test.want) {
			t.Errorf("%v: got %+v", test.args, got)
		}
	}
}
