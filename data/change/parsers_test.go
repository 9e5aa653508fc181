package change_test

import (
	"archive/zip"
	"bytes"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"qtr/internal/filename"
)

// invalid is what a parser gives for a file that it refuses.
const invalid = "error"

// A toolchain is a language's own parser, and the library that comes with it.
type toolchain struct {
	extensions []string
	// parse returns, for each file, a text that is equal for equal syntax trees.
	parse func(t *testing.T, files []string) []string
	// library may return nil.
	library func(t *testing.T) fs.FS
}

var toolchains = map[string]toolchain{
	"go": {[]string{".go"}, parseGo, func(t *testing.T) fs.FS {
		return os.DirFS(filepath.Join(output(t, "go", "env", "GOROOT")[0], "src", "text"))
	}},
	"python": {[]string{".py"}, func(t *testing.T, files []string) []string {
		return output(t, "python3", append([]string{"testdata/parsers/parse.py"}, files...)...)
	}, func(t *testing.T) fs.FS {
		return os.DirFS(output(t, "python3", "-c", "import email; print(email.__path__[0])")[0])
	}},
	"java": {[]string{".java"}, func(t *testing.T, files []string) []string {
		home(t, "javac")
		return output(t, "java", append([]string{"-XX:TieredStopAtLevel=1", "testdata/parsers/ParseJava.java"}, files...)...)
	}, func(t *testing.T) fs.FS { return archive(t, home(t, "javac"), "lib/src.zip") }},
	"javascript": {[]string{".js", ".jsx"}, parseECMAScript, func(t *testing.T) fs.FS { return os.DirFS(filepath.Join(home(t, "npm"), "lib")) }},
	"typescript": {[]string{".ts", ".tsx"}, parseECMAScript, func(t *testing.T) fs.FS { return os.DirFS(filepath.Join(home(t, "tsc"), "lib")) }},
	"rust":       {[]string{".rs"}, parseRust, func(*testing.T) fs.FS { return nil }},
	"kotlin": {[]string{".kt"}, func(t *testing.T, files []string) []string {
		compiler := filepath.Join(kotlinHome(t), "lib", "kotlin-compiler.jar")
		return output(t, "java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", compiler, "testdata/parsers/ParseKotlin.java"}, files...)...)
	}, func(t *testing.T) fs.FS { return archive(t, kotlinHome(t), "lib/kotlin-stdlib-sources.jar") }},
}

// home returns the folder above the one in which a program really lies. Outside CI it skips the test if there is none.
func home(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not installed", program)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(filepath.Dir(path))
}

// kotlinHome allows for packagers, who put a wrapper on the path.
func kotlinHome(t *testing.T) string {
	if wrapped := filepath.Join(home(t, "kotlinc"), "libexec", "kotlin"); filename.Exists(wrapped, "lib") {
		return wrapped
	}
	return home(t, "kotlinc")
}

func output(t *testing.T, program string, args ...string) []string {
	t.Helper()
	home(t, program)
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func archive(t *testing.T, dir, name string) fs.FS {
	files, err := zip.OpenReader(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	t.Cleanup(func() { files.Close() })
	return files
}

func parseGo(t *testing.T, files []string) (trees []string) {
	for _, name := range files {
		tree := bytes.NewBufferString(invalid)
		if file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution); err == nil {
			// Without the positions, it is laid out by its tree alone.
			if err := format.Node(tree, token.NewFileSet(), file); err != nil {
				t.Fatal(err)
			}
		}
		trees = append(trees, tree.String())
	}
	return trees
}

func parseECMAScript(t *testing.T, files []string) []string {
	return output(t, "node", append([]string{"testdata/parsers/parse.cjs", home(t, "tsc")}, files...)...)
}

func parseRust(t *testing.T, files []string) (trees []string) {
	home(t, "rustc")
	layout := regexp.MustCompile(`\S+\.rs:\d+:\d+: \d+:\d+|\b(Alone|Joint|JointHidden)\b`)
	suffixedText := regexp.MustCompile(`kind: (Char|Str),\s+symbol: .*\s+suffix: Some`) // which the compiler refuses only later
	for _, name := range files {
		command := exec.CommandContext(t.Context(), "rustc", "--edition=2021", "--crate-name=sample", "-Zunpretty=ast-tree", name)
		command.Env = append(os.Environ(), "RUSTC_BOOTSTRAP=1") // which -Z needs
		tree, err := command.Output()
		if err != nil || suffixedText.Match(tree) {
			tree = []byte(invalid)
		}
		trees = append(trees, layout.ReplaceAllString(string(tree), ""))
	}
	return trees
}
