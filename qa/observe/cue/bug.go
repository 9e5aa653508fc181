package cue

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"qtr/data/report"
	"qtr/internal/lang"
	"qtr/internal/words"
	"qtr/qa/observe"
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
	mentionsNull               bool
	// foreign is true for a report that is not in English, whose words say nothing of the code's.
	foreign bool
}

// A passage is a text, indexed.
type passage struct {
	symbols, words words.Set[string]
	phrases        words.Set[words.Phrase]
}

// A frame is a place in a stack trace. Its owner is the stem of the file's name.
type frame struct{ owner, method string }

// newBug analyses a report, once for all of its patches. The report or its tests may be empty.
func newBug(r *report.Report) *bug {
	b := &bug{
		title: newPassage(r.Title), body: newPassage(r.Description),
		testNames: words.Set[string]{}, thrown: words.Set[string]{}, expected: words.Set[string]{}, frames: words.Set[frame]{},
	}
	var sources, messages []string
	for _, test := range observe.FirstTests(r) {
		_, name := observe.SplitTestName(test.Name)
		for symbol := range words.Symbols(name) {
			words.AddStems(b.testNames, symbol)
		}
		sources, messages = append(sources, name, test.Source), append(messages, test.Message)
		b.readFailure(test.Message)
		b.readFrames(test.Message)
	}
	b.tests, b.failures = newPassage(strings.Join(sources, "\n")), newPassage(strings.Join(messages, "\n"))
	b.readFrames(r.Description)
	b.failsOnNull = failsWith(r, messages, "NullPointer", "NullReference", "NPE", "NoneType", "nil pointer", "nil map",
		"of undefined", "of null", "is undefined", "on a `None`")
	b.failsOnBounds = failsWith(r, messages, "OutOfBounds", "OutOfRange", "IndexError", "OOBE", "out of range", "out of bounds")
	b.mentionsNull = b.failsOnNull || slices.ContainsFunc([]string{"null", "Null", "NULL", "nil", "None", "undefined", "NPE", "NullPointerException"},
		func(word string) bool { return b.mentions(word) || b.failures.symbols.Has(word) })
	b.foreign = words.Foreign(r.Title, r.Description)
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

func (b *bug) readFrames(text string) {
	frames, _ := lang.Frames(text)
	for _, f := range frames {
		name := path.Base(strings.ReplaceAll(f.File, `\`, "/"))
		b.frames.Add(frame{strings.TrimSuffix(name, path.Ext(name)), f.Function})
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

// failsWith reports whether one of the texts is in the failures' messages or, without any, in the report.
func failsWith(r *report.Report, messages []string, texts ...string) bool {
	told := r.Title + "\n" + cmp.Or(strings.TrimSpace(strings.Join(messages, "\n")), r.Description)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(told, text) })
}
