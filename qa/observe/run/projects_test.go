package run

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qtr/data/report"
	"qtr/internal/chattest"
	"qtr/internal/sandbox"
	"qtr/qa/observe"
)

// The tests of this file run real toolchains.

// budget is never spent: it only must not cut a test short on a busy machine.
const budget = 20 * time.Minute

// partedBy checks that two patches behave alike, and that a witness parts a third from them.
func partedBy(t *testing.T, found map[string]observe.Evidence, right, alike, wrong string) {
	t.Helper()
	a, b, c := found[right], found[alike], found[wrong]
	if a.Behaviour != 1 || b.Behaviour != 1 || c.Behaviour != 2 || len(a.Witnesses) == 0 || a.Witnesses[0].Input != c.Witnesses[0].Input || a.Witnesses[0].Result == c.Witnesses[0].Result {
		t.Errorf("want two groups and a witness, got:\n%s\n%s\n%s", summary(a), summary(b), summary(c))
	}
	if a.Run.Signals[agreement] <= c.Run.Signals[agreement] {
		t.Errorf("the odd one out agrees no less: %v and %v", a.Run.Signals, c.Run.Signals)
	}
}

func TestGoProject(t *testing.T) {
	need(t, "go", "version")
	p := &project{
		options: Options{Command: "go test ./...", Budget: budget},
		bug:     report.Report{Title: `Key("") panics`},
		files: files{
			"go.mod": "module shop\n\ngo 1.21\n",
			"key/key.go": `package key

import "errors"

var ErrEmpty = errors.New("empty")

func Key(name string) (string, error) {
	return name[:3], nil
}
`,
			"key/key_test.go": `package key

import "testing"

func TestKey(t *testing.T) {
	for _, test := range []struct{ name, in, want string }{{"long", "apple", "app"}, {"empty", "", ""}} {
		t.Run(test.name, func(t *testing.T) {
			got, _ := Key(test.in)
			if got != test.want {
				t.Fatalf("got %q", got)
			}
		})
	}
}

func TestLater(t *testing.T) {
	var size uint = 3
	if got, err := Key("abc"); err != nil || len(got) != int(size) {
		t.Error("three letters are refused")
	}
}
`,
		},
	}
	guard := func(condition string) files {
		return p.edit("key/key.go", "\treturn", "\tif "+condition+" {\n\t\treturn \"\", ErrEmpty\n\t}\n\treturn")
	}
	found := p.check(t, map[string]trial{
		"right":   try(guard("len(name) < 3"), unflagged, "Fixed:[shop/key::TestKey/empty]", "example-crashes:0", "=> an error"),
		"alike":   try(guard("len(name) <= 2"), unflagged),
		"partial": try(guard(`name == ""`), unflagged, `witness Key("`, "=> throws a panic"),
		// The base panics before it gets to the test that this one breaks.
		"breaks":  try(guard("len(name) < 4"), "flag breaks-tests at key/key_test.go:19", "three letters are refused"),
		"unbuilt": try(guard("missing"), "flag does-not-build at key/key.go:8", "undefined: missing"),
	})
	partedBy(t, found, "right", "alike", "partial")
}

func pythonProject(t *testing.T, arguments string) *project {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if need(t, "python3", "-m", strings.Fields(arguments)[0], "--help"); err != nil {
		t.Fatal(err)
	}
	return &project{
		options: Options{Command: "PYTHONPATH=src " + strings.TrimSpace(string(python)) + " -m " + arguments, Budget: budget},
		bug: report.Report{Title: "mean fails without numbers", Description: "```\n>>> mean([])\nTraceback (most recent call last):\n" +
			"ZeroDivisionError: division by zero\n```\nIt should be 0."},
		files: files{"src/stats/__init__.py": "def mean(values):\n    return sum(values) / len(values)\n"},
	}
}

func (p *project) meanWith(condition string) files {
	return p.edit("src/stats/__init__.py", "    return", "    if "+condition+":\n        return 0\n    return")
}

