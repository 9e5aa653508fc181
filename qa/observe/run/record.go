package run

import (
	"maps"
	"slices"
	"strings"

	"qtr/internal/testlog"
	"qtr/qa/observe/run/suite"
)

// wholeCommand is the name of the test that a command is as a whole. Its exit status says how that ended.
const wholeCommand = "the test command"

// A pass is one run of the command, for some tests or, if only is empty, for all.
type pass struct {
	*suite.Outcome
	only       []suite.Target
	isShortcut bool
}

// of returns a test's outcome. Its status is 0 if the run does not tell.
func (p pass) of(name string) testlog.Test {
	if test, listed := p.Tests[name]; listed {
		return test
	}
	test := testlog.Test{Name: name}
	switch {
	case name == wholeCommand:
		return p.asOneTest()
	case !strings.Contains(name, "::") && p.lists(name+"::"):
		// A file or package that failed as a whole elsewhere.
		if test.Status = testlog.Passed; slices.ContainsFunc(p.failures(), func(other string) bool { return strings.HasPrefix(other, name+"::") }) {
			test.Status = testlog.Failed
		}
	case p.Exceeded == "" && p.covers(name) && p.IsQuiet():
		test.Status = testlog.Passed
	}
	return test
}

func (p pass) lists(prefix string) bool {
	for name := range p.Tests {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

func (p pass) covers(name string) bool {
	return len(p.only) == 0 || slices.ContainsFunc(p.only, func(target suite.Target) bool { return target.Test == suite.Function(name) })
}

// asOneTest does not tell the status of a run in which named tests failed, nor of part of the tests,
// which may be none, or fail a check of coverage.
func (p pass) asOneTest() testlog.Test {
	test := testlog.Test{Name: wholeCommand}
	switch {
	case p.Exceeded != "":
		test.Status, test.Message = testlog.Failed, "it "+p.Trouble()
	case len(p.failures()) > 0 || len(p.only) > 0:
	case p.Status == 0:
		test.Status = testlog.Passed
	default:
		test.Status, test.Message = testlog.Failed, p.Output
	}
	return test
}

func (p pass) failures() []string {
	var names []string
	for name, test := range p.Tests {
		if test.Status == testlog.Failed {
			names = append(names, name)
		}
	}
	return names
}

// A record holds the runs of one version of the source.
type record []pass

// of returns a test's outcome, a failure before a pass. It is steady unless the runs showed both.
func (r record) of(name string) (test testlog.Test, steady bool) {
	test, passed := testlog.Test{Name: name}, false
	for _, p := range r {
		now := p.of(name)
		passed = passed || now.Status == testlog.Passed
		if test.Status != testlog.Failed && now.Status != 0 {
			test = now
		}
	}
	return test, !passed || test.Status != testlog.Failed
}

func (r record) status(name string) testlog.Status {
	test, _ := r.of(name)
	return test.Status
}

func (r record) passes(name string) bool { return r.status(name) == testlog.Passed }
func (r record) fails(name string) bool  { return r.status(name) == testlog.Failed }

// failures lists, in order, the tests that failed in any run.
func (r record) failures() []string {
	failed := map[string]bool{}
	for _, p := range r {
		for _, name := range p.failures() {
			failed[name] = true
		}
	}
	names := slices.Sorted(maps.Keys(failed))
	if r.fails(wholeCommand) {
		names = append(names, wholeCommand)
	}
	return names
}

// hasAll reports whether the runs named every test that another run did.
func (r record) hasAll(other pass) bool {
	for name := range other.Tests {
		if r.status(name) == 0 {
			return false
		}
	}
	return len(other.Tests) > 0 && !other.IsQuiet()
}
