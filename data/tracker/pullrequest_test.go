package tracker

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const pullDiff = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\r\n+b\r\n"

// newGitHub serves the pull request o/r#34 with a body in which SITE is its own address, and o/r#35, which is too large.
func newGitHub(t *testing.T, body, commitMessage string) *site {
	s, routes := new(site), http.NewServeMux()
	routes.HandleFunc("GET /api/v3/repos/o/r/pulls/{number}", func(w http.ResponseWriter, r *http.Request) {
		switch wantsDiff := r.Header.Get("Accept") == "application/vnd.github.diff"; {
		case r.PathValue("number") == "5":
			http.NotFound(w, r)
		case wantsDiff && r.PathValue("number") == "35":
			w.WriteHeader(http.StatusNotAcceptable)
		case wantsDiff:
			fmt.Fprint(w, pullDiff)
		default:
			quoted, _ := json.Marshal(strings.ReplaceAll(body, "SITE", "http://"+r.Host))
			fmt.Fprintf(w, `{"title": "Guard it", "body": %s, "base": {"sha": "bbbbbbb"}, "head": {"sha": "ccccccc"}}`, quoted)
		}
	})
	routes.HandleFunc("GET /api/v3/repos/o/r/compare/bbbbbbb...ccccccc", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"merge_base_commit": {"sha": "aaaaaaa"}, "commits": [{"commit": {"message": %q}}]}`, commitMessage)
	})
	routes.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": {"repository": {"pullRequest": {"closingIssuesReferences": {"nodes": [null, {"number": 9, "repository": {"nameWithOwner": "o/r"}}]}}}}}`)
	})
	s.Server = httptest.NewServer(routes)
	t.Cleanup(s.Close)
	return s
}

func TestPullRequest(t *testing.T) {
	s := newGitHub(t, "Fixes #5", "")
	client := s.client(t)
	want := &PullRequest{Name: "o/r#34", URL: s.URL + "/o/r/pull/34", Title: "Guard it", Diff: []byte(pullDiff), BaseCommit: "aaaaaaa", HeadCommit: "ccccccc", Closes: []string{"o/r#5"}}
	for _, name := range []string{"o/r#34", s.URL + "/o/r/pull/34/files"} {
		got, err := client.PullRequest(t.Context(), name)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
	for name, want := range map[string]string{"o/r#5": "no such pull request", "o/r#35": "so large", "LANG-822": "neither owner/repo#34"} {
		if _, err := client.PullRequest(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestClosedIssues(t *testing.T) {
	for name, test := range map[string]struct{ body, commit, token, want string }{
		"keywords":       {body: "closes x/y#1, **Resolves:** #2, see #3, prefixes #4, fixed GH-5, fix #2 and fixes #34", want: "o/r#2 o/r#5 x/y#1"},
		"addresses":      {body: "Fixes [it](SITE/o/r/issues/6). Fixes https://elsewhere.invalid/o/r/issues/7", want: "o/r#6"},
		"a template":     {body: "<!-- Write: Fixes #1 -->\n`closes #2`\n```\nfixes #3\n```"},
		"a commit":       {commit: "Guard it\n\nFixes #8", want: "o/r#8"},
		"linked by hand": {token: "t", want: "o/r#9"},
	} {
		pull, err := newGitHub(t, test.body, test.commit).client(t, "GITHUB_TOKEN", test.token).PullRequest(t.Context(), "o/r#34")
		if err != nil || strings.Join(pull.Closes, " ") != test.want {
			t.Errorf("%s: got %+v, %v", name, pull, err)
		}
	}
}
