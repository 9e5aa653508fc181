package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"qtr/internal/git/gittest"
)

// changedLines returns a diff's added and removed lines, and its renames.
func changedLines(diff []byte) string {
	return strings.Join(regexp.MustCompile(`(?m)^([-+][^-+].*|rename to .*)$`).FindAllString(string(diff), -1), " ")
}

// forked returns a repository whose branch "fix" has two commits, and whose main has moved on since.
func forked(t *testing.T) (source *gittest.Repo, fork string) {
	source = gittest.New(t)
	fork = source.Commit("Start", map[string]string{"a.py": "one\n", "b.py": "two\n", ".gitignore": "*.log\n"})
	source.Git("checkout", "--quiet", "-b", "fix")
	source.Commit("Try", map[string]string{"a.py": "first\n"})
	source.Commit("Fix", map[string]string{"a.py": "second\n", ".gitattributes": "*.py -diff\n"})
	source.Git("checkout", "--quiet", "main")
	source.Commit("Move on", map[string]string{"b.py": "later\n"})
	return source, fork
}

func cloneOf(t *testing.T, source *gittest.Repo, options ...string) *gittest.Repo {
	source.Git("config", "uploadpack.allowFilter", "true")
	clone := *source
	clone.Dir = filepath.Join(t.TempDir(), "clone")
	source.Git(slices.Concat([]string{"clone", "--quiet"}, options, []string{"file://" + source.Dir, clone.Dir})...)
	return &clone
}

func changeOf(t *testing.T, repo *Repo, branch string) (*Change, error) {
	t.Helper()
	base, baseErr := repo.Branch(t.Context(), repo.DefaultBranch(t.Context()))
	tip, tipErr := repo.Branch(t.Context(), branch)
	if err := errors.Join(baseErr, tipErr); err != nil {
		t.Fatal(err)
	}
	return repo.BranchChange(t.Context(), base, tip)
}

func TestBranchChangeIsNetSinceTheMergeBase(t *testing.T) {
	source, fork := forked(t)
	fresh := cloneOf(t, source)
	source.Git("checkout", "--quiet", "fix")
	for _, dir := range []string{source.Dir, fresh.Dir} {
		change, err := changeOf(t, open(t, dir), "fix")
		if err != nil || change.Base != fork || changedLines(change.Diff) != "+*.py -diff -one +second" {
			t.Errorf("%+v, %v", change, err)
		}
	}
}

func filesBelow(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWorkingChangeHasUncommittedAndNewFiles(t *testing.T) {
	source, fork := forked(t)
	dir, marker := filepath.Join(source.Dir, "trees", "fix"), filepath.Join(t.TempDir(), "ran")
	source.Git("worktree", "add", "--quiet", dir, "fix")
	source.Git("config", "filter.a=b.clean", "touch "+marker+"; cat")
	source.Git("config", "filter.a=b.required", "true")
	source.Git("config", "core.splitIndex", "true")
	for name, contents := range map[string]string{"a.py": "latest\n", "new é.py": "new\n", "run.log": "log\n", "bug.md": "bug\n", ".gitattributes": "* filter=a=b\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Rename(filepath.Join(dir, "b.py"), filepath.Join(dir, "c.py")); err != nil {
		t.Fatal(err)
	}
	before, base := filesBelow(t, source.Dir), source.Git("rev-parse", "main")
	main, linked := open(t, source.Dir), open(t, dir)
	change, err := linked.WorkingChange(t.Context(), base, []string{filepath.Join(linked.Root, "bug.md")})
	if err != nil || change.Base != fork || changedLines(change.Diff) != "+* filter=a=b -one +latest rename to c.py +new" {
		t.Errorf("%s, %v", change, err)
	}
	if change, err := main.WorkingChange(t.Context(), base, nil); err != nil || len(change.Diff) > 0 {
		t.Errorf("a worktree inside the checkout counts as its change: %s, %v", change, err)
	}
	if _, err := os.Stat(marker); err == nil || !maps.Equal(before, filesBelow(t, source.Dir)) {
		t.Error("a filter ran, or the repository was written to")
	}
	if err := os.Truncate(filepath.Join(dir, "new é.py"), maxOutput+1); err != nil {
		t.Fatal(err)
	}
	if _, err := linked.WorkingChange(t.Context(), base, nil); err == nil || !strings.Contains(err.Error(), "new é.py") {
		t.Errorf("a huge new file: %v", err)
	}
	if roots, err := linked.Worktrees(t.Context()); err != nil || !slices.Equal(roots, []string{main.Root, linked.Root}) {
		t.Errorf("worktrees %q, %v", roots, err)
	}
}

func TestShallowCloneNeverPassesItsTreeOffAsAChange(t *testing.T) {
	source, _ := forked(t)
	clone := cloneOf(t, source, "--depth=1", "--no-single-branch")
	repo := open(t, clone.Dir)
	head, err := repo.Commit(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := repo.Diff(t.Context(), head); !errors.Is(err, ErrShallow) {
		t.Errorf("the edge's diff: %v", err)
	}
	if _, err := changeOf(t, repo, "fix"); !errors.Is(err, ErrShallow) {
		t.Errorf("a branch's change: %v", err)
	}
	clone.Git("fetch", "--quiet", "--depth=1", "origin", source.Git("rev-parse", "main^"))
	if diff, err := repo.Diff(t.Context(), head); err != nil || changedLines(diff) != "-two +later" {
		t.Errorf("with the parent fetched apart: %s, %v", diff, err)
	}
}

func TestPartialCloneSaysWhatToFetch(t *testing.T) {
	source, fork := forked(t)
	for _, filter := range []string{"blob:none", "tree:0"} {
		clone := cloneOf(t, source, "--filter="+filter)
		repo := open(t, clone.Dir)
		_, diffErr := changeOf(t, repo, "fix")
		_, fileErr := repo.File(t.Context(), fork, "b.py")
		if !errors.Is(diffErr, ErrPartial) || !errors.Is(fileErr, ErrPartial) {
			t.Errorf("%s: %v; %v", filter, diffErr, fileErr)
		}
		clone.Git("fetch", "--quiet", "--refetch", "--no-filter")
		if _, err := changeOf(t, repo, "fix"); err != nil {
			t.Errorf("%s, after the fetch that the error advises: %v", filter, err)
		}
	}
}

func TestOpenUnderGitsSafetySettings(t *testing.T) {
	source, _ := forked(t)
	bare := cloneOf(t, source, "--bare")
	settings := filepath.Join(t.TempDir(), "gitconfig")
	source.Git("config", "--file", settings, "safe.bareRepository", "explicit")
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	if _, err := changeOf(t, open(t, bare.Dir), "fix"); err != nil {
		t.Error(err)
	}
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	for _, dir := range []string{source.Dir, bare.Dir} {
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "--add safe.directory") {
			t.Errorf("another user's %s: %v", dir, err)
		}
	}
}
