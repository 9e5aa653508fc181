package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/internal/git/gittest"
)

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestReadsCommitsDiffsAndFiles(t *testing.T) {
	source := gittest.New(t)
	first := source.Commit("Start", map[string]string{"src/é.c": "old\n"})
	second := source.Commit("Fix the café\n\nBecause.", map[string]string{"src/é.c": "new\n"})
	repo := open(t, filepath.Join(source.Dir, "src"))

	commit, err := repo.Commit(t.Context(), "main")
	if err != nil || commit.ID != second || commit.Subject() != "Fix the café" || !slices.Equal(commit.Parents, []string{first}) {
		t.Fatalf("Commit = %+v, %v", commit, err)
	}
	if diff, err := repo.Diff(t.Context(), commit); err != nil || !strings.HasSuffix(string(diff), "+++ b/src/é.c\n@@ -1 +1 @@\n-old\n+new\n") {
		t.Errorf("Diff = %q, %v", diff, err)
	}
	if data, err := repo.File(t.Context(), first, "src/é.c"); err != nil || string(data) != "old\n" {
		t.Errorf("File = %q, %v", data, err)
	}
	if _, err := repo.File(t.Context(), first, "absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("File of an absent path: %v", err)
	}
	if paths, err := repo.Paths(t.Context(), "HEAD"); err != nil || !slices.Equal(paths, []string{"src/é.c"}) {
		t.Errorf("Paths = %q, %v", paths, err)
	}
	if _, err := repo.Resolve(t.Context(), "--all"); err == nil {
		t.Error("an option passed for a revision")
	}
	enough := errors.New("enough")
	if err := repo.Log(t.Context(), []string{"main"}, func(*Commit) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("Log stopped with %v", err)
	}
}

func TestRunsNothingThatTheRepositoryConfigures(t *testing.T) {
	source := gittest.New(t)
	source.Commit("Start", map[string]string{"a": "1\n", ".gitattributes": "* diff=own filter=own\n"})
	source.Commit("Change", map[string]string{"a": "2\n"})
	marker := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"diff.external", "diff.own.command", "diff.own.textconv", "filter.own.smudge", "core.fsmonitor", "core.pager"} {
		source.Git("config", key, "touch "+marker)
	}
	repo := open(t, source.Dir)
	commit, err := repo.Commit(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	_, diffErr := repo.Diff(t.Context(), commit)
	_, fileErr := repo.File(t.Context(), "HEAD", "a")
	if err := errors.Join(diffErr, fileErr); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("a configured program ran")
	}
}

func TestOpenExplainsAFolderThatIsNoRepository(t *testing.T) {
	if _, err := Open(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "give the folder of a git clone") {
		t.Errorf("Open: %v", err)
	}
}

func TestCloneFollowsItsSourceAndOutlivesIt(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	source := gittest.New(t)
	for range 2 {
		want := source.Commit("Change", nil)
		repo, err := Clone(t.Context(), "file://"+source.Dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := repo.Resolve(t.Context(), "main"); got != want {
			t.Fatalf("the clone is at %s, %v", got, err)
		}
	}
	if err := os.RemoveAll(source.Dir); err != nil {
		t.Fatal(err)
	}
	if repo, err := Clone(t.Context(), "file://"+source.Dir); repo == nil || !errors.Is(err, ErrStale) {
		t.Errorf("without its source: %v", err)
	}
}

func TestLeavesAPartialCloneAsItIs(t *testing.T) {
	source := gittest.New(t)
	source.Commit("Start", map[string]string{"a": "1\n"})
	source.Git("config", "uploadpack.allowFilter", "true")
	clone := filepath.Join(t.TempDir(), "clone")
	source.Git("clone", "--bare", "--filter=blob:none", "file://"+source.Dir, clone)
	if data, err := open(t, clone).File(t.Context(), "HEAD", "a"); err == nil {
		t.Errorf("git fetched %q into the clone", data)
	}
}
