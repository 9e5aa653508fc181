package suite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qtr/internal/git/gittest"
)

func write(t *testing.T, dir string, names ...string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("now"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// copied lists the files of a copy, each with its content.
func copied(t *testing.T, dir, commit string) (files []string) {
	tree := t.TempDir()
	if _, err := copySource(t.Context(), tree, dir, commit); err != nil {
		t.Fatal(err)
	}
	err := fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(filepath.Join(tree, name)); err == nil && !entry.IsDir() {
			files = append(files, name+" "+string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestCopyLeavesOutSecrets(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("start", map[string]string{
		".gitignore": "/config\nnode_modules\ntarget\n_version.py\nlocal_settings.py\n", ".gitattributes": "tests export-ignore",
		"app/token.py": "old", ".env": "old", "tests/server.pem": "old",
	})
	write(t, repo.Dir, "app/token.py", "app/new.py", "app/_version.py", "app/local_settings.py", "config/db.yml", "deploy.key", "secrets.json", ".npmrc",
		"node_modules/a/index.js", "node_modules/a/.npmrc", "target/A.class", ".venv/pyvenv.cfg")
	for commit, want := range map[string][]string{
		"":     {"app/_version.py now", "app/new.py now", "app/token.py now", "node_modules/a/index.js now", "target/A.class now", "tests/server.pem old"},
		commit: {"app/_version.py now", "app/token.py old", "node_modules/a/index.js now", "tests/server.pem old"},
	} {
		if diff := cmp.Diff(want, copied(t, repo.Dir, commit)[2:]); diff != "" {
			t.Errorf("at %q:\n%s", commit, diff)
		}
	}

	plain := t.TempDir()
	write(t, plain, "token.go", ".env.production", "deploy/id_rsa", "api_token.txt", ".aws/config")
	if diff := cmp.Diff([]string{"token.go now"}, copied(t, plain, "")); diff != "" {
		t.Errorf("outside a clone:\n%s", diff)
	}
}

func TestCopyLinksToItself(t *testing.T) {
	dir, tree := t.TempDir(), t.TempDir()
	write(t, dir, "data/a.txt")
	if err := os.Symlink(filepath.Join(dir, "data"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	if _, err := copySource(t.Context(), tree, dir, ""); err != nil {
		t.Fatal(err)
	}
	if target, _ := os.Readlink(filepath.Join(tree, "link")); target != "data" {
		t.Errorf("the link leads to %q", target)
	}
}

func TestFindReadsEveryRunnersNames(t *testing.T) {
	tree := t.TempDir()
	paths := []string{"tests/test_a.py", "core/src/test/java/shop/TillTest.java", "a/a_test.go", "b/b_test.go", "src/a.test.js"}
	write(t, tree, paths...)
	index, added := newIndex(tree, paths), Files{"a/a_test.go": []byte("func TestX(t"), "b/b_test.go": []byte("func TestX(t")}
	for name, want := range map[string]Target{
		"tests/test_a.py::C::test_x[a.b::c]":  {"tests/test_a.py", "test_x"},
		"test_a.C::test_x":                    {"tests/test_a.py", "test_x"},
		"shop.TillTest$Inner::adds(int)[1]":   {paths[1], "adds"},
		"shop.TillTest":                       {paths[1], ""},
		"example.com/shop/b::TestX/some_case": {"b/b_test.go", "TestX"},
		"src/a.test.js":                       {"src/a.test.js", ""},
		"other.Test::missing":                 {},
	} {
		if got, _ := index.Find(name, added); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestArgumentsGoOnlyToABareRunner(t *testing.T) {
	for command, want := range map[string]string{
		"python -m unittest discover": "-v", "npx jest": "--verbose", "node_modules/.bin/vitest run": "--reporter=verbose", "cargo test": "--no-fail-fast",
		"cargo test -- --nocapture": "", "npx jest | tee log": "", "make test": "", "npx vitest run --reporter=dot": "",
	} {
		if got := strings.Join(reportingArguments(command), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
