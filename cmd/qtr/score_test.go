package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/internal/git/gittest"
	"qtr/qa"
)

func scoreExample(t *testing.T, diff string, flags ...string) qa.Result {
	t.Helper()
	return qtrJSON[qa.Result](t, diff, append([]string{"score", "--bug", exampleReport, "--patch", "-"}, flags...)...)
}

func TestScorePrintsTheContract(t *testing.T) {
	fields := qtrJSON[map[string]any](t, "", "score", "--bug", exampleReport, "--patch", exampleFix)
	for _, name := range strings.Fields("bug title score verdict relevance description reasons files added removed model") {
		if fields[name] == nil {
			t.Errorf("no %s in %v", name, fields)
		}
	}
	if fields["verdict"] != "keep" || fields["files"] != 1.0 || fields["added"] != 3.0 || fields["removed"] != 0.0 {
		t.Errorf("the example gave %v", fields)
	}
	for format, wanted := range map[string][]string{
		"text": {"Durations.parse throws", "Verdict      keep", "Attention    ", "Reasons      "},
		"csv":  {"bug,title,score,verdict,", ",keep,"},
	} {
		got := qtr(t, "", "score", "--bug", exampleReport, "--patch", exampleFix, "--format", format)
		for _, want := range wanted {
			if !strings.Contains(got.stdout, want) {
				t.Errorf("%s lacks %q: %+v", format, want, got)
			}
		}
	}
}

func TestScoreFromJiraEqualsScoreFromFile(t *testing.T) {
	title, body, _ := strings.Cut(strings.TrimPrefix(contentOf(t, exampleReport), "# "), "\n")
	jira := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/rest/api/2/issue/TIME-12" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		markup := strings.NewReplacer("```", "{noformat}", "`", "").Replace(body)
		_ = json.NewEncoder(w).Encode(map[string]any{"key": "TIME-12", "fields": map[string]string{"summary": title, "description": markup}})
	}))
	defer jira.Close()
	got := qtrJSON[qa.Result](t, "", "score", "--bug", "TIME-12", "--jira", jira.URL, "--refresh", "--patch", exampleFix)
	if want := scoreExample(t, contentOf(t, exampleFix)); got.Bug != "TIME-12" || got.Title != title || got.Relevance != want.Relevance {
		t.Errorf("from Jira %+v\nfrom the file %+v", got, want)
	}
}

func TestScoreIgnoresHowThePatchIsWritten(t *testing.T) {
	diff := contentOf(t, exampleFix)
	want := scoreExample(t, diff)
	parsed, err := patch.Parse([]byte(diff))
	if err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string]qa.Result{
		"CRLF and BOM":   scoreExample(t, "\ufeff"+strings.ReplaceAll(diff, "\n", "\r\n")),
		"fenced":         scoreExample(t, "Here is the fix:\n```diff\n"+diff+"```\n"),
		"path prefix":    scoreExample(t, strings.NewReplacer("a/src", "/work/buggy/src", "b/src", "/work/fixed/src").Replace(diff)),
		"qualified name": scoreExample(t, strings.Replace(diff, "new Illegal", "new java.lang.Illegal", 1)),
		"comment":        scoreExample(t, strings.Replace(diff, "isEmpty()) {", "isEmpty()) { // This fix is correct: Durations.parse threw on a blank string.", 1)),
		"reversed twice": scoreExample(t, parsed.Reverse().String(), "--reverse"),
	} {
		if got.Score != want.Score || got.Description != want.Description {
			t.Errorf("%s: %v for %q, want %v for %q", name, got.Score, got.Description, want.Score, want.Description)
		}
	}
}

func TestScoreTriesThePatchOnTheSource(t *testing.T) {
	diff := contentOf(t, exampleFix)
	if got := scoreExample(t, diff, "--repo", "../../examples/project"); got.Verdict != qa.Keep || !strings.Contains(got.Description, "Durations.parse") {
		t.Errorf("the fix gave %+v", got)
	}
	broken := strings.Replace(diff, "isEmpty()) {", "isEmpty( {", 1)
	if got := scoreExample(t, broken, "--repo", "../../examples/project"); got.Verdict != qa.Drop || !strings.Contains(got.Reasons[0].Text, "no longer parses") {
		t.Errorf("broken syntax gave %+v", got)
	}
}

func TestScoreReadsACommit(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", map[string]string{"unit.py": "def unit(text):\n    return text[-1]\n"})
	repo.Commit("Reject blank durations", map[string]string{"unit.py": "def unit(text):\n    return text[-1:]\n"})
	got := qtrJSON[qa.Result](t, "", "score", "--bug", exampleReport, "--repo", repo.Dir, "--commit", "HEAD")
	if got.Description != "Reject blank durations" || got.Counts != (patch.Counts{Files: 1, Added: 1, Removed: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestScoreFailsInOneLine(t *testing.T) {
	bugs := tempFile(t, "bugs.jsonl", `{"id": "A-1", "title": "It crashes"}`)
	for want, test := range map[string]struct {
		status int
		flags  []string
	}{
		"no such file":        {1, []string{"--patch", "missing.diff"}},
		"the patch is empty":  {1, []string{"--patch", "-"}},
		"no diff":             {1, []string{"--patch", exampleReport}},
		"A-2":                 {1, []string{"--bugs", bugs, "--bug", "A-2"}},
		"damaged":             {1, []string{"--model", exampleFix}},
		"--commit needs":      {2, []string{"--commit", "HEAD"}},
		"only once":           {2, []string{"--bug", "-", "--patch", "-"}},
		"from 0 to 1":         {2, []string{"--threshold", "NaN"}},
		"not both":            {2, []string{"--threshold", "0.5", "--recall", "0.8"}},
		"use one of":          {2, []string{"--format", "xml"}},
		"unknown flag: --foo": {2, []string{"--foo"}},
	} {
		got := qtr(t, "", append([]string{"score", "--bug", exampleReport, "--patch", exampleFix}, test.flags...)...)
		if got.status != test.status || got.stdout != "" || !strings.Contains(got.stderr, want) || strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("%v: %+v, want status %d and %q", test.flags, got, test.status, want)
		}
	}
}
