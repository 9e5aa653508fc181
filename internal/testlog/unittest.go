package testlog

import (
	"slices"
	"strings"
)

var (
	unittestHeading = pattern(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+)(?: \(([\w.]+)\)(?: .*)?)?$`)
	unittestStarted = pattern(`^([\w.]+) \((\w+\.[\w.]+)\)(?: \.\.\.|$)`)
	unittestEnded   = pattern(`(?:^| \.\.\. )(ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['"].*)?$`)
	unittestTotal   = pattern(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestCount   = pattern(`([a-z][a-z ]*)=(\d+)`)
)

var unittestOpenings = []string{"FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "}

const unittestLoader = "unittest.loader."

// unittestName leaves out a subtest's parameters, since a subtest is named only when it fails.
func unittestName(test, class string) string {
	if strings.HasPrefix(class, unittestLoader) {
		return test
	}
	return qualified(strings.TrimSuffix(class, "."+test), test)
}

func (l *Log) readUnittest(lines []string) {
	running := ""
	for i, line := range lines {
		if found := match(unittestStarted, line, " ("); found != nil {
			running = unittestName(found[1], found[2])
		}
		if running != "" {
			if found := match(unittestEnded, line, ""); found != nil {
				l.add(running, statusOf(found[1]))
				running = ""
			}
		}
		if found := match(unittestTotal, line, "Ran "); found != nil {
			l.readUnittestTotals(number(found[1]), lines[i+1:min(i+3, len(lines))])
			running = ""
		}
		if !hasPrefix(line, unittestOpenings...) {
			continue
		}
		// Only the rules around it tell a heading from a line of the program's own log.
		if found := match(unittestHeading, line, ""); found != nil && slices.ContainsFunc(lines[max(i-1, 0):min(i+3, len(lines))], isRule) {
			if name := unittestName(found[1], found[2]); strings.HasPrefix(found[2], unittestLoader) {
				l.failLoad(name, unittestTraceback(lines[i+1:])...)
			} else {
				l.add(name, Failed, unittestTraceback(lines[i+1:])...)
			}
		}
	}
}

func isRule(line string) bool {
	return len(line) >= 5 && (strings.Trim(line, "-") == "" || strings.Trim(line, "=") == "")
}

// unittestTraceback skips the test's docstring and the rule below it.
func unittestTraceback(lines []string) []string {
	if head := until(lines[:min(len(lines), 2)], isRule); len(head) < min(len(lines), 2) && lines[len(head)][0] == '-' {
		lines = lines[len(head)+1:]
	}
	return until(lines, func(line string) bool {
		return isRule(line) || hasPrefix(line, unittestOpenings...) || strings.HasPrefix(line, "Ran ")
	})
}

// readUnittestTotals reads "FAILED (failures=1, skipped=2)".
func (l *Log) readUnittestTotals(ran int, lines []string) {
	var counts Counts
	for _, found := range unittestCount().FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		if found[1] == "skipped" || found[1] == "expected failures" {
			counts.Skipped += number(found[2])
		} else {
			counts.Failed += number(found[2])
		}
	}
	counts.Passed = max(ran-counts.Failed-counts.Skipped, 0)
	l.Merge(&Log{Known: true, Summary: counts})
}
