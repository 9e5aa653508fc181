package patch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"qtr/internal/git/gittest"
)

// awkwardLines are contents that a careless reader takes for the diff's own syntax.
var awkwardLines = []string{
	"", " ", "\t", "-", "- ", "--", "-- ", "---", "-- a/x.txt", "++ b/x.txt", "--- a/x.txt", "+++ b/x.txt", "+", "@@ -1 +1 @@", "@@@ -1 -1 +1 @@@",
	"diff --git a/x b/x", "Index: x", "```", "```diff", `\ No newline at end of file`, "1c1", "< a", "> b", "! c", "***************", "*** 1,2 ****",
	"From 0123456789abcdef Mon", "commit 0123456789", "Subject: x", "PATCH_DIFF_ORIG=--- x", "Binary files a and b differ", `{"diff": "x"}`, "café\r", "caf\xe9",
}

var awkwardNames = []string{"plain.txt", "a/inner.txt", "b/a/deep.txt", "with space.txt", "x b/y.txt", "café.txt", `quote".txt`, "tab\t.txt", "w/z"}

func randomLine(random *rand.Rand) string {
	if random.IntN(2) == 0 {
		return fmt.Sprintf("line(%d);", random.IntN(1000))
	}
	return awkwardLines[random.IntN(len(awkwardLines))]
}

func randomEdit(random *rand.Rand, contents string) string {
	lines := strings.Split(contents, "\n")
	for range 1 + random.IntN(5) {
		at := random.IntN(len(lines) + 1)
		added := make([]string, random.IntN(5))
		for i := range added {
			added[i] = randomLine(random)
		}
		lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(3)), added...)
	}
	return strings.Join(lines, "\n") + []string{"", "\n", "\n"}[random.IntN(3)]
}

// randomCommit edits, deletes, renames and creates files, and returns the new contents of all.
func randomCommit(t *testing.T, random *rand.Rand, repo *gittest.Repo, before map[string]string) map[string]string {
	after := map[string]string{}
	for _, name := range awkwardNames {
		contents, exists := before[name]
		switch roll := random.IntN(12); {
		case roll == 0:
		case roll == 1:
			after[name] = before[awkwardNames[random.IntN(len(awkwardNames))]]
		case roll == 2 && !exists:
			after[name] = "\x00binary"
		case roll < 8:
			after[name] = randomEdit(random, strings.TrimPrefix(contents, "\x00"))
		case exists:
			after[name] = contents
		}
		if _, kept := after[name]; exists && !kept {
			if err := os.Remove(filepath.Join(repo.Dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	repo.Commit("Change things\n\n- a bullet\n+ another", after)
	return after
}

func output(t *testing.T, dir string, command ...string) string {
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.Dir, process.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := process.Output()
	if len(out) == 0 && err != nil {
		t.Fatalf("%v: %v", command, err)
	}
	return string(out)
}

func numstat(t *testing.T, dir string, options []string) (counts Counts) {
	for line := range strings.Lines(output(t, dir, slices.Concat([]string{"git", "diff", "--numstat", "HEAD~", "HEAD"}, options)...)) {
		fields := strings.Split(line, "\t")
		added, _ := strconv.Atoi(fields[0]) // A binary file has "-".
		removed, _ := strconv.Atoi(fields[1])
		counts = Counts{counts.Files + 1, counts.Added + added, counts.Removed + removed}
	}
	return counts
}

func checkApplies(t *testing.T, file File, before, after string) {
	t.Helper()
	lines := must(Lines([]byte(before)))
	edits, err := file.Edits(lines)
	if got, want := Apply(lines, edits), must(Lines([]byte(after))); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s: applying gives %q, %v; want %q", file.Path(), got, err, want)
	}
}

func TestRealGitDiffsParseToGitsCountsAndApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	repo := gittest.New(t)
	before := randomCommit(t, random, repo, nil)
	commands := [][]string{{"diff", "HEAD~", "HEAD"}, {"diff", "-U0", "HEAD~", "HEAD"}, {"show", "--binary", "--color"}, {"format-patch", "-1", "--stdout"}, {"show", "--no-prefix", "-U1"}}
	for round := range 24 {
		after := randomCommit(t, random, repo, before)
		options := [][]string{{"-M"}, {"--no-renames"}, {"-C", "--find-copies-harder"}}[round%3]
		want := numstat(t, repo.Dir, options)
		for _, command := range commands {
			diff := output(t, repo.Dir, slices.Concat([]string{"git"}, command, options)...)
			parsed := mustParse(t, diff)
			if got := parsed.Counts(); got != want {
				t.Fatalf("git %v: got %+v, want %+v in:\n%s", command, got, want, diff)
			}
			for i, file := range mustParse(t, parsed.String()).Files {
				if _, ok := after[file.NewPath]; ok == file.Deleted || file.Path() != parsed.Files[i].Path() {
					t.Fatalf("git %v: wrong path %q in:\n%s", command, file.Path(), diff)
				}
				if !file.Binary {
					checkApplies(t, file, before[file.OldPath], after[file.NewPath])
					checkApplies(t, parsed.Reverse().Files[i], after[file.NewPath], before[file.OldPath])
				}
			}
		}
		before = after
	}
}

func TestRealDiffOutputApplies(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	dir, before := t.TempDir(), ""
	for range 60 {
		after := randomEdit(random, before)
		for name, contents := range map[string]string{"old": before, "new": after} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for _, format := range []string{"-u", "-U0", "-c", "-C0", "--normal"} {
			if diff := output(t, dir, "diff", format, "old", "new"); diff != "" {
				files := mustParse(t, diff).Files
				if len(files) != 1 {
					t.Fatalf("%d files in:\n%s", len(files), diff)
				}
				checkApplies(t, files[0], before, after)
			}
		}
		before = after
	}
}
