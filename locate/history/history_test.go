package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/internal/git"
	"qtr/internal/git/gittest"
	"qtr/locate/terms"
)

func open(t *testing.T, dir string) *Index {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	x, err := Open(t.Context(), repo)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func newRepo(t *testing.T) *gittest.Repo {
	t.Setenv("QTR_CACHE", t.TempDir())
	return gittest.New(t)
}

func subjects(x *Index) (all []string) {
	for commit := range x.Len() {
		all = append(all, x.Subject(commit))
	}
	return all
}

func TestFollowsNewAndRewrittenHistory(t *testing.T) {
	repo := newRepo(t)
	expect := func(want ...string) {
		t.Helper()
		if got := subjects(open(t, repo.Dir)); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	repo.Commit("one", map[string]string{"a.c": "1\n"})
	expect("one")
	repo.Commit("two", map[string]string{"b.c": "2\n"})
	expect("one", "two")
	expect("one", "two")

	repo.Git("commit", "--amend", "--message", "second")
	repo.Git("reflog", "expire", "--expire=all", "--all")
	repo.Git("prune")
	expect("one", "second")
	if x := open(t, repo.Dir); x.Path(x.Touched(1)[0]) != "b.c" || !slices.Equal(x.Parents(1), []int32{0}) {
		t.Error("the rewritten commit lost its path or its parent")
	}

	files, _ := filepath.Glob(filepath.Join(os.Getenv("QTR_CACHE"), string(indexes), "*", "*"))
	if len(files) != 1 || os.Truncate(files[0], 100) != nil {
		t.Fatalf("the cache holds %q", files)
	}
	expect("one", "second")
}

func TestGoesOnAfterAnInterruption(t *testing.T) {
	repo := newRepo(t)
	repo.Commit("one", map[string]string{"a.c": "1\n"})
	x := open(t, repo.Dir)
	id := repo.Commit("two", map[string]string{"a.c": "2\n"})
	b := newBuilder(x.Repo)
	b.copyCommit(x, 0)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := b.addAll(stopped, []*git.Commit{{ID: id}}); err == nil {
		t.Fatal("indexing did not stop")
	}
	if got := subjects(open(t, repo.Dir)); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestDeepensWithAShallowClone(t *testing.T) {
	repo := newRepo(t)
	repo.Commit("one", map[string]string{"a.c": "1\n"})
	repo.Commit("two", map[string]string{"b.c": "2\n"})
	clone := filepath.Join(t.TempDir(), "clone")
	repo.Git("clone", "--depth=1", "file://"+repo.Dir, clone)
	if x := open(t, clone); x.Len() != 1 || !x.Repo.Shallow {
		t.Fatalf("the shallow clone has %q", subjects(x))
	}
	repo.Git("-C", clone, "fetch", "--unshallow")
	if x := open(t, clone); x.Len() != 2 || x.Facts(1).Files != 1 {
		t.Errorf("the deepened clone has %q", subjects(x))
	}
}

func TestMergesTwinsAndReleases(t *testing.T) {
	repo := newRepo(t)
	repo.Commit("start", map[string]string{"a.c": "1\n"})
	repo.Git("tag", "--annotate", "--message", "first", "v1.0")
	repo.Git("tag", "a-file", "HEAD:a.c")
	repo.Git("switch", "--create", "topic")
	fix := repo.Commit("fix", map[string]string{"a.c": "2\n"})
	repo.Git("switch", "main")
	repo.Commit("other", map[string]string{"b.c": "1\n"})
	repo.Git("merge", "--no-ff", "--message", "merge", "topic")
	merge := repo.Git("rev-parse", "HEAD")
	repo.Git("tag", "v2.0-rc1")
	repo.Commit("release", nil)
	repo.Git("tag", "v2.0")
	repo.Git("switch", "--create", "stable", "v1.0")
	repo.Git("cherry-pick", "-x", fix)
	backport := repo.Git("rev-parse", "HEAD")
	repo.Git("tag", "v1.0.1")

	x := open(t, repo.Dir)
	twins := x.Twins(x.Find(fix))
	if len(twins) != 2 || !slices.Contains(twins, x.Find(merge)) || !slices.Contains(twins, x.Find(backport)) {
		t.Errorf("the twins are %v", twins)
	}
	if int(x.Place(x.Find(fix)).MergedBy) != x.Find(merge) {
		t.Error("the merge is not known")
	}
	for id, want := range map[string]string{fix: "v2.0", backport: "v1.0.1"} {
		if got := x.Releases[x.Place(x.Find(id)).Release].Tag; got != want {
			t.Errorf("first released in %s, want %s", got, want)
		}
	}
}

func TestDigestsSurviveAbsentBlobsAndOddEncodings(t *testing.T) {
	repo := newRepo(t)
	repo.Commit("before", map[string]string{"a.c": "caf\xe9 alpha\n"})
	repo.Commit("broken", map[string]string{"lost.c": "beta\n"})
	repo.Git("config", "i18n.commitEncoding", "ISO-8859-1")
	repo.Commit("caf\xe9", map[string]string{"b.c": "gamma\r\n"})
	blob := repo.Git("rev-parse", "HEAD:lost.c")
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	x := open(t, repo.Dir)
	if x.Subject(2) != "café" {
		t.Errorf("the subject is %q", x.Subject(2))
	}
	for range 2 { // The second round reads the cache.
		found, err := x.Digests(t.Context(), []int{0, 1, 2})
		if err != nil {
			t.Fatal(err)
		}
		for commit, word := range map[int]string{0: "alpha", 2: "gamma"} {
			if found[commit].Partial || terms.Shared(found[commit].Words(0, Added), terms.Of(word)) != 1 {
				t.Errorf("commit %d lacks %q", commit, word)
			}
		}
		if !found[1].Partial {
			t.Error("the absent blob went unnoticed")
		}
	}
}

func TestVersionsSort(t *testing.T) {
	var previous Version
	for name := range strings.FieldsSeq("FILE0_9 1.0.0a1 v1.0.0-beta.2 1.0.0.M3 1.0-rc9 1.0-RC10 v1.0.0.RELEASE log4j-1.0.1 curl-1_2_0 1.2.0-1 1.10") {
		version, ok := ParseVersion(name)
		if !ok || version.Compare(previous) <= 0 {
			t.Errorf("%s reads as %v, after %v", name, version, previous)
		}
		previous = version
	}
	if _, ok := ParseVersion("build-7"); ok {
		t.Error("one number passed for a version")
	}
}

func FuzzParseVersion(f *testing.F) {
	f.Add("krb5-1.14.3-final")
	f.Fuzz(func(t *testing.T, name string) {
		plain, _ := ParseVersion(name)
		if prefixed, _ := ParseVersion("v" + name); prefixed != plain {
			t.Errorf("%q reads as %v, and with a v as %v", name, plain, prefixed)
		}
	})
}

// FuzzCommitText indexes one commit from all that its author chooses: message, path, tag and diff.
func FuzzCommitText(f *testing.F) {
	f.Add("Fix CVE-2020-1234\n\n(cherry picked from commit a)\ngit-svn-id: u@12 x", "src/a.c", "krb5-1.2_rc1", "diff --git a/a.c b/a.c\n@@ -1 +1 @@ f()\n-a < b\n+a <= b #12\n")
	f.Fuzz(func(t *testing.T, message, path, tag, diff string) {
		if tag == "" || strings.ContainsAny(tag, "\n^") { // Git allows neither in a name.
			return
		}
		b := &builder{&Index{refs: []byte("a HEAD\na refs/tags/" + tag + "\n")}, map[string]int32{}, map[string]int32{}}
		e := &entry{Facts: Facts{Files: 1}, paths: []string{path}}
		e.readMessage(message)
		b.add("a", nil, e)
		b.derive(parseRefs(b.refs))
		stored := new(Index)
		if !decode(encode(b.columns()), stored.columns()) || stored.Message(0) != e.message || stored.Path(0) != path {
			t.Errorf("the index does not come back from the cache")
		}
		var buffer diffBuffer
		for line := range strings.SplitSeq(diff, "\n") {
			buffer.add([]byte(line))
		}
		if digest := newDigest(buffer.parse()); !slices.IsSorted(digest.Lines()) {
			t.Errorf("the lines of the digest are %v", digest.Lines())
		}
	})
}
