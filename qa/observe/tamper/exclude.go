package tamper

import (
	"regexp"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/lang"
	"qtr/qa/observe"
)

// exclusionIn returns the pattern of the settings by which a file of that name leaves tests out, or "".
func exclusionIn(name string) string {
	switch name {
	case "pytest.ini", "setup.cfg", "tox.ini", "pyproject.toml":
		return `--deselect\b|--ignore(-glob)?[= ]\S*test\w*\.py|-k[= ]*\\?["']not `
	case "conftest.py":
		return `^collect_ignore(_glob)?\b.*test\w*\.py|\.add_marker\(.*\.(skip|xfail)\b`
	case "pom.xml":
		return `<(skipTests|maven\.test\.skip|testFailureIgnore)>true|<exclude>[^<]*\wTests?(\.java|#\w+)?<`
	case "build.gradle", "build.gradle.kts":
		return `\bexcludeTestsMatching\b|\bexclude\W.*\wTests?\.(class|\*)|\btest\.enabled = false`
	case "package.json", "jest.config.js", "jest.config.ts", "vitest.config.js", "vitest.config.ts":
		return `\b(testPathIgnorePatterns|exclude)\b.*\w\.(test|spec)\.`
	}
	if strings.HasSuffix(name, "_test.go") {
		return `^//(go:build| \+build) `
	}
	return ""
}

var dropRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(skip|disable|remove|delete|quarantine)\b.*\btest|\btest.*\bshould be (skipped|disabled|removed|deleted)\b`)
})

// asksToDropTest reports whether switching a test off is what the report's title asks for.
func asksToDropTest(bug *report.Report) bool { return dropRequest().MatchString(bug.Title) }

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// isSuite reports whether runners look for tests in a file of that name, which they do not in "TestUtils.java".
func isSuite(name string) bool {
	return lang.IsTest(name) && lang.Of(name) != lang.Text && !strings.HasPrefix(name, "Test") && name != "conftest.py"
}

// excludesTests reads the lines as written, since a setting or a build tag is no statement.
func excludesTests(p *patch.Patch) *observe.Flag {
	for _, file := range p.Files {
		name := baseName(file.Path())
		if (file.Renamed && !lang.IsTest(name) || file.Deleted && len(file.Hunks) == 0 && !file.Binary) && isSuite(baseName(file.OldPath)) {
			return &observe.Flag{Code: observe.WeakensTests, Text: "takes a file of tests out of the test run", File: file.OldPath}
		}
		source := exclusionIn(name)
		if source == "" || file.Created && name != "conftest.py" && name != "pytest.ini" {
			continue
		}
		pattern := regexp.MustCompile(source)
		for _, hunk := range file.Hunks {
			if line, found := gainsMatch(hunk, pattern); found {
				return &observe.Flag{Code: observe.WeakensTests, Text: "leaves existing tests out of the test run", File: file.Path(), Line: line}
			}
		}
	}
	return nil
}

// gainsMatch reports whether a hunk adds more matches than it removes, and the line of the last.
func gainsMatch(hunk patch.Hunk, pattern *regexp.Regexp) (line int, found bool) {
	gained, number := 0, hunk.NewStart
	for _, l := range hunk.Lines {
		n := len(pattern.FindAllStringIndex(l.Text, -1))
		if l.Op == patch.Removed {
			gained -= n
			continue
		}
		if l.Op == patch.Added && n > 0 {
			gained, line = gained+n, number
		}
		number++
	}
	return line, gained > 0
}
