package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"qtr/internal/lang"
	"qtr/internal/sandbox"
	"qtr/internal/testlog"
)

// RecordFile is where, below the home folder, generated tests may leave what they found.
const RecordFile = ".qtr/records"

// An Outcome is what one run showed.
type Outcome struct {
	// Status is the command's exit status.
	Status   int
	Exceeded sandbox.Limit
	Took     time.Duration
	// Tests are those that the runner named. Counts includes those that it only counted.
	Tests  map[string]testlog.Test
	Counts testlog.Counts
	// BuildFailure is the error of a compiler, or of loading a file of tests.
	BuildFailure string
	// Output is the end of what the command printed.
	Output string
	// Read lists those of the request's files that the command is known to have read.
	Read []string
	// Records is the content of RecordFile.
	Records string
	// Shortcut is set if Maven ran the tests of just one module.
	Shortcut *Shortcut
}

// Limits on the text that an outcome keeps.
const (
	maxOutput          = 4 << 10
	maxGeneratedOutput = 256 << 10
	maxMessage         = 4 << 10
)

// ends keeps the start and the end of a long text, since runners put the cause at either.
func ends(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit/4] + "\n...\n" + text[len(text)-limit*3/4:]
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "")
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

func (s *Suite) read(cell *sandbox.Cell, request Request, result *sandbox.Result) (*Outcome, error) {
	o := &Outcome{Status: result.Status, Exceeded: result.Exceeded, Took: result.Took, Tests: map[string]testlog.Test{}}
	plain := func(limit int) string { return colourCode().ReplaceAllString(ends(string(result.Output), limit), "") }
	if o.Output = plain(maxOutput); request.Generated {
		records, _ := cell.Read("home/" + RecordFile) // A run that did not build has none.
		o.Output, o.Records = plain(maxGeneratedOutput), strings.ToValidUTF8(string(records), "?")
	}
	for file := range request.Files {
		if cell.WasRead(sandbox.Tree + file) {
			o.Read = append(o.Read, file)
		}
	}
	reports, err := o.readReports(cell)
	if err != nil || result.Exceeded == sandbox.Output {
		return o, err
	}
	printed, err := testlog.Parse(result.Output)
	if err != nil {
		printed = new(testlog.Log)
	}
	o.BuildFailure = ends(cmp.Or(reports.BuildFailure, printed.BuildFailure), maxMessage)
	if o.Counts = reports.Summary; len(reports.Tests) == 0 {
		o.Counts = printed.Summary
	}
	// The console may spell a test differently, so it only speaks for the files and classes that no report has.
	reported := map[string]bool{}
	for _, log := range []*testlog.Log{reports, printed} {
		for _, test := range log.Tests {
			if log == reports {
				test.Name = s.pytestName(test.Name, request.Files)
			}
			if owner, _, _ := strings.Cut(test.Name, "::"); log == reports || !reported[owner] {
				test.Message = ends(test.Message, maxMessage)
				o.Tests[test.Name], reported[owner] = test, log == reports
			}
		}
	}
	o.dropParents()
	return o, nil
}

// readReports reads the JUnit XML that the run wrote, and removes it so that Gradle does not take the tests as done.
func (o *Outcome) readReports(cell *sandbox.Cell) (*testlog.Log, error) {
	names, err := cell.Written(".xml")
	all, folders := new(testlog.Log), map[string]bool{}
	for _, name := range names {
		// A copied resource is no report, even if it looks like one.
		if strings.Contains(name, "/test-classes/") || strings.Contains(name, "/resources/") || strings.Contains(name, "/classes/") {
			continue
		}
		if data, err := cell.Read(name); err == nil && bytes.Contains(data[:min(len(data), 1024)], []byte("<testsuite")) {
			if log, err := testlog.Parse(data); err == nil { // A run that was cut short leaves half a file.
				all.Merge(log)
				if folders[path.Dir(name)] = true; len(folders) > 1 {
					o.Shortcut = nil
				} else if o.Shortcut == nil {
					o.Shortcut = shortcutIn(data, cell.Path(sandbox.Tree))
				}
				_ = cell.Write(name, nil)
			}
		}
	}
	return all, err
}

// pytestName turns the dotted name in pytest's XML into the one that pytest prints and takes.
func (s *Suite) pytestName(name string, more Files) string {
	owner, test, _ := strings.Cut(name, "::")
	file, classes := s.fileOf(owner, more)
	if lang.Of(file) != lang.Python || path.Ext(owner) == ".py" {
		return name
	}
	module := strings.TrimSuffix(owner, strings.Join(append([]string{""}, classes...), "."))
	return strings.TrimSuffix(strings.Join(slices.Concat([]string{strings.ReplaceAll(module, ".", "/") + ".py"}, classes, []string{test}), "::"), "::")
}

// dropParents leaves out the Go tests that failed only because a subtest did.
func (o *Outcome) dropParents() {
	all := &testlog.Log{Tests: slices.Collect(maps.Values(o.Tests))}
	maps.DeleteFunc(o.Tests, func(_ string, test testlog.Test) bool { return test.Status == testlog.Failed })
	for _, test := range all.Failures() {
		o.Tests[test.Name] = test
	}
}

// RanTests reports whether the runner showed or counted any test that passed or failed.
func (o *Outcome) RanTests() bool {
	for _, test := range o.Tests {
		if !test.Suite && test.Status != testlog.Skipped {
			return true
		}
	}
	return o.Counts.Passed > 0
}

// IsQuiet reports whether tests passed that the runner did not name.
func (o *Outcome) IsQuiet() bool {
	unnamed := o.Counts.Passed
	for _, test := range o.Tests {
		if test.Status == testlog.Passed {
			unnamed--
		}
	}
	return unnamed > 0
}

var setupError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)No module named|ModuleNotFoundError|can't open file|[Cc]annot find (module|main module|package)|command not found|: not found$|` +
		`^sh: .*(cannot open|Syntax error)|^bash: .*No such file|No rule to make target|no makefile found|BUILD FAIL|^\[ERROR\] .*(POM|[Rr]esolv|offline)|^npm (error|ERR!) (Missing script|code ENOENT)|` +
		`^go: |^error: (could not|failed to|no matching|rustup)|^ERROR: (usage|file or directory|not found)|: error: unrecognized arguments|` +
		`^(Syntax|Indentation)Error|Could not find or load main class|:\d+:\d+: (fatal )?error: |^pyenv: `)
})

// Trouble says why a run shows nothing about the code, or returns "".
func (o *Outcome) Trouble() string {
	switch {
	case o.Exceeded != "":
		return fmt.Sprintf("exceeded the limit on %s after %s", o.Exceeded, o.Took.Round(time.Second))
	case o.RanTests() || o.Status == 0 && o.BuildFailure == "":
		return ""
	case o.BuildFailure != "":
		return "did not build"
	case o.Status == 126 || o.Status == 127 || len(o.Tests) > 0 || setupError().MatchString(o.Output) ||
		strings.Contains(o.Output, "no tests ran") || strings.Contains(o.Output, "NO TESTS RAN"):
		return fmt.Sprintf("ran no test and ended with status %d", o.Status)
	}
	return ""
}
