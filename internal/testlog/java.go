package testlog

import "strings"

// javaClass ends in a capitalised name, unlike the file in a diff that a test printed.
const javaClass = `(?:\w+\.)+[A-Z][\w$]*`

var (
	defects4JHeading = pattern(`^--- ([\w.$]+::.+|` + javaClass + `)$`)
	defects4JTotal   = pattern(`^Failing tests: (\d+)$`)
)

// readDefects4J reads the file failing_tests, and the list that "defects4j test" prints.
func (l *Log) readDefects4J(lines []string) {
	isHeading := func(line string) bool { return match(defects4JHeading, line, "--- ") != nil }
	for i, line := range lines {
		if isHeading(line) {
			l.add(line[len("--- "):], Failed, until(lines[i+1:], isHeading)...)
		} else if match(defects4JTotal, line, "Failing tests") != nil {
			l.Known = true
			for _, entry := range until(lines[i+1:], func(line string) bool { return !strings.HasPrefix(line, "  - ") }) {
				l.add(entry[len("  - "):], Failed)
			}
		}
	}
}

var (
	surefireTest    = pattern(`^(\S.*?) +(?:-- )?Time elapsed: [\d.,]+ \w+(?: +<<< (\w+)!)?$|^([\w.$]+\S*(?:\(.*\)\S*)?) (skipped)$`)
	surefireTotals  = pattern(`^Tests run: (\d+), +Failures: (\d+)(?:, Errors: (\d+))?(?:, Skipped: (\d+))?(?:, Flakes: \d+)?$`)
	surefireRunning = pattern(`^(?:Running |Tests run: .* in )([\w.$]+)$`)
	junit4Failure   = pattern(`^\d+\) (\w+(?:\[.*\])?\((?:[A-Z][\w$]*|` + javaClass + `)\)|` + javaClass + `)$`)
	junit4Success   = pattern(`^OK \((\d+) tests?\)$`)
	mavenLevels     = []string{"[INFO]", "[WARNING]", "[ERROR]"}
)

func withoutLevel(line string) string {
	for _, level := range mavenLevels {
		line = strings.TrimPrefix(line, level+" ")
	}
	return line
}

// readSurefire reads Maven's logs, and those of JUnit 4's own runner, whose forms Surefire took over.
func (l *Log) readSurefire(lines []string) {
	class := ""
	for i, raw := range lines {
		line := withoutLevel(raw)
		if found := match(surefireRunning, line, "un"); found != nil {
			class = found[1]
		} else if found := match(surefireTotals, line, "Tests run: "); found != nil {
			failed, skipped := number(found[2])+number(found[3]), number(found[4])
			l.Merge(&Log{Known: true, Summary: Counts{max(number(found[1])-failed-skipped, 0), failed, skipped}})
		} else if found := match(junit4Success, line, "OK ("); found != nil {
			l.addTotals(found[1] + " passed")
		} else if found := match(junit4Failure, line, ") "); found != nil {
			l.add(javaName(found[1], found[1]), Failed, javaFailure(lines[i+1:])...)
		} else if name, status := surefireOutcome(line, class); status == Failed {
			l.add(name, Failed, javaFailure(lines[i+1:])...)
		} else if status != 0 {
			l.add(name, status)
		}
		switch line {
		case "BUILD SUCCESS":
			l.Known = true
		case "Flakes:":
			l.passFlakes(lines[i+1:])
		case "Crashed tests:":
			if i+1 < len(lines) {
				l.add(withoutLevel(lines[i+1]), Failed, "The test's JVM crashed or exited.")
			}
		}
	}
}

func surefireOutcome(line, class string) (string, Status) {
	found := match(surefireTest, line, "Time elapsed: ")
	if outer, _, _ := strings.Cut(class, "$"); found == nil && outer != "" && strings.Contains(line, outer) {
		found = match(surefireTest, line, " skipped")
	}
	switch {
	case found == nil || strings.HasPrefix(line, "Tests run: "):
		return "", 0
	case found[2]+found[4] == "":
		return javaName(found[1], class), Passed
	}
	return javaName(found[1]+found[3], class), statusOf(found[2] + found[4])
}

// passFlakes clears the tests that passed when Surefire ran them again.
func (l *Log) passFlakes(lines []string) {
	for _, line := range until(lines, func(line string) bool {
		return strings.Contains(line, "Tests run: ") || strings.HasSuffix(line, "Flakes:")
	}) {
		if at, seen := l.places[javaName(withoutLevel(line), "")]; seen {
			l.Tests[at].Status, l.Tests[at].Message = Passed, ""
		}
	}
}

// javaName reads "a.B.m(String, int)[1]", "m[1](a.B)", a class alone, or a method alone of the class that is running.
func javaName(written, class string) string {
	head := written
	if end := strings.IndexAny(written, "([{ "); end >= 0 {
		head = written[:end]
	}
	if dot := strings.LastIndexByte(head, '.'); dot >= 0 {
		if head == class {
			return class
		}
		return qualified(written[:dot], written[dot+1:])
	}
	if open := strings.LastIndexByte(written, '('); open > 0 && strings.HasSuffix(written, ")") {
		if owner := written[open+1 : len(written)-1]; owner == class || written == class || strings.Contains(owner, ".") {
			return qualified(owner, written[:open])
		}
	}
	if written == class {
		return class
	}
	return qualified(class, written)
}

// javaFailure returns an exception and its frames.
func javaFailure(lines []string) []string {
	return untilFramesEnd(until(lines, func(line string) bool {
		return hasPrefix(line, mavenLevels...) || hasPrefix(line, "Results :", "Tests run: ", "FAILURES!") ||
			strings.Contains(line, " Time elapsed: ") || match(junit4Failure, line, ") ") != nil
	}))
}

var (
	gradleTest   = pattern(`^(?:Gradle Test \w+ \S+ > )*([^\s>].*?) > (.+?)(?:\(\))? (PASSED|FAILED|SKIPPED)(?: \([\d.]+ ?m?s\))?$`)
	gradleTotals = pattern(`^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$`)
)

func (l *Log) readGradle(lines []string) {
	for i, line := range lines {
		if found := match(gradleTest, line, " > "); found != nil && !strings.Contains(found[1], ".py::") && !strings.HasPrefix(line, "FAILED ") {
			l.add(qualified(found[1], found[2]), statusOf(found[3]), indented(lines[i+1:], 0)...)
		} else if found := match(gradleTotals, line, " completed"); found != nil {
			failed, skipped := number(found[2]), number(found[3])
			l.Merge(&Log{Known: true, Summary: Counts{max(number(found[1])-failed-skipped, 0), failed, skipped}})
		} else if strings.HasPrefix(line, "BUILD SUCCESSFUL") {
			l.Known = true
		}
	}
}