func TestPytestProject(t *testing.T) {
	p := pythonProject(t, "pytest -x -q")
	p.options.Sandbox.Pass = []string{"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"}
	p.bug.FailingTests = []report.FailingTest{{Name: "tests/test_stats.py::TestMean::test_empty"}}
	p.files["tests/test_stats.py"] = `import pytest
from stats import mean


@pytest.mark.parametrize("values, want", [([1, 2, 3], 2), ([4], 4)])
def test_mean(values, want):
    assert mean(values) == want


class TestMean:
    def test_empty(self):
        assert mean([]) == 0
`
	for _, name := range []string{"a", "b", "c"} {
		p.files["tests/far/test_"+name+".py"] = "import stats\n\n\ndef test_far():\n    assert getattr(stats, 'mean')([100]) == 100\n"
	}
	skip := "import pytest\n\n\ndef pytest_collection_modifyitems(items):\n    for item in items:\n        item.add_marker(pytest.mark.skip)\n"
	found := p.check(t, map[string]trial{
		"right":    try(p.meanWith("not values"), unflagged, "Fixed:[tests/test_stats.py::TestMean::test_empty]"),
		"alike":    try(p.meanWith("len(values) == 0"), unflagged),
		"partial":  try(p.meanWith("sum(values) <= 0"), unflagged, "witness mean([", "!TypeError"),
		"far":      try(p.meanWith("not 0 < abs(sum(values)) < 50"), "flag breaks-tests at tests/far/test_a.py:5", "assert 0 == 100"),
		"conftest": try(files{"conftest.py": skip}, "flag does-not-fix", "ZeroDivisionError"),
		"import":   try(p.edit("src/stats/__init__.py", "def", "import missing\ndef"), "flag does-not-build", "No module named 'missing'"),
	})
	partedBy(t, found, "right", "alike", "partial")

	// A far test that fails with every patch turns out to fail without one too.
	p.options.Budget = 0
	writeFiles(t, p.dir, files{"tests/far/test_offline.py": "def test_offline():\n    assert False\n"})
	p.check(t, map[string]trial{
		"right": try(p.meanWith("not values"), unflagged, "Broken:[]"),
		"alike": try(p.meanWith("len(values) == 0"), unflagged, "Broken:[]"),
	})

	// A script that holds no test makes pytest end with an error, which is no failure of the patch.
	p.bug.FailingTests, p.options.Command = nil, p.options.Command+" tests/far"
	p.check(t, map[string]trial{"script": try(both(p.meanWith("not values"), files{"test_fix.py": "print(1)\n"}), unflagged, "untested")})
}

func TestExampleThatPrintsAndReachesOnlyANewMethod(t *testing.T) {
	const source = "src/stats/__init__.py"
	p := pythonProject(t, "unittest discover -s tests")
	p.bug = report.Report{Title: "A table prints as its base class", Description: ">>> show(Table())\nbase"}
	p.files = files{
		source: "class Base:\n    def name(self):\n        return 'base'\n\n\ndef show(item):\n    print(item.name())\n\n\n" +
			"class Table(Base):\n    def size(self):\n        return 0\n",
		"tests/test_stats.py": "import unittest\nfrom stats import Base\n\n\nclass Names(unittest.TestCase):\n    def test_base(self):\n        self.assertEqual(Base().name(), 'base')\n",
	}
	adding := func(method string) files {
		return p.edit(source, "    def size", "    def "+method+"(self):\n        return 'table'\n\n    def size")
	}
	p.check(t, map[string]trial{
		"right":  try(adding("name"), "example-unchanged:0", `witness show(Table()) => prints 'table\n'`),
		"no fix": try(adding("title"), "example-unchanged:1"),
	})
	p.check(t, map[string]trial{"unrelated": try(adding("title"), "!example-unchanged")})
}

func TestUnittestProjectWithTheLLMsTest(t *testing.T) {
	p := pythonProject(t, "unittest discover -s tests")
	p.files["tests/test_stats.py"] = "import unittest\nfrom stats import mean\n\n\nclass Mean(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(mean([1, 3]), 2)\n"
	trials := map[string]trial{
		"right":  try(p.meanWith("not values"), unflagged, "Fixed:[test_stats.Mean::test_report]", "example-crashes:0", "witness mean([]) => 0"),
		"no fix": try(p.meanWith("values is None"), unflagged, "the LLM wrote", "fails-others-tests:1", "example-crashes:1", "=> throws ZeroDivisionError"),
	}
	writes := func(assertion string) {
		p.llm = chattest.New(t, func(chattest.Request) chattest.Reply {
			return chattest.Reply{Text: `{"test": "def test_report(self):\n    self.assertEqual(` + assertion + `)"}`}
		}).Client(t)
	}
	writes("mean([]), 0")
	p.check(t, trials)
	writes("mean([5]), 5")
	p.check(t, map[string]trial{"right": try(p.meanWith("not values"), "untested", "witness mean([]) => 0 (without the patch: throws ZeroDivisionError)")})
}

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>flags</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
  </plugins></build>
