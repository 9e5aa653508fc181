package tracker

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"qtr/internal/cache"
)

// A site plays every tracker, and Defects4J's repository.
type site struct {
	*httptest.Server
	mu sync.Mutex
	// logins holds the Authorization header of each request.
	logins []string
	down   bool
}

func newSite(t *testing.T) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logins = append(s.logins, r.Header.Get("Authorization"))
		body, found := map[string]string{
			"/jira/rest/api/2/issue/LANG-822?fields=summary,description": `{"key":"LANG-822","fields":{"summary":"Two signs","description":"{{--1}} passes"}}`,
			"/jira/rest/api/2/issue/LANG-7?fields=summary,description":   `{"key":"TEXT-1","fields":{"summary":"Moved","description":null}}`,
			"/jira/rest/api/2/issue/LOGIN-1?fields=summary,description":  `<html>Log in</html>`,
			"/jira/rest/api/2/issue/EMPTY-1?fields=summary,description":  `{}`,
			"/api/v3/repos/o/r/issues/12":                                `{"id":5,"number":12,"title":"Crash","body":null,"comments":3}`,
			"/api/v3/repos/o/r/issues/13":                                `{"title":"Fix crash","body":"Done","pull_request":{"url":"u"}}`,
			"/api/v3/repos/o/r/issues/14":                                `{"title":"After the version's end"}`,
			"/rest/p/chart/bugs/9/":                                      `{"ticket":{"summary":"Legend","description":"a &lt; b","discussion_thread":{"posts":[{"text":"the fix"}]}}}`,
			"/archive/issues/issue-3.json":                               `{"id":3,"summary":"Inlining","comments":[{"id":0,"content":"<b>Steps</b> a &lt; b"},{"id":1,"content":"the fix"}]}`,
			"/d4j/framework/projects/Lang/active-bugs.csv":               "bug.id,report.id,report.url\r\n7,LANG-822," + s.URL + "/jira/browse/LANG-822\r\n8,UNKNOWN,UNKNOWN\r\n",
			"/d4j/framework/projects/Lang/trigger_tests/7":               "--- a.T::seven\nError\n",
			"/d4j/framework/projects/Lang/trigger_tests/8":               "--- a.T::eight\nError\n",
			"/d4j/framework/projects/Math/active-bugs.csv":               "<html>Proxy</html>",
		}[r.URL.RequestURI()]
		switch {
		case s.down:
			w.WriteHeader(http.StatusBadGateway)
		case strings.HasSuffix(r.URL.Path, "/issues/14") && r.Header.Get("X-GitHub-Api-Version") != "":
			w.WriteHeader(http.StatusGone)
		case strings.HasSuffix(r.URL.Path, "/issues/15"):
			http.Error(w, `{"message":"Issues are disabled for this repo"}`, http.StatusGone)
		case strings.HasSuffix(r.URL.Path, "/issues/11"):
			http.Redirect(w, r, "12", http.StatusMovedPermanently)
		case strings.HasSuffix(r.URL.Path, "/issues/410"):
			w.WriteHeader(http.StatusGone)
		case strings.HasSuffix(r.URL.Path, "/SECRET-1"):
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, body)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// client points every default at the site. Settings are pairs of variable and value.
func (s *site) client(t *testing.T, settings ...string) *Client {
	settings = append([]string{
		"QTR_CACHE", t.TempDir(), "GITHUB_API_URL", s.URL + "/api/v3", "DEFECTS4J_HOME", s.URL + "/d4j",
		"JIRA_URL", "", "JIRA_TOKEN", "", "JIRA_EMAIL", "", "GITHUB_TOKEN", "", "GH_TOKEN", "",
	}, settings...)
	for i := 0; i < len(settings); i += 2 {
		t.Setenv(settings[i], settings[i+1])
	}
	client, err := New(s.URL + "/jira/")
	if err != nil {
		t.Fatal(err)
	}
	client.Web.Backoff = time.Microsecond
	return client
}

