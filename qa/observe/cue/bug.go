package cue

import (
	"path"
	"slices"
	"strings"

	"qtr/data/report"
	"qtr/internal/words"
)

// A bug is what the cues need of a report and its failing tests. It is safe for concurrent use.
type bug struct {
	title, body passage
	// tests is the names and source of the failing tests; failures, their messages.
	tests, failures passage
	testNames       words.Set[string] // words
	// frames are those of the stack traces in the failures and the report.
	frames words.Set[frame]
	// thrown is the exceptions that end the failing tests; expected, those that they wait for in vain.
	thrown, expected           words.Set[string]
	failsOnNull, failsOnBounds bool
}

// A passage is a text, indexed.
type passage struct {
	symbols, words words.Set[string]
	phrases        words.Set[words.Phrase]
}

// A frame is a place in a stack trace. Its owner is the stem of the file's name.
type frame struct{ owner, method string }

// maxTests bounds the failing tests that are read; more of them only repeat the first.
const maxTests = 20

// newBug analyses a report, once for all of its patches. The report or its tests may be empty.
func newBug(r *report.Report) *bug {
	b := &bug{
		title: newPassage(r.Title), body: newPassage(r.Description),
		testNames: words.Set[string]{}, thrown: words.Set[string]{}, expected: words.Set[string]{}, frames: words.Set[frame]{},
	}
	var sources, messages []string
	for _, test := range r.FailingTests[:min(len(r.FailingTests), maxTests)] {
		name := test.Name[strings.LastIndexAny(test.Name, "./")+1:]
		for symbol := range words.Symbols(name) {
			words.AddStems(b.testNames, symbol)
		}
		sources, messages = append(sources, name, test.Source), append(messages, test.Message)
		b.readFailure(test.Message)
		b.readFrames(test.Message)
	}
	b.tests, b.failures = newPassage(strings.Join(sources, "\n")), newPassage(strings.Join(messages, "\n"))
	b.readFrames(r.Description)
	b.failsOnNull = b.failsWith("NullPointer", "NullReference", "NPE", "NoneType")
	b.failsOnBounds = b.failsWith("OutOfBounds", "OutOfRange", "IndexError", "OOBE")
	return b
}

func newPassage(text string) passage {
	p := passage{symbols: words.Set[string]{}, phrases: make(words.Set[words.Phrase], len(text)/6)}
	for symbol := range words.Symbols(text) {
		p.symbols.Add(symbol)
	}
	p.words = words.Stems(p.symbols)
	words.AddPhrases(p.phrases, text)
	return p
}

// readFailure notes the exceptions that the headline of a failure names.
func (b *bug) readFailure(message string) {
	headline, _, _ := strings.Cut(message, "\n")
	into := b.thrown
	for symbol := range words.Symbols(headline) {
		switch {
		case strings.HasPrefix(symbol, "Assertion"), symbol == "ComparisonFailure", strings.EqualFold(symbol, "expected"), symbol == "RAISE":
			into = b.expected
		case isException(symbol):
			into.Add(symbol)
		}
	}
}

func isException(name string) bool {
	return strings.HasSuffix(name, "Exception") || strings.HasSuffix(name, "Error")
}

// readFrames reads Java's `at p.Owner.method(Owner.java:1)` and Python's `File "p/owner.py", line 1, in method`.
func (b *bug) readFrames(text string) {
	for line := range strings.Lines(text) {
		if before, after, found := strings.Cut(line, `.py", line `); found {
			_, method, _ := strings.Cut(after, ", in ")
			b.frames.Add(frame{path.Base(strings.ReplaceAll(before, `\`, "/")), strings.TrimSpace(method)})
			continue
		}
		// A tracker may have run the lines of a trace together.
		for before, after, found := strings.Cut(line, ".java:"); found; before, after, found = strings.Cut(after, ".java:") {
			if open := strings.LastIndexByte(before, '('); open > 0 {
				b.frames.Add(frame{before[open+1:], before[strings.LastIndexByte(before[:open], '.')+1 : open]})
			}
		}
	}
}

// mentions reports whether the report holds a name or number.
func (b *bug) mentions(symbol string) bool {
	return b.title.symbols.Has(symbol) || b.body.symbols.Has(symbol)
}

// testsMention reports whether the failing tests or their messages hold a name or number.
func (b *bug) testsMention(symbol string) bool {
	return b.tests.symbols.Has(symbol) || b.failures.symbols.Has(symbol)
}

// onlyTestsHold reports whether the failing tests hold every symbol of a literal's text, and the report does not.
func (b *bug) onlyTestsHold(literal string) bool {
	reported := true
	for symbol := range words.Symbols(literal) {
		if !b.testsMention(symbol) {
			return false
		}
		reported = reported && b.mentions(symbol)
	}
	return !reported && len(literal) > 1
}

// expects reports whether the report or a failing test may be asking for an exception.
func (b *bug) expects(exception string) bool {
	return b.expected.Has(exception) || b.tests.symbols.Has(exception) || b.mentions(exception)
}

// failsWith reports whether the failures, or else the title, name an exception that holds one of the parts.
func (b *bug) failsWith(parts ...string) bool {
	for _, names := range []words.Set[string]{b.thrown, b.title.symbols} {
		for name := range names {
			if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
				return true
			}
		}
	}
	return false
}
