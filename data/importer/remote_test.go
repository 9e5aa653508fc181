package importer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/curate"
	"qtr/data/tracker"
	"qtr/internal/git"
	"qtr/internal/git/gittest"
)

// localTracker answers as Jira and GitHub for every issue but 404, and 13, which is a pull request.
func localTracker(t *testing.T) (*tracker.Client, string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := path.Base(r.URL.Path); {
		case strings.HasSuffix(name, "404"):
			http.NotFound(w, r)
		case name == "13":
			fmt.Fprint(w, `{"title": "Fix", "pull_request": {}}`)
		case name == "SHOP-429":
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprintf(w, `{"title": "Report %s", "fields": {"summary": "Report %[1]s"}}`, name)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("QTR_CACHE", t.TempDir())
	t.Setenv("GITHUB_API_URL", server.URL)
	client, err := tracker.New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return client, server.URL
}

func TestMinePairsOnlyWholeFixes(t *testing.T) {
	client, _ := localTracker(t)
	history := gittest.New(t)
	edits := 0
	commit := func(message string, names ...string) string {
		files := map[string]string{}
		for _, name := range names {
			edits++
			files[name] = fmt.Sprintf("call%d();\n", edits)
		}
		return history.Commit(message, files)
	}
	base := commit("Start SHOP-9", "Cart.java")
	commit("SHOP-1: read UTF-8\n\nSigned-off-by: someone", "Cart.java", "CartTest.java", "CHANGES.md")
	commit("SHOP-1 add a test", "CartTest.java")
	commit("SHOP-2 first half", "Cart.java")
	commit("SHOP-2 second half", "Cart.java")
	commit("Revert SHOP-3\n\nThis reverts commit "+commit("SHOP-3 try", "Cart.java")+".", "Cart.java")
	commit("SHOP-404", "Cart.java")
	commit("Guard the total, fixes #12 (#14)", "Cart.java")
	commit("Closes #13", "Cart.java")
	commit("Fixes other/repo#15", "Cart.java")
	repo, err := git.Open(t.Context(), history.Dir)
	if err != nil {
		t.Fatal(err)
	}
	c, warnings := imported(t, func(b *curate.Builder) error {
		return Mine(t.Context(), b, client, Search{Repo: repo, Revision: "HEAD", Jira: true, GitHub: "o/r"})
	})
	wantRows(t, c.Patches, "SHOP-1 correct Developer", "o/r#12 correct Developer")
	wantWarnings(t, warnings, "SHOP-2: several commits", "SHOP-404: no such issue", "o/r#13 is a pull request")
	fix, bug := c.Patches[1], c.Bug("SHOP-1")
	if strings.Contains(fix.Diff, "Test") || strings.Contains(fix.Diff, "CHANGES") || fix.Message != "SHOP-1: read UTF-8" || bug.Title != "Report SHOP-1" || bug.BaseCommit != base || bug.Project != "SHOP" {
		t.Errorf("got %+v\nand %+v", fix, bug)
	}
}

func TestFetchReportsKeepsWhatCameBeforeAThrottle(t *testing.T) {
	client, site := localTracker(t)
	c, warnings := imported(t, func(b *curate.Builder) error {
		for _, key := range []string{"SHOP-404", "SHOP-1", "SHOP-429", "SHOP-2"} {
			b.AddBug(researchBug(key)).URL = site + "/browse/" + key
		}
		if err := FetchReports(t.Context(), b, client); err == nil || !strings.Contains(err.Error(), "try again in 1h") {
			t.Errorf("got %v", err)
		}
		return nil
	})
	wantWarnings(t, warnings, "no such issue")
	if c.Bug("SHOP-1").Title != "Report SHOP-1" || c.Bug("SHOP-2").Title != "" {
		t.Errorf("got %+v", c.Bugs)
	}
}

func TestPinnedFilesAreVerified(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(tree(t, map[string]string{"data/good": "hello\n", "data/bad": "<html>"}))))
	const hello = "ce013625030ba8dba906f756967f9e9ca394464a" // From git hash-object.
	dir := t.TempDir()
	err := fetchPinned(t.Context(), server.URL, dir, []pinnedFile{{"good", hello}, {"bad", hello}})
	if _, missing := os.Stat(filepath.Join(dir, "bad")); err == nil || !strings.Contains(err.Error(), "checksum") || missing == nil {
		t.Errorf("a wrong file: got %v", err)
	}
	server.Close()
	if err := fetchPinned(t.Context(), server.URL, dir, []pinnedFile{{"good", hello}}); err != nil {
		t.Errorf("a file that is already there: got %v", err)
	}
}
