package testlog

import (
	"slices"
	"strings"
)

const scriptPath = `(\S+\.(?:[cm]?[jt]sx?|vue|svelte|coffee))`

var (
	scriptFile  = pattern(`^` + scriptPath + `$`)
	jestFile    = pattern(`^ ?(?:PASS|FAIL) +(?:\S+ +)?` + scriptPath + `(?: \(.*\))?$`)
	jestOutcome = pattern(`^ +([✓√✕×]|○ skipped|✎ todo) (.*?)(?: \([\d.]+ ?m?s\))?$`)
)

func (l *Log) readJest(lines []string) {
	file := ""
	for i, line := range lines {
		title, isFailure := strings.CutPrefix(strings.TrimLeft(line, " "), "● ")
		if hasPrefix(strings.TrimPrefix(line, " "), "PASS ", "FAIL ") {
			if found := match(jestFile, line, ""); found != nil {
				file = found[1]
				l.readJestTree(file, until(lines[i+1:], func(line string) bool { return indentation(line) < 2 || strings.HasPrefix(line, "  ● ") }))
			}
		} else if totals, ok := strings.CutPrefix(line, "Tests:   "); ok {
			l.addTotals(totals)
		} else if isFailure && title != "Console" && (file != "" && indentation(line) == 2 || strings.Contains(title, " › ")) {
			message := indented(lines[i+1:], max(2, indentation(line)))
			if title == "Test suite failed to run" {
				l.failLoad(file, message...)
			} else {
				l.add(qualified(file, strings.ReplaceAll(title, " › ", " > ")), Failed, message...)
			}
		}
	}
}

// readJestTree reads the list of --verbose, in which each suite is indented by two more spaces.
func (l *Log) readJestTree(file string, lines []string) {
	var suites []string
	for _, line := range lines {
		suites = suites[:min(len(suites), indentation(line)/2-1)]
		if found := match(jestOutcome, line, ""); found != nil {
			mark, _, _ := strings.Cut(found[1], " ")
			l.add(scriptTestName(file, suites, found[2]), statusOf(mark))
		} else {
			suites = append(suites, strings.TrimSpace(line))
		}
	}
}

func scriptTestName(file string, suites []string, title string) string {
	return qualified(file, strings.Join(append(slices.Clip(suites), title), " > "))
}

const vitestProject = `(?:\|[^|]+\| | \S+  )?`

var (
	vitestFile    = pattern(`^ [❯✓↓] ` + vitestProject + scriptPath + ` +\(\d+ tests?`)
	vitestOutcome = pattern(`^ +([✓×↓□]) ` + vitestProject + `(?:` + scriptPath + ` > )?(.+?)(?: +\d+ms)?(?: \((?:retry|repeat) x\d+\))?$`)
	vitestFailure = pattern(`^ FAIL  ` + vitestProject + scriptPath + `(?: > (.+)| \[ .* \])$`)
)

func (l *Log) readVitest(lines []string) {
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if totals, ok := strings.CutPrefix(line, "      Tests  "); ok {
			l.addTotals(totals)
		} else if totals, ok := strings.CutPrefix(line, "     Errors  "); ok {
			l.addTotals(totals)
		} else if found := match(vitestFile, line, " test"); found != nil {
			l.readVitestTree(found[1], indented(lines[i+1:], 1))
		} else if found := match(vitestOutcome, line, " > "); found != nil && found[2] != "" {
			l.add(qualified(found[2], found[3]), statusOf(found[1]))
		} else if match(vitestFailure, line, " FAIL  ") != nil {
			// Tests that fail alike share one message.
			headings := until(lines[i:], func(line string) bool { return match(vitestFailure, line, " FAIL  ") == nil })
			i += len(headings) - 1
			message := paragraph(until(lines[i+1:], func(line string) bool { return hasPrefix(line, "⎯⎯", " FAIL  ", " Test Files  ") }))
			for _, heading := range headings {
				found := vitestFailure().FindStringSubmatch(heading)
				l.record(Test{Name: qualified(found[1], found[2]), Status: Failed, Message: message, Suite: found[2] == ""})
				if found[2] == "" && l.BuildFailure == "" {
					l.failBuild(message)
				}
			}
		}
	}
}

// readVitestTree reads the tests listed below a file. Newer versions list them without their
// suites, so a failure is left to the closing report, which always gives the whole name.
func (l *Log) readVitestTree(file string, lines []string) {
	for _, line := range until(lines, func(line string) bool { return line == "" }) {
		if found := match(vitestOutcome, line, ""); found != nil && found[2] == "" && statusOf(found[1]) != Failed {
			l.add(qualified(file, found[3]), statusOf(found[1]))
		}
	}
}

var (
	nodeTotal   = pattern(`^ℹ (pass|fail|skipped) (\d+)$`)
	nodeFailure = pattern(`^✖ (.+) \([\d.]+ms\)$`)
	nodePlace   = pattern(`^test at (.+):\d+:\d+$`)
)

// readNode reads the totals and the closing list of failures that "node --test" prints, unless it writes TAP.
func (l *Log) readNode(lines []string) {
	listing, file := false, ""
	for i, line := range lines {
		if found := match(nodeTotal, line, "ℹ "); found != nil {
			listing = false
			l.addTotals(found[2] + " " + found[1])
		} else if line == "✖ failing tests:" {
			listing = true
		} else if found := match(nodePlace, line, "test at "); found != nil {
			file = found[1]
		} else if found := match(nodeFailure, line, "✖ "); found != nil && listing {
			l.add(qualified(file, found[1]), Failed, indented(lines[i+1:], 0)...)
		}
	}
}

var (
	mochaTotal   = pattern(`^ {0,2}(\d+) (?:(pass)ing \(\d+m?[smh]\)|(fail)ing|(pending))$`)
	mochaFailure = pattern(`^  \d+\) (.+)$`)
)

// readMocha reads the totals, and the failures below them. Each opens with its suites and its title, a line each, and a colon.
func (l *Log) readMocha(lines []string) {
	unread := 0
	opens := func(line string) bool { return match(mochaFailure, line, ") ") != nil }
	for i, line := range lines {
		if found := match(mochaTotal, line, "ing"); found != nil {
			l.addTotals(found[1] + " " + found[2] + found[3] + found[4])
			if found[3] != "" {
				unread = number(found[1])
			}
		} else if unread > 0 && opens(line) {
			unread--
			titles, rest := []string{mochaFailure().FindStringSubmatch(line)[1]}, until(lines[i+1:], opens)
			for len(rest) > 0 && rest[0] != "" && !strings.HasSuffix(titles[len(titles)-1], ":") {
				titles, rest = append(titles, strings.TrimSpace(rest[0])), rest[1:]
			}
			l.add(strings.TrimSuffix(strings.Join(titles, " > "), ":"), Failed, untilFramesEnd(rest)...)
		}
	}
}
