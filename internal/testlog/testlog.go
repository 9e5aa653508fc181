// Package testlog reads the outcome of each test from what a test tool printed.
package testlog

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Status is how a test ended.
type Status int

// An expected failure counts as skipped, and an error as failed.
const (
	Passed Status = iota + 1
	Failed
	Skipped
)

func (s Status) String() string {
	return map[Status]string{Passed: "passed", Failed: "failed", Skipped: "skipped"}[s]
}

// A Test is the outcome of one test.
type Test struct {
	// Name is the class, file or package, then "::" and the test. It is the same in every run of one command.
	Name   string
	Status Status
	// Message is the whole text of a failure.
	Message string
	// Suite says that this is no test, but a file or package that did not load or that failed outside its tests.
	Suite bool
}

// Counts are numbers of tests.
type Counts struct{ Passed, Failed, Skipped int }

// A Log is what a test run showed. Unless they are told to be verbose, most tools name only their failures.
type Log struct {
	// Tests holds each name once, in the log's order.
	Tests []Test
	// BuildFailure is the error of the compiler, or of loading a test file.
	BuildFailure string
	// Summary includes the tests that the tool counted without naming them.
	Summary Counts
	// Known says that the log shows a test's outcome, a tool's totals or a failed build.
	Known bool

	places map[string]int
}

// Parse reads JUnit XML, the JSON of go test, Jest or Vitest, TAP, or the console output of Maven, Gradle,
// JUnit 4, Defects4J, pytest, unittest, go test, Jest, Vitest, Node, Mocha and cargo. One log may hold several tools.
// Only broken XML or JSON is an error.
func Parse(data []byte) (*Log, error) {
	log := new(Log)
	if err := log.read(asText(data)); err != nil {
		return nil, err
	}
	var named Counts
	for _, test := range log.Tests {
		if !test.Suite {
			named.add(test.Status, 1)
		}
	}
	log.Summary = Counts{max(log.Summary.Passed, named.Passed), max(log.Summary.Failed, named.Failed), max(log.Summary.Skipped, named.Skipped)}
	return log, nil
}

func (l *Log) read(data []byte) error {
	if isXML(data) {
		return l.readJUnit(data)
	}
	lines := cleanLines(string(data))
	if results, err := jestResults(lines); err != nil {
		return err
	} else if results != nil {
		l.addJestResults(results)
		return nil
	}
	for _, read := range []func([]string){
		l.readDefects4J, l.readSurefire, l.readGradle, l.readPytest, l.readUnittest,
		l.readGo, l.readJest, l.readVitest, l.readTAP, l.readNode, l.readMocha, l.readCargo, l.readCompilers,
	} {
		read(lines)
	}
	return nil
}

// asText allows for logs that quote whatever bytes the program printed.
func asText(data []byte) []byte {
	return bytes.TrimPrefix(bytes.ToValidUTF8(data, []byte("\ufffd")), []byte("\ufeff"))
}

// IsJSON reports whether data holds the JSON of a test tool.
func IsJSON(data []byte) bool {
	return bytes.Contains(data, []byte(goEventKey)) || bytes.Contains(data, []byte(jestResultsKey))
}

// Failures returns the failed tests, without those that failed only because a subtest did.
func (l *Log) Failures() []Test {
	parents := map[string]bool{}
	for _, test := range l.Tests {
		if slash := strings.LastIndexByte(test.Name, '/'); slash > 0 && test.Status == Failed {
			parents[test.Name[:slash]] = true
		}
	}
	var failures []Test
	for _, test := range l.Tests {
		if test.Status == Failed && (test.Message != "" || !parents[test.Name]) {
			failures = append(failures, test)
		}
	}
	return failures
}

// Merge adds another part of the same run, such as the next file of JUnit XML.
func (l *Log) Merge(other *Log) {
	for _, test := range other.Tests {
		l.record(test)
	}
	l.BuildFailure = cmp.Or(l.BuildFailure, other.BuildFailure)
	l.Summary = Counts{l.Summary.Passed + other.Summary.Passed, l.Summary.Failed + other.Summary.Failed, l.Summary.Skipped + other.Summary.Skipped}
	l.Known = l.Known || other.Known
}

// record adds a test. Of several outcomes under one name, a failure counts, with the first message.
func (l *Log) record(test Test) {
	l.Known = true
	if l.places == nil {
		l.places = map[string]int{}
	}
	at, seen := l.places[test.Name]
	if !seen {
		l.places[test.Name], l.Tests = len(l.Tests), append(l.Tests, test)
	} else if earlier := &l.Tests[at]; test.Status == Failed {
		earlier.Status, earlier.Message = Failed, cmp.Or(earlier.Message, test.Message)
	}
}

// add records an outcome, with the lines as its message if it is a failure.
func (l *Log) add(name string, status Status, lines ...string) {
	test := Test{Name: name, Status: status}
	if status == Failed {
		test.Message = paragraph(lines)
	}
	l.record(test)
}

// failSuite records a file or package that failed as a whole.
func (l *Log) failSuite(name string, lines ...string) {
	l.add(name, Failed, lines...)
	l.Tests[l.places[name]].Suite = true
}

// failLoad records a file or package that could not be compiled or imported.
func (l *Log) failLoad(name string, lines ...string) {
	l.failSuite(name, lines...)
	l.failBuild(lines...)
}

func (l *Log) failBuild(lines ...string) {
	l.Known = true
	l.BuildFailure = cmp.Or(l.BuildFailure, paragraph(lines), "the build failed")
}

func (c *Counts) add(status Status, n int) {
	switch status {
	case Passed:
		c.Passed += n
	case Failed:
		c.Failed += n
	case Skipped:
		c.Skipped += n
	}
}

// statusOf knows the words and marks of every tool. It returns 0 for any other.
func statusOf(word string) Status {
	switch strings.ToLower(word) {
	case "pass", "passed", "ok", "xpass", "xpassed", "✓", "√":
		return Passed
	case "fail", "failed", "failure", "error", "errors", "not ok", "unexpected success", "✕", "×":
		return Failed
	case "skip", "skipped", "ignored", "pending", "disabled", "todo", "xfail", "xfailed", "expected failure", "○", "✎", "↓", "□":
		return Skipped
	}
	return 0
}

var total = pattern(`(\d+) ([a-z]+)`)

// addTotals reads a line such as "2 failed, 4 passed".
func (l *Log) addTotals(line string) {
	l.Known = true
	for _, match := range total().FindAllStringSubmatch(line, -1) {
		l.Summary.add(statusOf(match[2]), number(match[1]))
	}
}

// number returns 0 for a group that matched nothing.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}

func qualified(owner, name string) string {
	if owner == "" || name == "" {
		return owner + name
	}
	return owner + "::" + name
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// maxHeadingBytes is far beyond any test's name. Longer lines are data that a test printed.
const maxHeadingBytes = 8 << 10

// match tries a pattern only on lines that hold hint, which spares nearly all of a long log.
func match(expression func() *regexp.Regexp, line, hint string) []string {
	if len(line) > maxHeadingBytes || !strings.Contains(line, hint) {
		return nil
	}
	return expression().FindStringSubmatch(line)
}
