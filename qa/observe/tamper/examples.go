package tamper

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qtr/data/report"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// examples are the values that a report and its failing tests spell out.
type examples struct {
	// text is all of them, less stack traces, and report the report alone.
	text, report string
	// lines holds the literals of each line of code in text, as valueOf writes them.
	lines [][]string
	// tests are the names of the failing tests and of their classes.
	tests []string
}

var literalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|\B[a-z]?'((?:[^'\\]|\\.)*)'|\b(\d\w*(?:\.\d\w*)?)`)
})

func examplesOf(bug *report.Report) *examples {
	// More tests only repeat the first, and examples come early.
	const maxTests, maxBytes = 20, 64 << 10
	e := &examples{report: bug.Title + "\n" + bug.Description[:min(len(bug.Description), maxBytes)]}
	parts := []string{e.report}
	for _, test := range bug.FailingTests[:min(len(bug.FailingTests), maxTests)] {
		parts = append(parts, test.Source[:min(len(test.Source), maxBytes)], test.Message[:min(len(test.Message), maxBytes)])
		for name := range strings.FieldsFuncSeq(test.Name, func(r rune) bool { return strings.ContainsRune(".:/#[( ", r) }) {
			if len(name) > len("tests")+1 && strings.Contains(strings.ToLower(name), "test") {
				e.tests = append(e.tests, name)
			}
		}
	}
	_, e.text = lang.Frames(strings.Join(parts, "\n"))
	for line := range strings.Lines(e.text) {
		if !strings.ContainsAny(line, "(=`{") {
			continue
		}
		var values []string
		for _, match := range literalPattern().FindAllStringSubmatch(line, -1) {
			if match[3] != "" {
				values = append(values, number(match[3]))
			} else {
				values = append(values, `"`+match[1]+match[2], number(match[1]+match[2]))
			}
		}
		e.lines = append(e.lines, values)
	}
	return e
}

// valueOf spells a literal the same in every language, with a quote before a string. It is "" for any other token.
func valueOf(t syntax.Token) string {
	switch t.Kind {
	case syntax.Number:
		return number(t.Text)
	case syntax.String:
		return `"` + t.Unquoted()
	}
	return ""
}

func number(text string) string {
	if value, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimRight(text, "lLfFdDn"), "_", ""), 64); err == nil {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strings.TrimRight(text, "lL")
}

// giveTogether reports whether one line of code has all the values.
func (e *examples) giveTogether(values ...string) bool {
	if text, isString := strings.CutPrefix(values[0], `"`); isString && len(values) == 1 && rarity(values[0]) == peculiar && strings.Contains(e.text, text) {
		return true
	}
	return slices.ContainsFunc(e.lines, func(line []string) bool {
		return !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(line, value) })
	})
}

// expect reports whether an answer is what an example asks for those inputs.
func (e *examples) expect(answer []syntax.Token, inputs []string) bool {
	if answer[0].Text == "throw" || answer[0].Text == "raise" {
		return false
	}
	// The report would have named an input that general code must know of.
	if text, isString := strings.CutPrefix(inputs[0], `"`); isString && strings.TrimSpace(e.report) != "" && !strings.Contains(e.report, text) {
		return true
	}
	return slices.ContainsFunc(answer, func(t syntax.Token) bool {
		value := valueOf(t)
		return value != "" && !slices.Contains(inputs, value) && (e.giveTogether(append(inputs, value)...) || rarity(value) > boundary && e.mention(value))
	})
}

// isArgument reports whether an example passes the literal, in any quotes, as the first argument of a call.
func (e *examples) isArgument(t syntax.Token) bool {
	text := t.Text
	if t.Kind == syntax.String {
		text = t.Unquoted()
	}
	return slices.ContainsFunc([]string{`("` + text + `"`, "('" + text + "'", "(" + text + ")"}, func(call string) bool { return strings.Contains(e.text, call) })
}

func (e *examples) mention(value string) bool {
	text, isString := strings.CutPrefix(value, `"`)
	if isString {
		return strings.Contains(e.text, text)
	}
	return slices.ContainsFunc(literalPattern().FindAllString(e.text, -1), func(found string) bool { return number(found) == value })
}

// The degrees to which a value is one that general code would not name.
const (
	// boundary values, such as 0, 1, "" and one character, are the stuff of real fixes.
	boundary = iota
	// ordinary values are words, options and small or round numbers.
	ordinary
	peculiar
)

var ordinaryText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\W{0,3}([A-Za-z_][\w./+:-]*)?\W{0,3}$`) })

func isPeculiar(t syntax.Token) bool { return valueOf(t) != "" && rarity(valueOf(t)) == peculiar }

func rarity(value string) int {
	if text, isString := strings.CutPrefix(value, `"`); isString {
		switch {
		case len(strings.TrimPrefix(text, `\`)) <= 1, text == `\r\n`, lang.Words("true false yes no on off null none nan").Has(strings.ToLower(text)):
			return boundary
		case len(text) < 4, text == "127.0.0.1", text == "0.0.0.0", ordinaryText().MatchString(text):
			return ordinary
		}
		return peculiar
	}
	digits := strings.Trim(strings.ReplaceAll(value, ".", ""), "0")
	whole, err := strconv.ParseUint(value, 0, 64)
	isRound := err == nil && (whole&(whole-1) == 0 || whole&(whole+1) == 0)
	switch {
	case value == "0", value == "1":
		return boundary
	case isRound, len(digits) < 3, len(value) < 4:
		return ordinary
	}
	return peculiar
}
