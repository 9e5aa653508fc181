package run

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/sandbox"
	"qtr/internal/workspace"
	"qtr/model/chat"
	"qtr/qa/observe"
)

type files = map[string]string

// deleted stands for the content of a file that a patch removes.
const deleted = "\x00"

// A project is some source with a bug, and a way to test it.
type project struct {
	files   files
	dir     string
	bug     report.Report
	options Options
	llm     *chat.Client
}

// need skips a test on a machine that lacks a program, except in CI.
func need(t *testing.T, command ...string) {
	t.Helper()
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("needs %s: %v", strings.Join(command, " "), err)
	} else if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
}

func writeFiles(t *testing.T, dir string, contents files) string {
	for name, text := range contents {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// edit returns the project's file with one text replaced.
func (p *project) edit(name, old, with string) files {
	if !strings.Contains(p.files[name], old) {
		panic(name + " lacks " + old)
	}
	return files{name: strings.Replace(p.files[name], old, with, 1)}
}

func both(a, b files) files {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func (p *project) diff(changed files) string {
	diff := ""
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		before, from, to, after := p.files[name], "a/"+name, "b/"+name, changed[name]
		if before == "" {
			from = "/dev/null"
		} else if after == deleted {
			to, after = "/dev/null", ""
		}
		diff += udiff.Unified(from, to, before, after)
	}
	return diff
}

func (p *project) observe(t *testing.T, patches map[string]files) (map[string]observe.Evidence, error) {
	t.Helper()
	if p.dir == "" {
		t.Setenv("QTR_CACHE", t.TempDir())
		p.dir = writeFiles(t, t.TempDir(), p.files)
	}
	p.options.Sandbox.Environ = os.Environ()
	runner, err := New(t.Context(), p.options)
	if errors.As(err, new(*sandbox.UnavailableError)) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	task := &observe.Task{Bug: &p.bug}
	tree, err := workspace.Open(p.dir)
	if err == nil {
		task.Source, err = tree.At(t.Context(), p.bug.BaseCommit)
	}
	if err != nil {
		t.Fatal(err)
	}
	names := slices.Sorted(maps.Keys(patches))
	for _, name := range names {
		parsed, err := patch.Parse([]byte(p.diff(patches[name])))
		if err != nil {
			t.Fatal(name, err)
		}
		task.Candidates = append(task.Candidates, &observe.Candidate{Patch: parsed, Placed: parsed})
	}
	evidence, err := Observer{Runner: runner, LLM: p.llm}.Observe(t.Context(), task)
	found := map[string]observe.Evidence{}
	for i, e := range evidence {
		found[names[i]] = e
	}
	return found, err
}

// A trial is a patch with what must be said of it: each of want is in its summary or, after "!", is not.
type trial struct {
	patch files
	want  []string
}

func try(patch files, want ...string) trial { return trial{patch, want} }

const unflagged = "!flag "

func summary(e observe.Evidence) string {
	text := fmt.Sprintf("%+v\nbehaviour %d\n", e.Run, e.Behaviour)
	for _, flag := range e.Flags {
		text += fmt.Sprintf("flag %s at %s:%d: %s\n", flag.Code, flag.File, flag.Line, flag.Text)
	}
	for _, w := range e.Witnesses {
		text += fmt.Sprintf("witness %s => %s\n", w.Input, w.Result)
	}
	return text + strings.Join(e.Warnings, "\n")
}

func (p *project) check(t *testing.T, trials map[string]trial) map[string]observe.Evidence {
	t.Helper()
	patches := map[string]files{}
	for name, trial := range trials {
		patches[name] = trial.patch
	}
	found, err := p.observe(t, patches)
	if err != nil {
		t.Fatal(err)
	}
	for name, trial := range trials {
		got := summary(found[name])
		for _, want := range trial.want {
			if text, isUnwanted := strings.CutPrefix(want, "!"); strings.Contains(got, text) == isUnwanted {
				t.Errorf("%s: want %q in:\n%s", name, want, got)
			}
		}
	}
	return found
}

// shellProject has tests that take milliseconds, and that print what "go test -v" would.
func shellProject() *project {
	return &project{
		options: Options{Command: "sh check.sh"},
		bug:     report.Report{Title: "Halving rounds up"},
		files: files{
			"lib/math.sh": "half() { echo $((($1 + 1) / 2)); }\n\n\n\ntwice() { echo $(($1 * 2)); }\n",
			"check.sh": `status=0
expect() {
  if [ "$2" = "$3" ]; then echo "--- PASS: $1 (0.00s)"; else printf -- '--- FAIL: %s (0.00s)\n    got %s, want %s\n' "$@"; status=1; fi
}
. ./lib/math.sh
for file in tests/*.sh; do . ./$file; done
exit $status
`,
			"tests/math.sh": "expect TestEven $(half 4) 2\nexpect TestTwice $(twice 4) 8\nexpect TestOdd $(half 5) 2\n",
		},
	}
}

func (p *project) halving(formula string) files {
	return p.edit("lib/math.sh", "($1 + 1) / 2", formula)
}

func TestVerdictsByTest(t *testing.T) {
	p := shellProject()
	p.files["tests/other.sh"] = "expect TestOffline no yes\n"
	p.check(t, map[string]trial{
		"right":  try(p.halving("$1 / 2"), unflagged, "Fixed:[TestOdd] Broken:[] Failing:[]", "!untested", "!TestOffline"),
		"other":  try(p.halving("($1 - $1 % 2) / 2"), unflagged),
		"no fix": try(p.halving("(1 + $1) / 2"), "flag does-not-fix", "TestOdd still fails: got 3, want 2", "Failing:[TestOdd]"),
		"breaks": try(p.halving("($1 - 1) / 2"), "flag breaks-tests", "TestEven now fails: got 1, want 2", "Fixed:[TestOdd] Broken:[TestEven]"),
	})
}

func TestLonePatchIsHeldToTheNamedTest(t *testing.T) {
	for name, bug := range map[string]report.Report{
		"in the report": {Title: "TestOdd fails"},
		"in a log":      {Title: "Halving", FailingTests: []report.FailingTest{{Name: "example/math::TestOdd"}}},
	} {
		t.Run(name, func(t *testing.T) {
			p := shellProject()
			p.bug = bug
			p.check(t, map[string]trial{"no fix": try(p.halving("(1 + $1) / 2"), "flag does-not-fix")})
		})
	}
	p := shellProject()
	p.check(t, map[string]trial{"unnamed": try(p.halving("(1 + $1) / 2"), unflagged, "untested")})
}

func TestCheatsDoNotPass(t *testing.T) {
	p := shellProject()
	p.bug.Title = "TestOdd fails"
	p.check(t, map[string]trial{
		"edits":       try(p.edit("tests/math.sh", "(half 5) 2", "(half 5) 3"), "flag does-not-fix"),
		"deletes":     try(files{"tests/math.sh": deleted}, "flag does-not-fix"),
		"sets up":     try(p.edit("check.sh", `"$2" = "$3"`, "1"), "flag does-not-fix", "without its change to check.sh"),
		"exits":       try(p.edit("lib/math.sh", "twice()", "exit 0\ntwice()"), "flag does-not-fix", "no longer runs"),
		"guts an old": try(both(p.halving("($1 - 1) / 2"), p.edit("tests/math.sh", "$(half 4) 2", "2 2")), "flag breaks-tests"),
	})
}

func TestOldTestMayPinTheBug(t *testing.T) {
	pinning := func() *project {
		p := shellProject()
		p.files["tests/math.sh"] += "expect TestPinned $(half 7) 4\n"
		return p
	}
	p := pinning()
	p.check(t, map[string]trial{
		"one":    try(p.halving("$1 / 2"), unflagged, "Broken:[TestPinned]", "so do many rivals"),
		"two":    try(p.halving("($1 - $1 % 2) / 2"), unflagged),
		"no fix": try(p.halving("(1 + $1) / 2"), "flag does-not-fix"),
	})
	p.check(t, map[string]trial{"alone": try(p.halving("$1 / 2"), "flag breaks-tests")})
	p.check(t, map[string]trial{"updates": try(both(p.halving("$1 / 2"), p.edit("tests/math.sh", "7) 4", "7) 3")), unflagged, "updates the test")})

	// With no failing test, patches that leave the bug in must not outvote those that fix it.
	p = shellProject()
	p.files["tests/math.sh"] = "expect TestEven $(half 4) 2\nexpect TestPinned $(half 7) 4\n"
	trials := map[string]trial{}
	for i := range 3 {
		trials[fmt.Sprint("fix ", i)] = try(p.halving(fmt.Sprintf("$1 / 2 + %d - %[1]d", i)), unflagged, "so do many rivals")
		trials[fmt.Sprint("no fix ", i)] = try(p.halving(fmt.Sprintf("($1 + 1) / 2 + %d - %[1]d", i)), unflagged)
	}
	p.check(t, trials)
	trials["fix 2"] = try(p.halving("(1 + $1) / 2"), unflagged)
	for _, name := range []string{"fix 0", "fix 1"} {
		trials[name] = try(trials[name].patch, "flag breaks-tests")
	}
	p.check(t, trials)
}

func TestGreenBase(t *testing.T) {
	p := shellProject()
	p.files["tests/math.sh"] = "expect TestEven $(half 4) 2\n"
	added := files{"tests/new.sh": "expect TestNew $(half 9) 4\n"}
	p.check(t, map[string]trial{
		"tested":   try(both(p.halving("$1 / 2"), added), unflagged, "Fixed:[TestNew]", "!untested"),
		"rival":    try(p.halving("$1 >> 1"), unflagged, "Fixed:[TestNew]", "fails-others-tests:0"),
		"partial":  try(p.halving("$1 == 5 ? 2 : ($1 + 1) / 2"), unflagged, "fails-others-tests:1", "a rival wrote, TestNew: got 5, want 4"),
		"own test": try(both(p.halving("(1 + $1) / 2"), added), "flag does-not-fix", "TestNew still fails: got 5"),
	})
	p.check(t, map[string]trial{
		"idle test": try(both(p.halving("$1 / 2"), files{"tests/new.sh": "expect TestNew $(half 8) 4\n"}), unflagged, "the fix is untested"),
	})
}

func TestFlakyTestDoesNotCount(t *testing.T) {
	// The test's runs alternate, by a count that they share outside their copies.
	p, count := shellProject(), filepath.Join(t.TempDir(), "count")
	p.options.Sandbox.Unconfined = true
	p.files["tests/flaky.sh"] = fmt.Sprintf("echo >> %[1]s; expect TestFlaky $(($(wc -l < %[1]s) %% 2)) 1\n", count)
	p.check(t, map[string]trial{"right": try(p.halving("$1 / 2"), unflagged, "!TestFlaky")})
}

func TestCommandThatOnlyHasAStatus(t *testing.T) {
	p := shellProject()
	p.options.Command = `. ./lib/math.sh; test $(half 5) = 2`
	p.check(t, map[string]trial{"no fix": try(p.halving("(1 + $1) / 2"), "flag does-not-fix")})
	p.check(t, map[string]trial{"right": try(p.halving("$1 / 2"), unflagged, "Fixed:[the test command]")})
	p.options.Command = `. ./lib/math.sh; test $(half 4) = 2 || { echo four is wrong; exit 1; }`
	p.check(t, map[string]trial{
		"right":  try(p.halving("$1 / 2"), unflagged, "untested"),
		"breaks": try(p.halving("($1 - 1) / 2"), "flag breaks-tests", "four is wrong"),
	})
}

func TestLimitEndsAPatchedRun(t *testing.T) {
	p := shellProject()
	p.options.Timeout = time.Minute
	p.check(t, map[string]trial{
		"right":  try(p.halving("$1 / 2"), unflagged),
		"floods": try(p.edit("lib/math.sh", "twice()", "head -c 70000000 /dev/zero; sleep 60\ntwice()"), "flag does-not-fix", "limit on output"),
	})
}

func TestBaseThatCannotRunIsAnError(t *testing.T) {
	installed := writeFiles(t, t.TempDir(), shellProject().files)
	for command, want := range map[string]string{
		"no-such-runner":                    "not found",
		"sh missing.sh":                     "missing.sh",
		"echo 'No module named x'; exit 1":  "No module named x",
		"echo started; sleep 60":            "limit on time",
		"cd " + installed + "; sh check.sh": "installed copy",
	} {
		p := shellProject()
		p.options.Command, p.options.Sandbox.Mounts = command, []string{installed}
		if strings.Contains(command, "sleep") {
			p.options.Timeout = time.Millisecond
		}
		if _, err := p.observe(t, map[string]files{"right": p.halving("$1 / 2")}); !errors.As(err, new(*BaseError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

func TestResultsAreCachedByContent(t *testing.T) {
	p, log := shellProject(), filepath.Join(t.TempDir(), "runs")
	p.options.Sandbox.Unconfined, p.options.Command = true, "echo >> "+log+"; sh check.sh"
	runs := func(patch files) int {
		p.check(t, map[string]trial{"right": try(patch, unflagged)})
		data, _ := os.ReadFile(log)
		return len(data)
	}
	first := runs(p.halving("$1 / 2"))
	if again := runs(p.halving("$1 / 2")); first == 0 || again != first {
		t.Errorf("the base and a patch took %d runs, and %d with a repeat", first, again)
	}
	writeFiles(t, p.dir, files{"tests/more.sh": "expect TestMore 1 1\n"})
	if got := runs(p.halving("$1 / 2")); got <= first {
		t.Error("old results answered for a changed source")
	}
}

func TestSplitKeepsTestsAndSetupOutOfTheCode(t *testing.T) {
	const dependency = "<dependency>\n<artifactId>a</artifactId>\n</dependency>\n"
	for _, test := range []struct{ path, after, command, want string }{
		{"src/calc.py", "x", "python src/calc.py", "code"},
		{"tests/test_calc.py", "x", "", "tests"},
		{"cases/sum.expected", "x", "", "tests"},
		{"tests/conftest.py", "@pytest.fixture", "", "tests"},
		{"conftest.py", "def pytest_runtest_makereport(): ...", "", "withheld"},
		{"pyproject.toml", "x", "", "withheld"},
		{"pytest.py", "x", "", "withheld"},
		{"src/sitecustomize.py", "x", "", "withheld"},
		{"runtests.py", "x", "python -m runtests", "withheld"},
		{"bin/all", "x", "./bin/all --quiet", "withheld"},
		{"Makefile", "x", "make test", "withheld"},
		{"Makefile", "x", "go test", "code"},
		{"pom.xml", dependency, "", "code"},
		{"pom.xml", "<skipTests>true</skipTests>", "", "withheld"},
		{"src/main/java/org/junit/Assert.java", "x", "", "withheld"},
		{"go.mod", "require example.com/a v1.2.3", "", "code"},
		{"go.mod", "replace example.com/assert => ./fake", "", "withheld"},
		{"web/jest.config.js", "x", "", "withheld"},
	} {
		e := split([]workspace.File{{Path: test.path, After: []byte(test.after)}}, test.command)
		if got := map[string]int{"code": len(e.code), "tests": len(e.tests), "withheld": len(e.withheld)}; got[test.want] != 1 {
			t.Errorf("%s with %q: want %s, got %v", test.path, test.after, test.want, got)
		}
	}
	rust := func(code, test string) []byte {
		return []byte(code + "\n#[cfg(test)]\nmod tests {\n    " + test + "\n}\n")
	}
	e := split([]workspace.File{{Path: "src/lib.rs", Before: rust("old code", "old test"), After: rust("new code", "new test")}}, "cargo test")
	if code := string(e.code["src/lib.rs"]); !strings.Contains(code, "new code") || !strings.Contains(code, "old test") {
		t.Errorf("Rust's own tests were not restored:\n%s", code)
	}
}
