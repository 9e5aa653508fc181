package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"qtr/data/patch"
)

func FuzzApply(f *testing.F) {
	f.Add("class A {\n  int f() {\n    return 1;\n  }\n}\n", "--- a/A.java\n+++ b/A.java\n@@ -3 +3 @@\n-    return 1;\n+    return 2;\n")
	f.Add("class A:\n    def f(self):\n        return 1\n", "diff --git a/a.py b/b.py\nrename from a.py\nrename to b.py\n@@ -3 +3,2 @@\n+        g()\n         return 1\n")
	f.Add("x = `a\r${b}`\r", "--- a/a.ts\n+++ b/a.ts\n@@ -2,0 +3 @@\n+y = /c/\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, code, diff string) {
		parsed, err := patch.Parse([]byte(diff))
		if err != nil {
			return
		}
		for _, name := range []string{"A.java", "a.py", "a.ts"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		trial, err := newSnapshot(dir, "", folderStore(dir)).Apply(t.Context(), parsed)
		if errors.As(err, new(*Rejection)) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if before, after := parsed.Counts(), trial.Placed.Counts(); before.Added != after.Added || before.Removed != after.Removed {
			t.Errorf("the trial turned %+v into %+v", before, after)
		}
		if slices.ContainsFunc(trial.Files, func(file File) bool { return !isInside(file.Path) }) {
			t.Errorf("the trial leaves the source: %+v", trial.Files)
		}
	})
}
