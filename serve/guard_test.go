package serve

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"qtr/data/report"
	"qtr/data/tracker"
	"qtr/internal/servetest"
	"qtr/serve/api"
)

func TestOtherOrigins(t *testing.T) {
	s := start(t, Config{})
	for _, headers := range [][]string{
		{"Origin", "https://site.example"},
		{"Origin", "null"},
		{"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		// After DNS rebinding, the browser takes the site and qtr for one origin.
		{"Host", "site.example", "Origin", "http://site.example", "Sec-Fetch-Site", "same-origin"},
		{"Host", "127.0.0.1.site.example"},
	} {
		s.call("POST /v1/score", scoreBody(), headers...).want(403)
		s.call("GET /v1/info", nil, headers...).want(403)
		s.call("OPTIONS /v1/score", nil, headers...).want(403)
	}
	for _, headers := range [][]string{{"Origin", s.url}, {"Sec-Fetch-Site", "same-origin"}, {"Host", "localhost:9"}, {"Host", "[::1]:9"}} {
		s.call("POST /v1/score", scoreBody(), headers...).want(200)
	}
	s.call("GET /", nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document").want(200, "<title>")
	s.call("GET /", nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe").want(403)
}

func TestToken(t *testing.T) {
	s := start(t, Config{Token: "open-sesame"})
	for _, route := range []string{"POST /v1/score", "GET /v1/info", "GET /metrics", "GET /v1/jobs/x", "GET /page/../metrics"} {
		for _, header := range []string{"", "Bearer", "Bearer open-sesam", "Basic open-sesame"} {
			s.call(route, nil, "Authorization", header).want(401)
		}
	}
	for _, route := range []string{"GET /", "GET /page/main.js", "GET /healthz", "GET /readyz", "GET /openapi.json"} {
		s.call(route, nil).want(200)
	}
	s.call("POST /v1/score", scoreBody(), "Authorization", "bearer open-sesame", "Host", "qtr.example").want(200)
	s.call("POST /v1/score", scoreBody(), "Authorization", "Bearer open-sesame", "Origin", "https://site.example").want(403)
}

func TestBugKeysReachOnlyWhatTheOperatorNamed(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	var strays atomic.Int32
	stranger := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer stranger.Close()
	t.Setenv("GITHUB_API_URL", stranger.URL)
	jira := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/rest/api/2/issue/UP-2":
			fmt.Fprint(w, `{"key": "UP-2", "fields": {"summary": "From Jira"}}`)
		case "/rest/api/2/issue/UP-3":
			http.Redirect(w, r, stranger.URL, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	defer jira.Close()
	file := filepath.Join(t.TempDir(), "report.txt")
	must(t, os.WriteFile(file, []byte("A private report"), 0o644))

	client, err := tracker.New(jira.URL)
	must(t, err)
	known := report.SetOf(&report.Report{ID: "UP-1", Title: "From the file"})
	s := start(t, Config{Service: &api.Service{Bugs: api.BugFinder{Known: known, Jira: jira.URL, Tracker: *client}}})
	score := func(id string) answer {
		return s.call("POST /v1/score", object{"bug": object{"id": id}, "patch": servetest.Diff(1)})
	}
	score("UP-1").want(200, "From the file")
	score("UP-2").want(200, `"bug":"UP-2"`, "From Jira")
	score(jira.URL+"/browse/UP-2").want(200, "From Jira")
	score("UP-3").want(502)
	score("UP-4").want(404, "no such issue")
	for _, id := range []string{file, "file://" + file, stranger.URL + "/browse/UP-2", stranger.URL + "/a/b/issues/1", "owner/repo#1", "UP-2/../../x"} {
		score(id).want(404, "unknown bug")
	}
	if strays.Load() != 0 {
		t.Errorf("%d requests went to a host that the operator did not name", strays.Load())
	}
}
