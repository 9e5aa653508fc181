package testlog

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite testdata/outcomes.txt")

// realLogs returns what the tools printed for a small shop's tests, without the frames of their own code.
func realLogs(t testing.TB) (names, logs []string) {
	paths, err := filepath.Glob("testdata/*.log")
	if err != nil || len(paths) == 0 {
		t.Fatal("no logs", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		names, logs = append(names, filepath.Base(path)), append(logs, string(data))
	}
	return names, logs
}

func parse(t *testing.T, log string) *Log {
	t.Helper()
	parsed, err := Parse([]byte(log))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// outline shows each message by its two ends, where it would run into its neighbours.
func outline(log *Log) string {
	ends := func(message string) string {
		lines := strings.Split(message, "\n")
		if message == "" {
			return ""
		} else if len(lines) > 2 {
			lines = []string{lines[0], "...", lines[len(lines)-1]}
		}
		return "\t" + strings.Join(lines, "\n\t") + "\n"
	}
	text := fmt.Sprintf("%+v\n", log.Summary)
	if log.BuildFailure != "" {
		text += "build failed\n" + ends(log.BuildFailure)
	}
	for _, test := range log.Tests {
		text += fmt.Sprintln(test.Status.String()+map[bool]string{true: " suite"}[test.Suite], test.Name) + ends(test.Message)
	}
	return text
}

func TestRealLogs(t *testing.T) {
	got := ""
	names, logs := realLogs(t)
	for i, log := range logs {
		got += "\n# " + names[i] + " " + outline(parse(t, log))
	}
	if *update {
		if err := os.WriteFile("testdata/outcomes.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/outcomes.txt")
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestPrefixesChangeNothing(t *testing.T) {
	names, logs := realLogs(t)
	for service, prefix := range map[string]string{
		"GitHub Actions": "2025-01-02T03:04:05.%dZ ",
		"gh run view":    "test (3.12)\tRun tests\t2025-01-02T03:04:05.%dZ ",
		"GitLab":         "2025-01-02T03:04:05.%dZ 01O \x1b[0K",
		"Jenkins":        "[2025-01-02T03:04:05.%dZ] ",
		"Jenkins' page":  "03:04:05.%d  ",
		"TeamCity":       "[03:04:05.%d] :\t [Step 1/2] ",
		"Buildkite":      "\x1b_bk;t=%d\a",
		"docker build":   "#12 3.%d ",
		"compose":        "web-%d  | ",
		"turbo":          "@shop/cart%d:test: ",
		"a quotation":    "> ",
	} {
		for i, log := range logs {
			if strings.HasSuffix(names[i], "-xml.log") {
				continue
			}
			var prefixed strings.Builder
			for n, line := range strings.Split(log, "\n") {
				prefixed.WriteString(strings.ReplaceAll(prefix, "%d", strconv.Itoa(n)) + line + "\r\n")
			}
			if diff := cmp.Diff(outline(parse(t, log)), outline(parse(t, prefixed.String()))); diff != "" {
				t.Errorf("%s in %s: %s", names[i], service, diff)
			}
		}
	}
}

func TestRarerForms(t *testing.T) {
	for name, test := range map[string]struct{ log, want string }{
		"xdist":              {"[gw1] [ 50%] PASSED t.py::a \n[gw0] [100%] FAILED t.py::b[1 2] \n", "passed t.py::a\nfailed t.py::b[1 2]"},
		"pytest's live log":  {"t.py::a \n--- live log call ---\nINFO x\nPASSED   [ 50%]\nt.py::b Fatal Python error: Segmentation fault\n", "passed t.py::a\nfailed t.py::b"},
		"a pasted traceback": {"___ test_a ___\n>  f()\nE  KeyError\n", "failed test_a"},
		"old unittest":       {"test_a (t.Cart) ... ok\ntest_b (t.Cart) ... FAIL\n", "passed t.Cart::test_a\nfailed t.Cart::test_b"},
		"JUnit 4":            {"1) rounds[0: 1.5 (up)](a.CartTest)\nx\n2) a.SetupTest\ny\n", "failed a.CartTest::rounds[0: 1.5 (up)]\nfailed a.SetupTest"},
		"defects4j test":     {"Failing tests: 1\n  - a.CartTest::empty\n", "failed a.CartTest::empty"},
		"a flake": {"[ERROR] a.B.m -- Time elapsed: 0 s <<< FAILURE!\nx\n[WARNING] Flakes: \n[WARNING] a.B.m\n[ERROR]   Run 1: B.m:3\n[INFO]   Run 2: PASS\n",
			"passed a.B::m"},
		"a crashed JVM":     {"[ERROR] Crashed tests:\n[ERROR] a.B\n", "failed a.B"},
		"a problem matcher": {"--- FAIL: TestA (0.00s)\n##[error]    a_test.go:4: no\n", "failed TestA"},
		"TestMain":          {"no database\nFAIL\tshop\t0.1s\n", "failed shop"},
		"a stack overflow":  {"running 1 test\n\nthread 'deep' has overflowed its stack\n", "failed deep"},
		"--show-output":     {"test a ... ok\n\nsuccesses:\n\n---- a stdout ----\nnoise\n", "passed a"},
		"a shared message":  {" FAIL  |unit| a.test.ts > x\n FAIL  |unit| a.test.ts > y\nError: no\n", "failed a.test.ts::x\nfailed a.test.ts::y"},
		"a quoted log":      {"=== FAILURES ===\n___ test_a ___\nE   --- FAIL: TestB (0.00s)\nE   FAILED b.py::c\n", "failed test_a"},
		"a program's log":   {"ERROR: retrying (db.Pool)\nERROR app.py - no\n--- want.txt\n1) No module (db)\n● nginx.service\ntest disk ... done\n", ""},
		"a benchmark":       {"=== RUN   BenchmarkA\nBenchmarkA 5 2 ns/op\nPASS\nok  \tshop\t1.0s\n", "passed shop::BenchmarkA"},
		"Mocha": {"  1) alone\n\n  1 passing (6ms)\n  2 failing\n\n  1) alone:\n     Error: no\n      at a.js:4:3\n\n  2) price\n       blank\n         is zero:\n\n      TypeError:\n\n",
			"failed alone\nfailed price > blank > is zero"},
		"npm's banner": {"> jest --json\n\n" + `{"testResults": [{"name": "a.js", "assertionResults": [{"title": "x", "status": "passed"}]}]}` + "\ndone\n", "passed a.js::x"},
	} {
		var got []string
		for _, outcome := range parse(t, test.log).Tests {
			got = append(got, outcome.Status.String()+" "+outcome.Name)
		}
		if diff := cmp.Diff(test.want, strings.Join(got, "\n")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFailuresLeaveOutSilentParents(t *testing.T) {
	log := parse(t, "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n        a_test.go:4: no\n")
	if diff := cmp.Diff([]Test{{Name: "TestA/b", Status: Failed, Message: "a_test.go:4: no"}}, log.Failures()); diff != "" {
		t.Error(diff)
	}
}

func TestDeepXMLIsRefused(t *testing.T) {
	for _, opening := range []string{"<testsuite>", "<testsuite><testcase>"} {
		_, err := Parse([]byte(opening + strings.Repeat("<a>", 2*maxXMLDepth)))
		if err == nil || !strings.Contains(err.Error(), "deeper than the limit") {
			t.Errorf("in %s: %v", opening, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	_, logs := realLogs(f)
	for _, log := range logs {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, output string) {
		log, err := Parse([]byte(output))
		if err != nil {
			return
		}
		seen := map[string]bool{}
		for _, test := range log.Tests {
			if seen[test.Name] || test.Status == 0 || !log.Known {
				t.Errorf("got %+v", test)
			}
			seen[test.Name] = true
		}
	})
}
