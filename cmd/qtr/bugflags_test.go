package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestBugFlags(t *testing.T) {
	jira := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"fields": {"summary": "From Jira"}}`)
	}))
	defer jira.Close()
	t.Setenv("QTR_CACHE", t.TempDir())
	t.Setenv("JIRA_URL", jira.URL)
	bugs := tempFile(t, "bugs.jsonl", `{"id": "Lang-7", "tracker_id": "LANG-822", "title": "From the file"}`+"\n"+`{"id": "Chart-3"}`)
	tests := tempFile(t, "tests.txt", "--- a.T::m\nError\n")
	for want, args := range map[string][]string{
		"LANG-822|From the file|0":        {"--bug", "LANG-822", "--bugs", bugs},
		"LANG-7|From Jira|0":              {"--bug", "LANG-7", "--bugs", bugs, "--jira", jira.URL},
		"stdin|From standard input|1":     {"--bug", "-", "--tests", tests},
		"||1":                             {"--tests", tests},
		`it has Lang-7 ("From the file")`: {"--bug", "LANG-7", "--bugs", bugs},
		"neither a report nor failing":    {"--bug", "Chart-3", "--bugs", bugs},
		"--bug missing.md: no such file":  {"--bug", "missing.md"},
		"is a folder":                     {"--bug", t.TempDir()},
		"name the bug with --bug":         {"--bugs", bugs},
		"the Jira is not an address":      {"--bug", "A-1", "--jira", "jira"},
	} {
		command := new(cobra.Command)
		flags := addBugFlags(command)
		command.SetContext(t.Context())
		command.SetIn(strings.NewReader("From standard input"))
		if err := command.ParseFlags(args); err != nil {
			t.Fatal(err)
		}
		bug, err := flags.load(command)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s|%s|%d", bug.ID, bug.Title, len(bug.FailingTests))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%v: got %s", args, got)
		}
	}
}
