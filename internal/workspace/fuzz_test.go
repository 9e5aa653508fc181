package workspace

import (
	"errors"
	"testing"

	"qtr/data/patch"
)

func FuzzTry(f *testing.F) {
	f.Add("class A {\n  int f() {\n    return 1;\n  }\n}\n", "--- a/A.java\n+++ b/A.java\n@@ -3 +3 @@\n-    return 1;\n+    return 2;\n")
	f.Add("class A:\n    def f(self):\n        return 1\n", "diff --git a/a.py b/b.py\nrename from a.py\nrename to b.py\n@@ -3 +3,2 @@\n+        g()\n         return 1\n")
	f.Fuzz(func(t *testing.T, code, diff string) {
		parsed, err := patch.Parse([]byte(diff))
		if err != nil {
			return
		}
		snapshot := newSnapshot(
			func() (index, error) { return newIndex([]string{"src/A.java", "a.py"}), nil },
			func(string) ([]byte, error) { return []byte(code), nil })
		tried, err := snapshot.Try(t.Context(), parsed)
		if errors.As(err, new(*Rejection)) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if before, after := parsed.Counts(), tried.Counts(); before.Added != after.Added || before.Removed != after.Removed {
			t.Errorf("the trial turned %+v into %+v", before, after)
		}
	})
}
