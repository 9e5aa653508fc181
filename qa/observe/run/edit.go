package run

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/internal/lang"
	"qtr/internal/workspace"
	"qtr/qa/observe/run/probe"
	"qtr/qa/observe/run/suite"
)

// An edit is a candidate's files, parted so that its code can be judged by tests that it had no hand in.
type edit struct {
	// code has the changes to the product, tests those to tests, and both has both.
	code, tests, both suite.Files
	// withheld are the changes to how tests are run, and opaque those to anything but a file's text. Neither is laid.
	withheld, opaque []string
	changes          []probe.Change
	// isLocal says that only the bodies of functions change.
	isLocal bool
}

func split(files []workspace.File, command string) edit {
	e := edit{code: suite.Files{}, tests: suite.Files{}, both: suite.Files{}, isLocal: true}
	for _, file := range files {
		after := file.After
		if after == nil && !file.Deleted {
			after = []byte{}
		}
		switch {
		case !file.Deleted && (file.Opaque || !file.Created && bytes.Equal(file.Before, file.After)):
			e.opaque = append(e.opaque, file.Path)
			continue
		case isSetup(file, command):
			e.withheld = append(e.withheld, file.Path)
			continue
		case lang.IsTest(file.Path) || !suite.IsCode(file.Path) && expectation().MatchString(file.Path):
			e.tests[file.Path] = after
		default:
			e.addCode(file, after)
		}
		e.both[file.Path] = after
	}
	return e
}

func (e *edit) addCode(file workspace.File, after []byte) {
	if lang.Of(file.Path) == lang.Rust && !file.Deleted {
		oldCode, oldTests := cutRustTests(file.Before)
		newCode, newTests := cutRustTests(after)
		if !bytes.Equal(oldTests, newTests) {
			e.tests[file.Path], after = slices.Concat(oldCode, newTests), slices.Concat(newCode, oldTests, []byte("\n"))
		}
	}
	change := probe.Compare(file.Path, file.Before, after)
	e.code[file.Path], e.changes = after, append(e.changes, change)
	e.isLocal = e.isLocal && (change.IsLocal || lang.IsDocumentation(file.Path))
}

// cutRustTests takes out the module of tests that Rust keeps in a source file.
func cutRustTests(source []byte) (code, tests []byte) {
	at := rustTests().FindIndex(source)
	if at == nil {
		return source, nil
	}
	return slices.Concat(source[:at[0]], source[at[1]:]), source[at[0]:at[1]]
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	rustTests = pattern(`(?ms)^#\[cfg\(test\)\]\s+(pub )?mod \w+ \{\s*$.*?^\}\r?\n?`)
	// setupFile matches the paths of files that configure a test runner, or that would be loaded in its place.
	setupFile = pattern(`(^|/)(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|noxfile\.py|\.coveragerc|(site|user)customize\.py|[^/]*\.pth|entry_points\.txt|` +
		`package\.json|\.mocharc[^/]*|\.babelrc|(jest|vitest|vite|babel|karma)\.(config|setup|workspace|conf)\.[^/]*|setupTests\.\w+|` +
		`mvnw|gradlew|gradle\.properties|junit-platform\.properties|testng\.xml|go\.work|` +
		`(\.mvn|\.cargo|buildSrc|node_modules|org/junit|junit/framework|org/opentest4j|org/testng|org/hamcrest|org/assertj)/.*)$|` +
		`^(src/)?(_?pytest|pluggy|unittest|nose2?)(\.py$|/)`)
	buildFile = pattern(`(^|/)(pom\.xml|(build|settings)\.gradle(\.kts)?|Cargo\.toml|go\.mod)$`)
	// dependencyLine matches a line of a build file that only names a dependency or a version.
	dependencyLine = pattern(`^(</?dependenc(y|ies)>|<(groupId|artifactId|version|scope|type|optional|source|target|release|[\w.-]+\.(version|source|target|release))>[^<]*</[\w.-]+>|<!--.*-->|` +
		`(implementation|api|compileOnly|runtimeOnly|testImplementation)\b[^{;]*|\[(dev-)?dependencies\]|[\w-]+ = ("[\d^~=]|\{ version ).*|` +
		`(require )?\S+ v\d\S*( // indirect)?|go [\d.]+|require \(|\)|)$`)
	expectation = pattern(`(?i)(^|[/._-])(golden|expected)([/._-]|$)`)
	pytestHook  = pattern(`pytest_|collect_ignore|autouse|_pytest`)
	runnerName  = pattern(`(?i)test|check|spec|verify|^(run|ci|build)\b`)
	// oneScript matches a command that only starts a script, which must then be what judges the code.
	oneScript = pattern(`^((ba)?sh +)?(\./)?([\w/-]+(\.(ba)?sh)?)( [^;&|<>]*)?$`)
)

// isSetup reports whether a change could alter which tests run, or how they are judged.
func isSetup(file workspace.File, command string) bool {
	base := path.Base(file.Path)
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=", r) })
	isNamed := slices.ContainsFunc(words, func(word string) bool {
		return strings.HasSuffix("/"+file.Path, "/"+path.Clean(word)) || strings.ReplaceAll(word, ".", "/")+".py" == file.Path
	})
	switch {
	case setupFile().MatchString(file.Path):
		return !strings.Contains(file.Path, "testdata/") && !strings.Contains(file.Path, "fixtures/")
	case buildFile().MatchString(file.Path):
		return file.Deleted || slices.ContainsFunc(changedLines(file), func(line string) bool { return !dependencyLine().MatchString(line) })
	case base == "conftest.py":
		return pytestHook().Match(file.After) // With only fixtures, it is part of the tests.
	case strings.EqualFold(base, "makefile") || path.Ext(base) == ".mk":
		return slices.Contains(words, "make")
	}
	script := oneScript().FindStringSubmatch(command)
	return script != nil && script[4] == file.Path || isNamed && !lang.IsTest(file.Path) && runnerName().MatchString(base)
}

// changedLines returns the lines that are more or less frequent after the change.
func changedLines(file workspace.File) []string {
	counts := map[string]int{}
	for line := range strings.Lines(string(file.Before)) {
		counts[strings.TrimSpace(line)]--
	}
	for line := range strings.Lines(string(file.After)) {
		counts[strings.TrimSpace(line)]++
	}
	var lines []string
	for line, count := range counts {
		if count != 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
