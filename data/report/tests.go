package report

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// A failure is cut as in the corpora that models learn from.
const (
	maxTests        = 50
	maxFrames       = 8
	maxMessageBytes = 1500
)

// ReadTests reads the failures in a test run's output: Defects4J's failing_tests,
// JUnit XML, JSON, or the log of Maven, Gradle, JUnit, pytest, unittest or go test.
// Other text is one failure without a name. Errors call the input name.
func ReadTests(name string, r io.Reader) ([]FailingTest, error) {
	// Logs quote whatever bytes the program printed, so they need not be valid UTF-8.
	data, err := text.ReadAll(text.NewSourceReader(r), MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data = bytes.TrimSpace(bytes.ToValidUTF8(data, []byte("\ufffd")))
	var tests []FailingTest
	switch {
	case isJSON(name, data):
		tests, err = jsonTests(name, data)
	case bytes.HasPrefix(data, []byte("<?xml")) || bytes.HasPrefix(data, []byte("<testsuite")):
		tests, err = junitTests(name, data)
	case bytes.IndexByte(data[:min(len(data), 16)], 0) >= 0:
		err = fmt.Errorf("%s: %w", name, errBinary)
	default:
		tests = logTests(tidy(string(data)))
	}
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("%s shows no failing test; give the output of a run on the unpatched code", name)
	}
	tests = tests[:min(len(tests), maxTests)]
	for i := range tests {
		tests[i].Message = shorten(tidy(tests[i].Message))
	}
	return tests, nil
}

func jsonTests(name string, data []byte) ([]FailingTest, error) {
	var tests []FailingTest
	for record, err := range jsonl.Records(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		var test FailingTest
		if err := record.Decode(&test); err != nil {
			return nil, err
		}
		if test.Name == "" && test.Message == "" {
			return nil, record.Errorf(`a test needs a "name" or a "message"`)
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func junitTests(name string, data []byte) ([]FailingTest, error) {
	type failure struct {
		Message string `xml:"message,attr"`
		Trace   string `xml:",chardata"`
	}
	var tests []FailingTest
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tests, nil
		}
		var test struct {
			Class    string    `xml:"classname,attr"`
			Name     string    `xml:"name,attr"`
			Failures []failure `xml:"failure"`
			Errors   []failure `xml:"error"`
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			err = decoder.DecodeElement(&test, &start)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if all := slices.Concat(test.Failures, test.Errors); len(all) > 0 {
			message := cmp.Or(strings.TrimSpace(all[0].Trace), all[0].Message)
			tests = append(tests, FailingTest{Name: strings.TrimPrefix(test.Class+"::"+test.Name, "::"), Message: message})
		}
	}
}

// logPatterns recognise the lines of a log that matter.
type logPatterns struct {
	// Each heading opens one failure, and has the groups "test" and, optionally, "class".
	headings               []*regexp.Regexp
	end, colour, framework *regexp.Regexp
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
	p.colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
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
	log = p.colour.ReplaceAllString(log, "")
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
func shorten(message string) string {
	var kept []string
	frames, python := 0, false
	for line := range strings.SplitSeq(message, "\n") {
		content := strings.TrimSpace(line)
		if strings.HasPrefix(content, "at ") {
			if frames == maxFrames || patterns().framework.MatchString(content) {
				continue
			}
			frames++
		}
		python = python || strings.HasPrefix(content, "Traceback (") || strings.HasPrefix(line, "E  ")
		if strings.Trim(content, "-_ ") != "" {
			kept = append(kept, strings.TrimRight(line, " \t"))
		}
	}
	short := strings.Join(kept, "\n")
	switch {
	case len(short) <= maxMessageBytes:
	case python: // Python prints the error last.
		short = short[len(short)-maxMessageBytes:]
	default:
		short = short[:maxMessageBytes]
	}
	return strings.ToValidUTF8(short, "")
}