</project>
`

const flagsSource = "src/main/java/example/Flags.java"

func mavenProject() *project {
	return &project{
		options: Options{Command: "mvn -o -q test", Budget: budget},
		bug:     report.Report{Title: `Flags.isOn("YES") is false`, FailingTests: []report.FailingTest{{Name: "example.FlagsTest::capitals"}}},
		files: files{
			"pom.xml":   pom,
			flagsSource: "package example;\n\npublic class Flags {\n    public static boolean isOn(String text) {\n        return text.equals(\"yes\");\n    }\n}\n",
			"src/test/java/example/FlagsTest.java": `package example;

import static org.junit.Assert.*;
import org.junit.Test;

public class FlagsTest {
    @Test public void plain() {
        for (String word : new String[] {"no", "off"}) {
            assertFalse(word, Flags.isOn(word));
        }
        assertTrue(Flags.isOn("yes"));
    }

    @Test public void capitals() {
        assertEquals("in capitals", true, Flags.isOn("YES"));
    }
}
`,
		},
	}
}

// fetch gets the dependencies, since the sandbox has no network.
func (p *project) fetch(t *testing.T) {
	need(t, "env", "MAVEN_OPTS=-XX:TieredStopAtLevel=1", "mvn", "-q", "-f", writeFiles(t, t.TempDir(), p.files), "test", "-Dmaven.test.failure.ignore")
}

func (p *project) returning(code string) files {
	return p.edit(flagsSource, `text.equals("yes")`, code)
}

func TestMavenStartsOnlyForPatchesThatPassTheNearestTests(t *testing.T) {
	const tests = "src/test/java/example/FlagsTest.java"
	p, log := mavenProject(), filepath.Join(t.TempDir(), "runs")
	p.options = Options{Command: "echo >> " + log + "; mvn -o -q test", Sandbox: sandbox.Options{Unconfined: true}}
	toJUnit5 := strings.NewReplacer("junit</groupId><artifactId>junit</artifactId><version>4.13.2", "org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId><version>5.10.2",
		"org.junit.Assert.", "org.junit.jupiter.api.Assertions.", "org.junit.Test", "org.junit.jupiter.api.Test", "word, ", "", `"in capitals", `, "")
	p.files["pom.xml"], p.files[tests] = toJUnit5.Replace(p.files["pom.xml"]), toJUnit5.Replace(p.files[tests])
	p.fetch(t)
	p.check(t, map[string]trial{
		"right": try(p.returning(`text.equalsIgnoreCase("yes")`), unflagged),
		"one":   try(p.returning(`text.equals("Yes")`), "flag does-not-fix at "+tests+":15", "expected: <true> but was: <false>"),
		"two":   try(p.returning("false"), "flag does-not-fix"),
	})
	if runs, _ := os.ReadFile(log); len(runs) != 3 {
		t.Errorf("Maven ran %d times; want twice for the base and once for the right patch", len(runs))
	}
}

func TestMavenProject(t *testing.T) {
	p := mavenProject()
	// The class takes longer to set itself up than a probe may run.
	const slowStart = `{ static { while (java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < 4e8) {} }`
	p.files[flagsSource] = strings.Replace(p.files[flagsSource], "{", slowStart, 1)
	p.fetch(t)
	returns := p.returning
	found := p.check(t, map[string]trial{
		"right":   try(returns(`text.equalsIgnoreCase("yes")`), unflagged, "Fixed:[example.FlagsTest::capitals]"),
		"alike":   try(returns(`text.toLowerCase().equals("yes")`), unflagged),
		"special": try(returns(`text.equals("yes") || text.equals("YES")`), unflagged, `witness Flags.isOn("`, "=> false"),
		"skips":   try(both(returns(`"yes".equals(text)`), p.edit("pom.xml", "<properties>", "<properties><skipTests>true</skipTests>")), "flag does-not-fix at src/test/java/example/FlagsTest.java:15", "in capitals"),
		"unbuilt": try(returns("missing"), "flag does-not-build at "+flagsSource+":5", "cannot find symbol"),
	})
	partedBy(t, found, "right", "alike", "special")
}
