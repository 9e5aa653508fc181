package testlog

import (
	"slices"
	"strings"
)

const (
	pytestStatus   = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)`
	pytestProgress = `(?: \(.*\))?(?: +\[[ \d%/]+\]| +[\d.]+m?s)?$`
)

var (
	pytestPart    = pattern(`^=+ (.+?) =+$`)
	pytestHeading = pattern(`^_+ (ERROR at \w+ of |ERROR collecting )?(.*[^_ ].*?) _+$`)
	pytestTotals  = pattern(`^(?:=+ )?((?:\d+ \w+(?: \w+)?(?:, )?)+|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestVerbose = pattern(`^(\S+\.\w+::[^\s\[]+(?:\[.*\])?) (?:<- \S+ )?` + pytestStatus + pytestProgress)
	pytestStarted = pattern(`^(\S+\.py::[^\s\[]+(?:\[.*?\])?)(?: |$)`)
	pytestEnded   = pattern(`^` + pytestStatus + pytestProgress)
	// pytestListed is a line of the closing list, or of the progress that xdist shows.
	pytestListed = pattern(`^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?` + pytestStatus + ` (\S+\.py|\S+\.\w+::[^\s\[]+(?:\[.*?\])?)(?: - (.*))?$`)
)

// A pytestSection is one failure's traceback. Its heading names the test, but not its file.
type pytestSection struct {
	heading string
	lines   []string
}

// A pytestSession gathers one run, since names and tracebacks stand in different parts of its log.
type pytestSession struct {
	outcomes Log
	sections []pytestSection
	// running is a test whose own output stands between its name and its status.
	running string
}

func (l *Log) readPytest(lines []string) {
	session, part := new(pytestSession), ""
	for i, line := range lines {
		if found := match(pytestTotals, line, " in "); found != nil && (line[0] == '=' || statusOf(strings.Trim(strings.Fields(line)[1], ",")) != 0) {
			l.addTotals(found[1])
			session.running = ""
			l.finishPytest(session)
			session, part = new(pytestSession), ""
		} else if found := match(pytestPart, line, "= "); found != nil {
			part = found[1]
		} else if l.BuildFailure == "" && strings.HasPrefix(line, "ImportError while loading conftest ") {
			l.failBuild(until(lines[i:], func(line string) bool { return line == "" })...)
		} else if found := match(pytestHeading, line, "_ "); found != nil && (part == "FAILURES" || part == "ERRORS" || part == "" && hasTraceback(lines[i+1:])) {
			traceback := until(lines[i+1:], endsTraceback)
			if found[1] == "ERROR collecting " {
				l.failLoad(found[2], traceback...)
			} else {
				session.sections = append(session.sections, pytestSection{found[2], traceback})
			}
		} else if part != "FAILURES" && part != "ERRORS" && part != "PASSES" && part != "warnings summary" {
			session.readOutcome(line, part == "short test summary info")
		}
	}
	l.finishPytest(session)
}

func endsTraceback(line string) bool {
	return match(pytestHeading, line, "_ ") != nil || match(pytestPart, line, "= ") != nil || match(pytestTotals, line, " in ") != nil ||
		strings.HasPrefix(line, "-") && strings.HasSuffix(line, "-") && (strings.Contains(line, "- Captured ") || strings.Contains(line, "- generated ") || strings.Contains(line, "- coverage: "))
}

// hasTraceback recognises a failure that was pasted without the lines around it.
func hasTraceback(lines []string) bool {
	return slices.ContainsFunc(until(lines, endsTraceback), func(line string) bool { return strings.HasPrefix(line, "E  ") })
}

// readOutcome takes a file without a test only in the closing list, since programs log "ERROR app.py - ..." too.
func (s *pytestSession) readOutcome(line string, closing bool) {
	if found := match(pytestVerbose, line, "::"); found != nil {
		s.running = ""
		s.outcomes.add(found[1], statusOf(found[2]))
	} else if found := match(pytestListed, line, "."); found != nil && (closing || strings.Contains(found[2], "::")) {
		s.running = ""
		s.outcomes.add(found[2], statusOf(found[1]), found[3])
	} else if found := match(pytestStarted, line, ".py::"); found != nil {
		s.running = found[1]
	} else if s.running != "" {
		if found := match(pytestEnded, line, ""); found != nil {
			s.outcomes.add(s.running, statusOf(found[1]))
			s.running = ""
		}
	}
}

// finishPytest gives each failed test its traceback: by its heading, and failing that by their order.
func (l *Log) finishPytest(s *pytestSession) {
	byHeading := map[string][]int{}
	for i, section := range s.sections {
		byHeading[section.heading] = append(byHeading[section.heading], i)
	}
	tests, used := s.outcomes.Tests, map[string]int{}
	var unmatched []int
	for i, test := range tests {
		heading := pytestHeadingOf(test.Name)
		switch {
		case test.Status != Failed:
		case heading == "": // A file that could not be collected.
			l.failLoad(test.Name, test.Message)
		case used[heading] < len(byHeading[heading]):
			tests[i].Message = paragraph(s.sections[byHeading[heading][used[heading]]].lines)
			used[heading]++
		default:
			unmatched = append(unmatched, i)
		}
	}
	var unnamed []Test
	for _, section := range s.sections {
		// A subtest's heading adds its parameters.
		if parent, _, _ := strings.Cut(section.heading, " "); used[section.heading] == 0 && used[parent] == 0 {
			unnamed = append(unnamed, Test{Name: section.heading, Status: Failed, Message: paragraph(section.lines)})
		}
	}
	if len(unnamed) == len(unmatched) {
		for i, at := range unmatched {
			tests[at].Message = unnamed[i].Message
		}
		unnamed = nil
	}
	for _, test := range append(tests, unnamed...) {
		l.record(test)
	}
	if s.running != "" && len(tests) > 0 {
		l.add(s.running, Failed, unfinished)
	}
}

const unfinished = "The run ended inside this test."

// pytestHeadingOf turns "a.py::B::c[x]" into "B.c[x]".
func pytestHeadingOf(id string) string {
	_, name, _ := strings.Cut(id, "::")
	plain, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(plain, "::", ".") + name[len(plain):]
}
