package candidate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"qtr/internal/atomicfile"
	"qtr/internal/git"
	"qtr/internal/git/gittest"
)

func parseAll(t *testing.T, dir, base string, sources Sources) []Parsed {
	t.Helper()
	var err error
	if sources.Project, err = OpenProject(t.Context(), dir, base); err != nil {
		t.Fatal(err)
	}
	set := gather(t, sources)
	all, err := set.ParseAll(t.Context(), set.Candidates, "")
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAPatchThatTheCheckoutHoldsIsTriedBeforeIt(t *testing.T) {
	repo := gittest.New(t)
	fork := repo.Commit("Start", map[string]string{"a.py": "one()\ntwo()\n", "b.py": "first()\n"})
	repo.Git("checkout", "--quiet", "-b", "fix")
	repo.Commit("Try", map[string]string{"a.py": "one()\nsecond()\n"})
	repo.Commit("Fix", map[string]string{"a.py": "one()\nthird()\n", "b.py": "first()\nmore()\n"})
	repo.Git("checkout", "--quiet", "main")
	tip := repo.Commit("Move on", map[string]string{"a.py": "other()\n"})
	repo.Git("checkout", "--quiet", "fix")
	if err := atomicfile.WriteBytes(repo.Dir+"/c.py", []byte("new()\n")); err != nil {
		t.Fatal(err)
	}
	repo.Git("add", "c.py")
	for _, test := range []struct {
		diff       []string
		base, want string
	}{
		{[]string{"main..."}, "", fork},
		{[]string{"main...", "b.py"}, "", repo.Git("rev-parse", "fix^")},
		{[]string{"HEAD"}, "", "HEAD"},
		{[]string{"main..."}, "main", fork},
		{[]string{"main", "fix"}, "main", tip},
		{[]string{"fix", "main"}, "", ""},
	} {
		diff := repo.Git(append([]string{"diff"}, test.diff...)...) + "\n"
		if got := parseAll(t, repo.Dir, test.base, Sources{Records: []Record{{Diff: diff}}})[0]; got.Err != nil || got.Base != test.want {
			t.Errorf("git diff %v with the base %q: %+v, want %q", test.diff, test.base, got, test.want)
		}
	}
}

func TestAShallowCloneCannotRejectAPatchThatItHolds(t *testing.T) {
	repo, clone := gittest.New(t), t.TempDir()
	repo.Commit("Start", map[string]string{"a.py": "one()\n"})
	repo.Commit("Fix", map[string]string{"a.py": "two()\n"})
	repo.Git("clone", "--quiet", "--depth=1", "file://"+repo.Dir, clone)
	if got := parseAll(t, clone, "", Sources{Records: []Record{{Diff: repo.Git("diff", "HEAD^") + "\n"}}})[0]; !errors.Is(got.Err, git.ErrShallow) {
		t.Errorf("%+v", got)
	}
}

func TestANameThatABranchSharesWithItsWorktree(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", map[string]string{"a.py": "one()\n"})
	worktree := *repo
	worktree.Dir = t.TempDir() + "/fix"
	repo.Git("worktree", "add", "--quiet", worktree.Dir)
	for _, wantWarning := range []bool{false, true} {
		if err := atomicfile.WriteBytes(fmt.Sprint(worktree.Dir, "/", wantWarning, ".py"), []byte("new()\n")); err != nil {
			t.Fatal(err)
		}
		got := parseAll(t, repo.Dir, "", Sources{Refs: []string{"fix"}})[0]
		if got.Err != nil || len(got.Patch.Files) != 1 || strings.Contains(got.Warning, "uncommitted") != wantWarning {
			t.Errorf("%+v", got)
		}
		worktree.Commit("Save", nil)
	}
}

func TestWholeFilesAreComparedWithTheSource(t *testing.T) {
	const till = "class Till {\n  void ring() {\n    a();\n  }\n}\n"
	changed := strings.Replace(till, "a()", "b()", 1)
	writeFiles(t, map[string]string{
		"shop/src/Till.java": till, "shop/old/Till.java": "class Till {}\n",
		"shop/patch/shop/7/0/1_Till.java": strings.ReplaceAll(changed, "\n", "\r\n"), "shop/patch/same/Till.java": till, "shop/patch/Unknown.java": till,
		"tool/1.diff": diff, "tool/copy/Till.java": changed, "AstorMain-Shop-7/src/default/Till.java": changed,
	})
	var got []string
	for _, parsed := range parseAll(t, "shop", "", Sources{Paths: []string{"shop/patch", "tool", "AstorMain-Shop-7"}}) {
		if parsed.Err != nil {
			got = append(got, parsed.ID+" !")
		} else {
			got = append(got, fmt.Sprint(parsed.ID, " ", parsed.Patch.Files[0].Path(), parsed.Patch.Counts()))
		}
	}
	want := []string{"shop/patch/Unknown.java !", "shop/patch/same/Till.java !", "shop/patch/shop/7/0/1_Till.java src/Till.java{1 1 1}", "tool/1.diff Till.java{1 1 1}"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
