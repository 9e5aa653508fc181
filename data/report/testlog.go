package report

import (
	"regexp"
	"strings"
	"sync"
)

// logPatterns recognise the lines of a log that matter.
type logPatterns struct {
	// Each heading opens one failure, and has the groups "test" and, optionally, "class".
	headings       []*regexp.Regexp
	end, framework *regexp.Regexp
}

var patterns = sync.OnceValue(func() (p logPatterns) {
	const maven = `^(?:\[ERROR\] )?`
	for _, heading := range []string{
		`^\s*--- FAIL: (?P<test>\S+)`,                                      // go test
		`^--- (?P<class>[\w.$]+)::(?P<test>.+)$`,                           // Defects4J
		`^--- (?P<test>\w+(?:\.[\w$]+)+)$`,                                 // Defects4J, a whole class
		`^\d+\) (?P<test>[^\s(]+)\((?P<class>[\w.$]+)\)$`,                  // JUnit 4
		maven + `(?P<test>[^\s(]+)\((?P<class>[\w.$]+)\) +Time .*<<< [FE]`, // Surefire 2
		maven + `(?:(?P<class>[\w.$]+)\.)?(?P<test>[^\s.]+) +(?:-- )?Time .*<<< [FE]`,
		`^(?P<class>[\w.$]+) > (?P<test>.+?)(?:\(\))? FAILED$`,                // Gradle
		`^(?:FAIL|ERROR): (?P<test>\w+) \((?P<class>[\w.]+?)(?:\.test\w*)?\)`, // unittest
		`^_{3,} (?:ERROR at \w+ of )?(?P<test>[^_\s].*?) _{3,}$`,              // pytest
	} {
		p.headings = append(p.headings, regexp.MustCompile(heading))
	}
	p.end = regexp.MustCompile(`^(?:\[(?:INFO|ERROR|WARNING)\]|={5,}|-+ Captured |Results ?:|Tests run:|Ran \d+ test|FAILURES!|FAIL$|FAILURE: |\d+ tests? completed)`)
	p.framework = regexp.MustCompile(`^at (?:\S+/)?(?:org\.(?:junit|testng|opentest4j|hamcrest|gradle|apache\.(?:tools\.ant|maven\.surefire))|junit|(?:sun|java\.lang|jdk\.internal)\.reflect)\.`)
	return p
})

// heading returns the test that a line announces, or "".
func (p logPatterns) heading(line string) string {
	for _, heading := range p.headings {
		if match := heading.FindStringSubmatch(line); match != nil {
			name := match[heading.SubexpIndex("test")]
			if class := heading.SubexpIndex("class"); class >= 0 && match[class] != "" {
				return match[class] + "::" + name
			}
			return name
		}
	}
	return ""
}

func logTests(log string) []FailingTest {
	p := patterns()
	var tests []FailingTest
	start, offset := -1, 0 // The open failure's message began at start.
	finish := func() {
		if start >= 0 {
			tests[len(tests)-1].Message = log[start:offset]
		}
		start = -1
	}
	for line := range strings.Lines(log) {
		content := strings.TrimRight(line[:min(len(line), 500)], " \t\n")
		if name := p.heading(content); name != "" {
			if finish(); len(tests) == maxTests {
				break
			}
			tests, start = append(tests, FailingTest{Name: name}), offset+len(line)
		} else if start >= 0 && p.end.MatchString(content) {
			finish()
		}
		offset += len(line)
	}
	finish()
	if len(tests) == 0 && log != "" {
		return []FailingTest{{Message: log}}
	}
	return tests
}

// shorten keeps a failure's message and its first frames outside the test framework.
func shorten(failure string) string {
	var kept []string
	frames, firstFrame, python := 0, -1, false
	for line := range strings.SplitSeq(failure, "\n") {
		content := strings.TrimSpace(line)
		if strings.HasPrefix(content, "at ") {
			if frames == maxFrames || patterns().framework.MatchString(content) {
				continue
			}
			if frames++; firstFrame < 0 {
				firstFrame = len(kept)
			}
		}
		python = python || strings.HasPrefix(content, "Traceback (") || strings.HasPrefix(line, "E  ")
		if strings.Trim(content, "-_ ") != "" {
			kept = append(kept, line)
		}
	}
	short := strings.Join(kept, "\n")
	switch {
	case len(short) <= maxMessageBytes:
	case python: // Python prints the error last.
		short = short[len(short)-maxMessageBytes:]
	case firstFrame > 0: // A long message must not push out the frames, which say where the bug is.
		message, trace := strings.Join(kept[:firstFrame], "\n"), "\n"+strings.Join(kept[firstFrame:], "\n")
		short = message[:min(len(message), max(maxMessageBytes/3, maxMessageBytes-len(trace)))] + trace
	}
	return strings.ToValidUTF8(short[:min(len(short), maxMessageBytes)], "")
}
