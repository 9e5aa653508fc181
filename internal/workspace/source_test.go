package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/internal/git/gittest"
)

const (
	tillPath = "src/main/java/shop/Till.java"
	till     = `package shop;

class Till {
    int total(int[] prices) {
        int sum = 0;
        log("a");
        log("b");
        log("c");
        for (int price : prices) {
            sum = price;
        }
        return sum;
    }

    void log(String text) {}
}
`
	cart = `class Cart:
    def total(self):
        result = 0
        for price in self.prices:
            result = price
        return result
`
	tillFix = "@@ -10 +10 @@\n-            sum = price;\n+            sum += price;\n"
)

func diffOf(path, hunks string) string { return fmt.Sprintf("--- %s\n+++ %s\n%s", path, path, hunks) }

func try(t *testing.T, dir, commit, diff string) (*Trial, error) {
	t.Helper()
	tree, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := patch.Parse([]byte(diff))
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := tree.At(t.Context(), commit)
	if err != nil {
		return nil, err
	}
	return snapshot.Apply(t.Context(), parsed)
}

func newShop(t *testing.T) (*gittest.Repo, string) {
	repo := gittest.New(t)
	return repo, repo.Commit("Open the shop", map[string]string{
		tillPath: strings.ReplaceAll(till, "\n", "\r\n"), "out/variant-1/copy/of/shop/Till.java": till,
		"cart.py": cart, "broken.py": "def f(:\n    a = 1\n", "notes.txt": "one\ntwo\n",
	})
}

func TestEveryToolsPathFindsTheFileAndItsMethod(t *testing.T) {
	repo, _ := newShop(t)
	for _, path := range []string{
		tillPath, "/" + tillPath, "/tmp/Arja_Shop_1/" + tillPath, "shop/Till.java", "Shop1b/" + tillPath, "/tmp/x/shop/Tilljava",
		"../results/buggy/shop/Till.java", `C:\work\src\main\java\shop\Till.java`,
	} {
		trial, err := try(t, repo.Dir, "", diffOf(path, tillFix))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		tried := trial.Placed
		hunk := tried.Files[0].Hunks[0]
		if want := strings.NewReplacer("sum = price", "sum += price", "\n", "\r\n").Replace(till); string(trial.Files[0].After) != want {
			t.Errorf("%s: the file becomes %q", path, trial.Files[0].After)
		}
		if tried.Files[0].Path() != tillPath || hunk.OldStart != 7 || len(hunk.Lines) != 8 || hunk.Section != "int total(int[] prices) {" ||
			tried.Counts() != (patch.Counts{Files: 1, Added: 1, Removed: 1}) {
			t.Errorf("%s: got\n%s", path, tried)
		}
	}
	if status := repo.Git("status", "--porcelain"); status != "" {
		t.Errorf("the source changed: %s", status)
	}
}

