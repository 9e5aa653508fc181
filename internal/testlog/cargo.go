package testlog

import (
	"slices"
	"strings"
)

var (
	cargoTarget   = pattern(`^ +(?:Running .*[/\\]deps[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)?|Doc-tests (\S+))$`)
	cargoStart    = pattern(`^running \d+ tests?$`)
	cargoStarted  = pattern(`^test (\S+|\S+ - .*\(line \d+\))(?: - should panic| - compile fail| - compile)? \.\.\.(?: (.*))?$`)
	cargoEnded    = pattern(`^(ok|FAILED|ignored)(?:, .*| <[\d.]+s>)?$`)
	cargoSection  = pattern(`^---- (.+) stdout ----$`)
	cargoOverflow = pattern(`^thread '(\S+)' (?:\(\d+\) )?has overflowed its stack`)
)

func (l *Log) readCargo(lines []string) {
	crate, running, start := "", "", 0
	// With --show-output, tests that pass have sections too.
	successes := false
	name := func(test string) string {
		test, _, _ = strings.Cut(test, " (line ") // A patch moves the line of a doc test.
		return qualified(crate, strings.TrimSuffix(test, " -"))
	}
	for i, line := range lines {
		if found := match(cargoStarted, line, " ..."); found != nil {
			running, start, line = name(found[1]), i+1, found[2]
		}
		if running != "" {
			// With --nocapture, the test's output stands between its name and its status.
			if found := match(cargoEnded, line, ""); found != nil {
				l.add(running, statusOf(found[1]), lines[min(start, i):i]...)
				running = ""
			}
		}
		if hasPrefix(line, "     Running ", "   Doc-tests ") {
			if found := match(cargoTarget, line, ""); found != nil {
				crate = found[1] + found[2]
			}
		} else if found := match(cargoSection, line, " stdout ----"); found != nil && !successes {
			l.add(name(found[1]), Failed, until(lines[i+1:], func(line string) bool {
				return hasPrefix(line, "---- ", "test result: ") || line == "failures:"
			})...)
		} else if line == "successes:" || line == "failures:" {
			successes = line == "successes:"
		} else if found := match(cargoOverflow, line, " has overflowed "); found != nil {
			l.add(name(found[1]), Failed, line)
		} else if strings.HasPrefix(line, "test result: ") {
			l.addTotals(line)
			running = ""
		}
	}
	if running != "" && slices.ContainsFunc(lines, func(line string) bool { return match(cargoStart, line, "running ") != nil }) {
		l.add(running, Failed, unfinished)
	}
}