func TestFetch(t *testing.T) {
	s := newSite(t)
	client := s.client(t)
	for name, want := range map[string]string{
		"LANG-822":                             "Two signs|--1 passes|[]",
		s.URL + "/jira/browse/LANG-822?a=1#c":  "Two signs|--1 passes|[]",
		"Lang-7":                               "Two signs|--1 passes|[{a.T::seven Error }]",
		"lang_7b":                              "Two signs|--1 passes|[{a.T::seven Error }]",
		"Lang-8":                               "||[{a.T::eight Error }]",
		"LANG-7":                               "Moved||[]",
		"o/r#12":                               "Crash||[]",
		"o/r#14":                               "After the version's end||[]",
		"o/r#11":                               "Crash||[]",
		s.URL + "/o/r/pull/13/files":           "Fix crash|Done|[]",
		s.URL + "/p/chart/bugs/9/":             "Legend|a < b|[]",
		s.URL + "/archive/issues/issue-3.json": "Inlining|Steps a < b|[]",
	} {
		issue, err := client.Fetch(t.Context(), name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprintf("%s|%s|%v", issue.Title, issue.Description, issue.FailingTests); got != want || issue.ID != name || issue.PullRequest != strings.Contains(name, "pull") {
			t.Errorf("%s: got %+v", name, issue)
		}
	}
	for name, want := range map[string]string{
		"lang-7":     "write Lang-7 for the Defects4J bug or LANG-7",
		"Lang-822":   "written in capitals (LANG-822)",
		"Math-1":     "not the Defects4J file",
		"LANG-1":     "no such issue",
		"o/r#410":    "deleted",
		"o/r#15":     "Issues are disabled",
		"LOGIN-1":    "login page",
		"EMPTY-1":    "other than an issue",
		"SECRET-1":   "JIRA_TOKEN",
		"report.txt": ErrUnknownName.Error(),
		"../..#1":    ErrUnknownName.Error(),
	} {
		if _, err := client.Fetch(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestPublicAddressesLeadToTheirAPIs(t *testing.T) {
	t.Setenv("JIRA_URL", "")
	t.Setenv("GITHUB_API_URL", "")
	client, _ := New("")
	for name, want := range map[string]string{
		"camel-7100": "https://issues.apache.org/jira/rest/api/2/issue/CAMEL-7100?fields=summary,description",
		"https://x.atlassian.net/jira/software/projects/A/boards/1?selectedIssue=A-2": "https://x.atlassian.net/rest/api/2/issue/A-2?fields=summary,description",
		"https://h.example/jira/secure/RapidBoard.jspa?rapidView=1&selectedIssue=A-2": "https://h.example/jira/rest/api/2/issue/A-2?fields=summary,description",
		"https://h.example/a/b/projects/A?selectedIssue=A-2":                          "https://h.example/a/b/rest/api/2/issue/A-2?fields=summary,description",
		"https://h.example/jira/software/c/projects/A/issues/A-2":                     "https://h.example/rest/api/2/issue/A-2?fields=summary,description",
		"o/r.js#1": "https://api.github.com/repos/o/r.js/issues/1",
		"http://www.github.com/o/r/issues/1#issuecomment-2":    "https://api.github.com/repos/o/r/issues/1",
		"https://git.example.org/o/r/issues/1":                 "https://git.example.org/api/v3/repos/o/r/issues/1",
		"https://code.google.com/archive/p/mockito/issues/188": "https://storage.googleapis.com/google-code-archive/v2/code.google.com/mockito/issues/issue-188.json",
	} {
		if target, err := client.resolve(name); err != nil || target.api.String() != want {
			t.Errorf("%s: got %v, %v", name, target.api, err)
		}
	}
}

func TestTokensGoOnlyToTheirHost(t *testing.T) {
	own, other := newSite(t), newSite(t)
	lastLogin := func(client *Client, s *site, name string) string {
		if _, err := client.Fetch(t.Context(), name); err != nil {
			t.Fatal(err)
		}
		return s.logins[len(s.logins)-1]
	}
	client := own.client(t, "JIRA_TOKEN", "j", "GITHUB_TOKEN", "g")
	got := []string{
		lastLogin(client, own, "LANG-822"), lastLogin(client, own, "o/r#12"),
		lastLogin(client, other, other.URL+"/jira/browse/LANG-822"), lastLogin(client, other, other.URL+"/o/r/issues/12"),
		lastLogin(own.client(t, "JIRA_TOKEN", "j", "JIRA_EMAIL", "e"), own, "LANG-822"),
		lastLogin(own.client(t, "JIRA_TOKEN", "j", "JIRA_URL", other.URL), own, "LANG-822"),
	}
	if want := "Bearer j|Bearer g|||Basic ZTpq|"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	t.Setenv("JIRA_URL", "")
	if client, _ = New(""); len(client.credentials) > 0 {
		t.Error("a token that names no Jira would go to Apache's")
	}
}

func TestCachedReportsOutliveTheirTracker(t *testing.T) {
	s := newSite(t)
	client := s.client(t)
	issue, err := client.Fetch(t.Context(), "LANG-822")
	if _, again := client.Fetch(t.Context(), "LANG-822"); err != nil || again != nil || len(s.logins) != 1 {
		t.Fatalf("got %v, %v after %d requests", err, again, len(s.logins))
	}
	target, _ := client.resolve("LANG-822")
	issue.Title, issue.Fetched = "Old", time.Now().Add(-2*freshFor)
	stale, _ := json.Marshal(issue)
	fetched.Put(cache.Key("1", target.api.String()), stale)
	for _, want := range []string{"Old", "Two signs"} {
		s.mu.Lock()
		s.down = want == "Old"
		s.mu.Unlock()
		if issue, err = client.Fetch(t.Context(), "LANG-822"); err != nil || issue.Title != want {
			t.Errorf("got %+v, %v, want %q", issue, err, want)
		}
	}
	s.Close()
	client.Refresh = true
	if _, err = client.Fetch(t.Context(), "LANG-822"); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("a refresh without a tracker: got %v", err)
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"Lang-7", "A-1", "o/r#1", "http://h/x/browse/A-1", "http://h/o/r/issues/1", "http://h/p/a/b/1"} {
		f.Add(seed)
	}
	client, _ := New("http://jira.invalid")
	f.Fuzz(func(t *testing.T, name string) {
		if target, err := client.resolve(name); err == nil && (target.api == nil) == (target.benchmark == nil) {
			t.Errorf("got %+v", target)
		}
	})
}
