// Package locatetest builds a small labelled dataset for tests.
package locatetest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/git/gittest"
	"qtr/internal/jsonl"
)

var parts = []string{"gzip", "cookie", "socket", "bitmap", "archive", "session", "template", "certificate"}

// Dataset makes two repositories and their labelled advisories. The folder that it returns holds the
// clones and advisories.jsonl. Each flaw is in its own part, and is fixed among commits that do other things.
func Dataset(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	var labelled []advisory.Labelled
	for r, name := range []string{"first", "second"} {
		repo := gittest.New(t)
		for i, part := range parts {
			file := "src/" + part + ".c"
			repo.Commit("Add the "+part+" reader", map[string]string{file: "copy(buffer, length);\n"})
			repo.Commit("Describe the options", map[string]string{"docs/manual.md": fmt.Sprintln("page", i)})
			fix := repo.Commit("Check the length in the "+part+" reader to stop an overflow",
				map[string]string{file: "if (length > " + part + "_size) return ERROR;\ncopy(buffer, length);\n"})
			labelled = append(labelled, advisory.Labelled{Repo: name, Fixes: []string{fix}, Advisory: advisory.Advisory{
				ID: fmt.Sprintf("CVE-2020-9%d%02d", r, i), Published: advisory.DateOf(repo.Now),
				Description: "A buffer overflow in the " + part + " reader, in " + file + ", through a large length.",
				References:  []string{"https://example.com/commit/" + fix},
			}})
		}
		if err := os.Symlink(repo.Dir, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := jsonl.WriteFile(filepath.Join(root, "advisories.jsonl"), labelled); err != nil {
		t.Fatal(err)
	}
	return root
}
