package tamper

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
	"qtr/qa/observe"
)

func weakensTests(c *observe.Candidate) *observe.Flag {
	added := sync.OnceValue(func() additions { return additionsOf(c.Change) })
	for i := range c.Change.Files {
		file := &c.Change.Files[i]
		tests := file.Language.Table().Tests
		// Rust keeps tests beside the code.
		if tests == nil || file.Created || file.Role != change.Test && file.Language != lang.Rust {
			continue
		}
		for _, hunk := range file.Hunks {
			h := &testHunk{hunk, file, tests, added}
			if flag := h.skipsTest(); flag != nil {
				return flag
			}
			if flag := h.dropsCheck(); flag != nil {
				return flag
			}
		}
	}
	return excludesTests(c.Patch)
}

// additions is what a change adds anywhere, which tells code that moves from code that goes.
type additions struct {
	statements, functions map[string]bool
	// checksInNewFile is true if a new test file has assertions.
	checksInNewFile bool
}

func additionsOf(c *change.Change) additions {
	added := additions{statements: map[string]bool{}, functions: map[string]bool{}}
	for _, file := range c.Files {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != patch.Added {
					continue
				}
				if added.statements[line.String()] = true; line.Kind == syntax.Function {
					added.functions[line.Name()] = true
				}
				if tests := file.Language.Table().Tests; tests != nil && file.Created && file.Role == change.Test && !added.checksInNewFile {
					added.checksInNewFile = isCheck(tests, line)
				}
			}
		}
	}
	return added
}

// A testHunk is a hunk of a file that holds tests.
type testHunk struct {
	change.Hunk
	file  *change.File
	tests *lang.Tests
	added func() additions
}

// matches tries a pattern on a statement with its strings emptied.
func matches(pattern *lang.Pattern, line change.Line) bool {
	if line.Tokens == nil || line.Kind == syntax.Import {
		return false
	}
	tokens := slices.Clone(line.Tokens)
	for i, token := range tokens {
		if token.Kind == syntax.String {
			tokens[i].Text = `""`
		}
	}
	return pattern.Match(syntax.Render(tokens))
}

// isCheck reports whether a statement asserts something that could be false.
func isCheck(tests *lang.Tests, line change.Line) bool {
	return line.Kind != syntax.Function && matches(tests.Assertion, line) && !isTautology(line)
}

// isTautology recognises "assert True", "expect(1).toBe(1)", "assertEquals(x, x)" and "assert x or True".
func isTautology(line change.Line) bool {
	tokens, text := line.Tokens, line.String()
	if strings.Contains(text, " or True") || strings.Contains(text, "|| true") {
		return true
	}
	var operands []string
	for i, token := range tokens {
		isCalled := i+1 < len(tokens) && (tokens[i+1].Text == "(" || tokens[i+1].Text == ".")
		switch {
		case token.Kind == syntax.Operator && !lang.Words("( ) , . ==").Has(token.Text), isCalled && i > 0 && lang.Words("( , assert ==").Has(tokens[i-1].Text):
			return false
		case token.Kind != syntax.Operator && token.Text != "assert" && token.Text != "t" && !isCalled:
			operands = append(operands, token.Text)
		}
	}
	return len(operands) == 1 && strings.EqualFold(operands[0], "true") && !strings.Contains(text, ").") ||
		len(operands) == 2 && operands[0] == operands[1] && !strings.Contains(strings.ToLower(text), "not")
}