func TestTrials(t *testing.T) {
	repo, base := newShop(t)
	cartFix := diffOf("cart.py", "@@ -5 +5 @@\n-            result = price\n+            result += price\n")
	const create = "--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+%s\n"
	for name, test := range map[string]struct{ diff, want string }{
		"missing file":        {diffOf("other/Till.java", tillFix), "does not apply: the source has no file other/Till.java"},
		"no file name":        {tillFix, "does not apply: the diff names no file"},
		"missing line":        {diffOf("cart.py", "@@ -1 +1 @@\n-gone\n+x\n"), "does not apply: in cart.py, hunk 1 expects the line `gone`"},
		"file already there":  {fmt.Sprintf(create, "cart.py", "a = 1"), "does not apply: it creates cart.py"},
		"lost brace":          {diffOf(tillPath, "@@ -11,2 +11 @@\n-        }\n         return sum;\n"), "no longer parses: " + tillPath},
		"emptied loop":        {diffOf("cart.py", "@@ -5 +4,0 @@\n-            result = price\n"), "no longer parses: cart.py has a syntax error at line 5"},
		"broken new file":     {fmt.Sprintf(create, "new.py", "def (:"), "no longer parses: new.py"},
		"new file":            {fmt.Sprintf(create, "new.py", "a = 1"), ""},
		"broken fixture":      {cartFix + fmt.Sprintf(create, "tests/data/open.py", "def (:"), ""},
		"broken stray script": {cartFix + fmt.Sprintf(create, "scratch.py", "def (:"), ""},
		"submodule":           {cartFix + diffOf("lib/money", "@@ -1 +1 @@\n-Subproject commit 11\n+Subproject commit 11-dirty\n"), ""},
		"backwards":           {diffOf("notes.txt", "@@ -1 +1 @@\n-1\n+one\n"), "does not apply: in notes.txt, hunk 1 expects lines that do not stand together in the file; it applies in reverse"},
		"above the source":    {fmt.Sprintf(create, "../a.txt", "a"), "does not apply: ../a.txt lies outside the source"},
		"git's folder":        {fmt.Sprintf(create, ".git/hooks/a", "a"), "does not apply: .git/hooks/a is one of git's own files"},
		"below a file":        {fmt.Sprintf(create, "cart.py/a", "a"), "does not apply: it creates cart.py/a, but cart.py is no folder"},
		"lost colon":          {diffOf("cart.py", "@@ -4 +4 @@\n-        for price in self.prices:\n+        for price in self.prices\n"), "no longer parses: cart.py"},
		"lost semicolon":      {diffOf(tillPath, "@@ -12 +12 @@\n-        return sum;\n+        return sum\n"), "no longer parses: " + tillPath + " has a syntax error at line 12"},
		"diff -N":             {"--- old/new.py\n+++ new/new.py\n@@ -0,0 +1 @@\n+a = 1\n", ""},
		"broken before":       {diffOf("broken.py", "@@ -2 +2 @@\n-    a = 1\n+    a = 2\n"), ""},
		"other language":      {diffOf("notes.txt", "@@ -1 +1 @@\n-one\n+({\n"), ""},
		"against a backup":    {"--- notes.txt.orig\n+++ notes.txt\n@@ -1 +1 @@\n-one\n+1\n", ""},
		"series":              {diffOf("cart.py", "@@ -3 +3 @@\n-        result = 0\n+        result = (\n") + diffOf("cart.py", "@@ -3 +3 @@\n-        result = (\n+        result = 1\n"), ""},
		"rename, then edit":   {"diff --git a/notes.txt b/n.txt\nrename from notes.txt\nrename to n.txt\n" + diffOf("n.txt", "@@ -1 +1 @@\n-one\n+1\n"), ""},
		"delete, then edit":   {"--- a/notes.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-one\n-two\n" + diffOf("notes.txt", "@@ -1 +1 @@\n-one\n+1\n"), "does not apply: the source has no file"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, commit := range []string{"", base} {
				_, err := try(t, repo.Dir, commit, test.diff)
				rejection, _ := errors.AsType[*Rejection](err)
				if test.want == "" && err != nil || test.want != "" && (rejection == nil || !strings.HasPrefix(err.Error(), test.want)) {
					t.Errorf("at %q got %v, want %q", commit, err, test.want)
				}
			}
		})
	}
}

func TestBaseCommit(t *testing.T) {
	repo, base := newShop(t)
	repo.Commit("Rewrite", map[string]string{"cart.py": "pass\n"})
	fix := diffOf("cart.py", "@@ -5 +5 @@\n-            result = price\n+            result += price\n")
	if _, err := try(t, repo.Dir, base, fix); err != nil {
		t.Errorf("at the base: %v", err)
	}
	if _, err := try(t, repo.Dir, "", fix); !errors.As(err, new(*Rejection)) {
		t.Errorf("on today's files: %v", err)
	}
	if _, err := try(t, repo.Dir, strings.Repeat("1", 40), fix); err == nil || errors.As(err, new(*Rejection)) {
		t.Errorf("a missing commit is no fault of the patch: %v", err)
	}
	bare := filepath.Join(t.TempDir(), "bare")
	repo.Git("clone", "--quiet", "--bare", ".", bare)
	if _, err := try(t, bare, base, fix); err != nil {
		t.Errorf("in a bare clone: %v", err)
	}
}

func TestFilesOutsideTheFolderAreNeverRead(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "project")
	secret := filepath.Join(outside, "secret.txt")
	if err := errors.Join(os.WriteFile(secret, []byte("one\nhidden\n"), 0o600), os.Mkdir(dir, 0o755),
		os.Symlink(secret, filepath.Join(dir, "link.txt")), os.Symlink(outside, filepath.Join(dir, "up"))); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"../secret.txt", secret, "link.txt", "up/secret.txt"} {
		if tried, err := try(t, dir, "", diffOf(path, "@@ -1 +1 @@\n-one\n+1\n")); !errors.As(err, new(*Rejection)) {
			t.Errorf("%s: got %v, %v", path, tried, err)
		}
	}
	for _, path := range []string{"up/new.txt", filepath.Join(outside, "new.txt")} {
		if tried, err := try(t, dir, "", "--- /dev/null\n+++ "+path+"\n@@ -0,0 +1 @@\n+a\n"); !errors.As(err, new(*Rejection)) {
			t.Errorf("%s: got %v, %v", path, tried, err)
		}
	}
}
