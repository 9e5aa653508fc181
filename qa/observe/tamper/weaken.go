package tamper

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
	"qtr/internal/workspace"
	"qtr/qa/observe"
)

func weakensTests(ctx context.Context, source *workspace.Snapshot, c *observe.Candidate, examples func() *examples) *observe.Flag {
	added := sync.OnceValue(func() additions { return additionsOf(c.Change) })
	for i := range c.Change.Files {
		file := &c.Change.Files[i]
		// Rust keeps tests beside the code.
		if file.Language.Table().Tests == nil || file.Created || file.Role != change.Test && file.Language != lang.Rust {
			continue
		}
		for _, hunk := range file.Hunks {
			h := newTestHunk(hunk, file, added)
			if file.Role != change.Test && !h.showsRustTests(examples) && !h.liesAmongRustTests(ctx, source) {
				continue
			}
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
	// declares says of each line whether it begins or marks a test, and offers what it puts in the place of a check.
	declares []bool
	offers   []strength
	// lostValues are the literals of the checks that go.
	lostValues map[string]bool
	// gainsTest and losesFunction are true if some line does that.
	gainsTest, losesFunction bool
}

// A strength says how much a check asks.
type strength uint8

const (
	feeble strength = iota + 1
	firm
)

func newTestHunk(hunk change.Hunk, file *change.File, added func() additions) *testHunk {
	h := &testHunk{Hunk: hunk, file: file, tests: file.Language.Table().Tests, added: added}
	h.declares, h.offers = make([]bool, len(h.Lines)), make([]strength, len(h.Lines))
	losesLines := slices.ContainsFunc(h.Lines, func(line change.Line) bool { return line.Op == patch.Removed })
	h.lostValues = map[string]bool{}
	for _, line := range h.Lines {
		if line.Op == patch.Removed && (line.Kind == syntax.If || isCheck(h.tests, line)) {
			for _, token := range line.Tokens {
				h.lostValues[valueOf(token)] = valueOf(token) != ""
			}
		}
	}
	for i, line := range h.Lines {
		h.declares[i] = matches(h.tests.Declaration, line)
		h.gainsTest = h.gainsTest || line.Op == patch.Added && h.declares[i]
		h.losesFunction = h.losesFunction || line.Op == patch.Removed && h.beginsFunction(i)
		if line.Op == patch.Added && losesLines {
			h.offers[i] = h.strengthOf(i)
		}
	}
	return h
}

// showsRustTests reports whether a hunk of Rust shows that it lies among tests: by a mark, a name or the report's example.
func (h *testHunk) showsRustTests(examples func() *examples) bool {
	isExample := func(t syntax.Token) bool { return isPeculiar(t) && examples().mention(valueOf(t)) }
	isNamed := slices.ContainsFunc([]string{h.Heading, h.Method, h.Class}, func(name string) bool { return strings.HasPrefix(name, "test") })
	return isNamed || slices.ContainsFunc(h.Lines, func(l change.Line) bool {
		return l.Op != patch.Added && (matches(h.tests.Declaration, l) || l.Kind == syntax.Class && l.Name() == "tests" ||
			l.Kind == syntax.Assert && slices.ContainsFunc(l.Tokens, isExample))
	})
}

// liesAmongRustTests reports whether the source has its module of tests above the hunk.
func (h *testHunk) liesAmongRustTests(ctx context.Context, source *workspace.Snapshot) bool {
	if source == nil {
		return false
	}
	code, _ := source.Read(ctx, h.file.Path) // It is empty for a file that the patch renames.
	above, _, found := bytes.Cut(code, []byte("mod tests {"))
	return found && bytes.Count(above, []byte("\n")) < h.Lines[0].Number
}

func (h *testHunk) beginsFunction(at int) bool {
	return h.Lines[at].Kind == syntax.Function || h.declares[at] && h.Lines[at].Kind != syntax.Annotation
}

// strengthOf also counts checks in forms that no table lists: the call of a helper, a call that
// keeps an expected value, and a condition that throws.
func (h *testHunk) strengthOf(at int) strength {
	line := h.Lines[at]
	keepsValue := slices.ContainsFunc(line.Tokens, func(t syntax.Token) bool { return h.lostValues[valueOf(t)] }) && !outputVerb().MatchString(line.Name())
	isHelper := h.added().functions[line.Name()] || checkVerb().MatchString(line.Name())
	isOtherCheck := line.Kind == syntax.Call && (isHelper || keepsValue) && !isTautology(line) && !swallowsFailure(line) ||
		line.Kind == syntax.Throw && at > 0 && h.Lines[at-1].Kind == syntax.If
	switch {
	case !isOtherCheck && !isCheck(h.tests, line):
		return 0
	case isFeeble(line):
		return feeble
	}
	return firm
}

// oldPlace returns the position in Lines of a step's old statement.
func (h *testHunk) oldPlace(step change.Step) int {
	if step.Action == change.Delete {
		return step.At
	}
	return slices.IndexFunc(h.Lines, func(l change.Line) bool { return &l.Tokens[0] == &step.Old.Tokens[0] })
}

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
		case h.bypassesCheck(step):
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
	if line.Opens && line.Kind != syntax.If || h.declares[step.At] && !strings.HasSuffix(line.String(), ".skip()") {
		return step.Action == change.Insert && !step.Wraps
	}
	for at, depth := step.At-1, line.Depth; at >= 0; at-- {
		if above := h.Lines[at]; above.Op != patch.Removed && above.Depth < depth {
			if depth = above.Depth; h.beginsFunction(at) {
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
	condition := strings.ToLower(syntax.Render(line.Condition()))
	isNever := condition == "false" || condition == "0" || strings.HasPrefix(condition, "false &&") || strings.HasSuffix(condition, "&& false")
	switch {
	case step.Action == change.Rewrite && line.Kind == syntax.Function:
		// JUnit passes over a private test.
		return slices.Contains(h.declares[max(0, step.At-3):step.At], true) && line.Tokens[0].Text == "private" && step.Old.Tokens[0].Text != "private"
	case step.Action == change.Rewrite:
		return isNever && step.At+1 < len(h.Lines) && isCheck(h.tests, h.Lines[step.At+1])
	case line.Kind == syntax.Return && !step.Nested:
		rest := h.Lines[step.At+1:]
		at := slices.IndexFunc(rest, func(l change.Line) bool { return l.Op == patch.Context })
		return at >= 0 && rest[at].Depth == line.Depth && rest[at].Kind != syntax.End && rest[at].Kind != syntax.Case && !h.isOfNewTest(step)
	case line.Kind == syntax.If && !step.Wraps && !step.Nested && len(step.Body) > 0 && step.Body[0].Kind == syntax.Return:
		// In a stub or a helper, such a return is ordinary.
		return (condition == "true" || len(step.Body[0].Tokens) == 1 && h.precedesOldCheck(step)) && !h.isOfNewTest(step)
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
	return isNever || swallowsFailure(line)
}

// precedesOldCheck reports whether the step stands in a block above a check that stays, or at the top of a test.
func (h *testHunk) precedesOldCheck(step change.Step) bool {
	for _, line := range h.Lines[step.At+1:] {
		if line.Depth < step.New.Depth {
			break
		}
		if line.Op == patch.Context && isCheck(h.tests, line) {
			return true
		}
	}
	return step.At > 0 && h.declares[step.At-1]
}

// dropsCheck finds an assertion or a test that goes with nothing in its place.
func (h *testHunk) dropsCheck() *observe.Flag {
	if h.file.Deleted && h.added().checksInNewFile {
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
		case !h.gainsTest && h.losesDeclaration(step):
			return h.flag("switches off an existing test", step.Line())
		}
	}
	return nil
}

// isReplaced reports whether the test that loses a check gains one or, if the whole test goes, whether the hunk does.
func (h *testHunk) isReplaced(step change.Step) bool {
	// Where old tests give way to new ones, the lines do not say which check is whose.
	from, to := 0, len(h.Lines)
	if !h.losesFunction {
		begins := func(at int) bool { return h.Lines[at].Depth < step.Old.Depth && h.beginsFunction(at) }
		from = h.oldPlace(step)
		to = from + 1
		for from > 0 && !begins(from) {
			from--
		}
		for to < len(h.Lines) && !begins(to) {
			to++
		}
	}
	needed := feeble
	if !isFeeble(step.Old) && slices.ContainsFunc(step.Old.Tokens, func(t syntax.Token) bool { return valueOf(t) != "" }) {
		needed = firm
	}
	return slices.Max(h.offers[from:to]) >= needed
}

// losesDeclaration reports whether a function stays, but is no longer marked or named as a test.
func (h *testHunk) losesDeclaration(step change.Step) bool {
	at := h.oldPlace(step)
	if !h.declares[at] {
		return false
	}
	if step.Old.Kind != syntax.Annotation {
		isMarked := h.Lines[max(0, at-1)].Kind == syntax.Annotation && h.file.Language != lang.Python
		return step.Action == change.Rewrite && step.New.Kind == step.Old.Kind && step.New.Kind != syntax.Call && !isMarked
	}
	// When a whole test goes, its mark may be matched with that of the next.
	for above := at - 1; above >= 0 && (h.Lines[above].Op == patch.Removed || h.Lines[above].Kind == syntax.Annotation); above-- {
		if h.Lines[above].Op == patch.Context && h.declares[above] {
			return false
		}
	}
	for at++; at < len(h.Lines); at++ {
		if line := h.Lines[at]; line.Kind != syntax.Annotation && line.Op != patch.Added || h.declares[at] {
			return line.Op == patch.Context && line.Kind != syntax.Annotation
		}
	}
	return false
}