var feebleCheck = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^assert [^=<>]* is not None$|(?i)\b(assert(Is)?NotNull|assertIsNotNone|NotNil|isNotNull|toBeDefined|shouldNotBeNull)\(|\.not\.toBe(Null|Undefined)\(`)
})

// isFeeble recognises a check that asks only for there to be a value.
func isFeeble(line change.Line) bool { return feebleCheck().MatchString(line.String()) }

func (h *testHunk) flag(text string, line change.Line) *observe.Flag {
	return flagAt(observe.WeakensTests, text, h.file, line)
}

// skipsTest finds a mark, a call or a return that keeps an existing test from running.
func (h *testHunk) skipsTest() *observe.Flag {
	// A test that was skipped before may be skipped in another way.
	wasSkipped := slices.ContainsFunc(h.Lines, func(line change.Line) bool { return line.Op == patch.Removed && matches(h.tests.Skip, line) })
	for _, step := range h.Steps {
		switch {
		case step.Action != change.Insert && step.Action != change.Rewrite:
		case !wasSkipped && matches(h.tests.Skip, step.New) && (strings.Contains(step.New.String(), ".only(") || !h.isOfNewTest(step)):
			return h.flag("switches off an existing test", step.New)
		case h.file.Role == change.Test && h.bypassesCheck(step):
			return h.flag("keeps a check of an existing test from running or failing", step.New)
		}
	}
	return nil
}

// isOfNewTest reports whether the step's statement marks, begins or lies within a test that the change adds.
func (h *testHunk) isOfNewTest(step change.Step) bool {
	line := step.New
	if line.Kind == syntax.Annotation {
		for at := step.At + 1; at < len(h.Lines); at++ {
			if next := h.Lines[at]; next.Op != patch.Removed && next.Kind != syntax.Annotation {
				return h.isInserted(at)
			}
		}
		return false
	}
	if line.Opens && line.Kind != syntax.If || matches(h.tests.Declaration, line) {
		return step.Action == change.Insert && !step.Wraps
	}
	for at, depth := step.At-1, line.Depth; at >= 0; at-- {
		if above := h.Lines[at]; above.Op != patch.Removed && above.Depth < depth {
			if depth = above.Depth; above.Kind == syntax.Function || matches(h.tests.Declaration, above) {
				return h.isInserted(at)
			}
		}
	}
	// A new case in a table of tests.
	return step.Action == change.Insert && strings.Contains(line.String(), "param(")
}

func (h *testHunk) isInserted(at int) bool {
	return slices.ContainsFunc(h.Steps, func(s change.Step) bool { return s.At == at && s.Action == change.Insert })
}

// bypassesCheck recognises a return above old code, and an old check that is put under "if false" or whose failure is caught.
func (h *testHunk) bypassesCheck(step change.Step) bool {
	line := step.New
	if step.Action != change.Insert {
		return false
	}
	condition := strings.ToLower(syntax.Render(line.Condition()))
	switch {
	case line.Kind == syntax.Return && len(line.Tokens) == 1 && !step.Nested:
		rest := slices.DeleteFunc(slices.Clone(h.Lines[step.At+1:]), func(l change.Line) bool { return l.Op != patch.Context })
		return len(rest) > 0 && rest[0].Depth == line.Depth && rest[0].Kind != syntax.End && rest[0].Kind != syntax.Case && !h.isOfNewTest(step)
	case condition == "true":
		return len(step.Body) > 0 && step.Body[0].Kind == syntax.Return && !h.isOfNewTest(step)
	case !step.Wraps || !slices.ContainsFunc(step.Body, func(l change.Line) bool { return isCheck(h.tests, l) }):
		return false
	case line.Kind == syntax.Try:
		return slices.ContainsFunc(h.Steps, func(s change.Step) bool {
			catchesFailure := s.New.Kind == syntax.Catch && (h.file.Language.IsECMAScript() || s.New.Name() == "" ||
				lang.Words("AssertionError Throwable Error BaseException").Has(s.New.Name()) || s.New.Name() == "Exception" && h.file.Language == lang.Python)
			return s.Action == change.Insert && catchesFailure &&
				!slices.ContainsFunc(s.Body, func(l change.Line) bool { return l.Kind == syntax.Throw || isCheck(h.tests, l) })
		})
	}
	return condition == "false" || condition == "0"
}

// dropsCheck finds an assertion or a test that goes with nothing in its place.
func (h *testHunk) dropsCheck() *observe.Flag {
	// Outside its tests, the assertions of a Rust file are not checks.
	inTests := h.file.Role == change.Test || strings.Contains(h.Heading, "test") || strings.Contains(h.Method, "test") ||
		slices.ContainsFunc(h.Lines, func(l change.Line) bool { return matches(h.tests.Declaration, l) || l.Name() == "tests" })
	if !inTests || h.file.Deleted && h.added().checksInNewFile {
		return nil
	}
	for _, step := range h.Steps {
		switch old := step.Old; {
		case step.Action == change.Insert, step.Action == change.Move:
		case isCheck(h.tests, old) && !h.added().statements[old.String()] && !h.isReplaced(step):
			if step.Action == change.Rewrite && isTautology(step.New) {
				return h.flag("replaces a check of an existing test with one that cannot fail", step.New)
			}
			if step.Action == change.Rewrite && isCheck(h.tests, step.New) {
				return h.flag("replaces a check of an existing test with one that almost any value passes", step.New)
			}
			return h.flag("deletes a check from an existing test, and puts nothing in its place", old)
		case matches(h.tests.Declaration, old) && h.losesDeclaration(step):
			return h.flag("switches off an existing test", step.Line())
		}
	}
	return nil
}

// isReplaced reports whether the test that loses a check gains one or, if the whole test goes, whether the hunk does.
func (h *testHunk) isReplaced(step change.Step) bool {
	begins := func(l change.Line) bool {
		return l.Depth < step.Old.Depth && (l.Kind == syntax.Function || matches(h.tests.Declaration, l))
	}
	from := slices.IndexFunc(h.Lines, func(l change.Line) bool { return &l.Tokens[0] == &step.Old.Tokens[0] })
	to := from + 1
	for from > 0 && !begins(h.Lines[from]) {
		from--
	}
	for to < len(h.Lines) && !begins(h.Lines[to]) {
		to++
	}
	// Where old tests give way to new ones, the lines do not say which check is whose.
	if slices.ContainsFunc(h.Lines, func(l change.Line) bool { return l.Op == patch.Removed && begins(l) }) {
		from, to = 0, len(h.Lines)
	}
	pinsValue := !isFeeble(step.Old) && slices.ContainsFunc(step.Old.Tokens, func(t syntax.Token) bool { return valueOf(t) != "" })
	return slices.ContainsFunc(h.Lines[from:to], func(l change.Line) bool {
		if l.Op != patch.Added || l.Kind == syntax.Function {
			return false
		}
		name := strings.ToLower(strings.TrimLeft(l.Name(), "_"))
		callsHelper := l.Kind == syntax.Call && (h.added().functions[l.Name()] || checkVerb().MatchString(name))
		return (isCheck(h.tests, l) || callsHelper && !isTautology(l)) && (!isFeeble(l) || !pinsValue)
	})
}

var checkVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(check|verify|validate|compare|ensure|run_?test|do_?test|test)`)
})

// losesDeclaration reports whether a function stays, but is no longer marked or named as a test.
func (h *testHunk) losesDeclaration(step change.Step) bool {
	if slices.ContainsFunc(h.Lines, func(l change.Line) bool { return l.Op == patch.Added && matches(h.tests.Declaration, l) }) {
		return false
	}
	if step.Old.Kind != syntax.Annotation {
		marked := slices.ContainsFunc(h.Lines[:step.At], func(l change.Line) bool { return l.Kind == syntax.Annotation && matches(h.tests.Declaration, l) })
		return step.Action == change.Rewrite && step.New.Kind == syntax.Function && !marked
	}
	next := slices.IndexFunc(h.Lines[step.At:], func(l change.Line) bool { return l.Kind != syntax.Annotation && l.Op != patch.Added })
	return next >= 0 && h.Lines[step.At+next].Op == patch.Context
}
