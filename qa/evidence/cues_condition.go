package evidence

import (
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/syntax"
)

// conditionCues judge the tests that a change writes.
var conditionCues = []cue{
	{term: term{"new_tests", against, "adds several conditions", "adds few conditions or none"},
		measure: func(f *facts) float64 {
			n := 0
			for _, s := range f.sites {
				n += len(s.tests)
			}
			return magnitude(n)
		}},
	{term: term{"constant_condition", suspect, "has a condition that is always true or always false", ""},
		shows: func(s *site) bool { return s.line.Kind != syntax.Loop && slices.ContainsFunc(s.tests, test.isConstant) }},
	{term: term{"magic_comparison", against, "makes a special case of one number", ""},
		shows: func(s *site) bool { return len(s.tests) > 0 && slices.ContainsFunc(s.added, isMagicNumber) }},
	{term: term{"compares_variables", against, "adds a comparison between two variables", ""},
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.tests, func(t test) bool { return t.left != nil && !isLiteral(t.left) && !isLiteral(t.right) })
		}},
	{term: term{"tests_equality", against, "singles out one value with a test for equality", ""},
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.tests, func(t test) bool {
				return (t.operator == "==" || t.operator == "!=") && !slices.ContainsFunc(t.tokens, syntax.Token.IsConstant)
			})
		}},
	{term: term{"foreign_condition", against, "tests values that the code around it does not use", ""},
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.tests, func(t test) bool { return !isLiteral(t.tokens) && namesOf(t.tokens).shared(s.oldNames) == 0 })
		}},
	{term: term{"unrelated_guard", against, "adds a condition that has nothing to do with the code it controls", ""},
		shows: func(s *site) bool { return s.inserts(syntax.If) && namesOf(s.line.Tokens).shared(s.following()) == 0 }},
	{term: term{"replaces_condition", against, "makes a condition test something else", ""},
		shows: func(s *site) bool {
			return s.rewrites(syntax.If, syntax.ElseIf, syntax.Loop) && slices.ContainsFunc(s.removed, isVariable) && slices.ContainsFunc(s.added, isVariable)
		}},
	{term: term{"edits_condition", neutral, "edits an existing condition", ""},
		shows: func(s *site) bool { return s.rewrites(syntax.If, syntax.ElseIf) }},
	{term: term{"narrows_condition", neutral, "narrows a condition", ""},
		shows: func(s *site) bool { return s.Action == change.Rewrite && holds(s.added, "&&", "and") }},
	{term: term{"widens_condition", neutral, "widens a condition", ""},
		shows: func(s *site) bool { return s.Action == change.Rewrite && holds(s.added, "||", "or") }},
	{term: term{"skips_code", against, "skips existing code under a new condition", ""},
		shows: func(s *site) bool { return s.inserts(syntax.If) && s.Wraps && !holdsNull(s.line.Tokens) }},
	{term: term{"skips_crash", against, "answers a crash by skipping code", ""},
		shows: func(s *site) bool {
			return len(s.bug.thrown) > 0 && s.inserts(syntax.If) && s.Wraps && !holdsNull(s.line.Tokens)
		}},
	{term: term{"guards", neutral, "leaves early under a new condition", ""},
		shows: func(s *site) bool { return s.exit().Tokens != nil }},
	{term: term{"guard_returns_constant", against, "returns a constant in a special case", ""},
		shows: func(s *site) bool { exit := s.exit(); return exit.Kind == syntax.Return && isLiteral(exit.Tokens) }},
	{term: term{"guard_throws", favours, "rejects bad input with an exception", ""},
		shows: func(s *site) bool { return s.exit().Kind == syntax.Throw }},
	{term: term{"repairs_value", favours, "tests a value and then corrects it", ""},
		shows: func(s *site) bool {
			return s.inserts(syntax.If) && !s.Wraps && len(s.Body) > 0 && s.Body[0].Kind == syntax.Assign && holds(s.line.Tokens, s.Body[0].Name())
		}},
	{term: term{"null_check_before_use", favours, "checks a value for null just before it is used", ""},
		shows: func(s *site) bool {
			at := slices.IndexFunc(s.tests, func(t test) bool { return holdsNull(t.tokens) })
			return at >= 0 && namesOf(s.tests[at].tokens).share(s.following()) == 1
		}},
	{term: term{"null_check_fits", favours, "handles null, which is what the bug fails on", ""},
		shows: func(s *site) bool { return holdsNull(s.added) && s.bug.failsOnNull }},
	{term: term{"null_check_unasked", against, "adds a check for null, though the bug shows no null failure", ""},
		shows: func(s *site) bool { return len(s.tests) > 0 && holdsNull(s.added) && !s.bug.failsOnNull }},
	{term: term{"ignores_null", against, "adds nothing about null, which is what the bug fails on", ""},
		measure: func(f *facts) float64 { return flag(f.bug.failsOnNull && !holdsNull(f.gained)) }},
	{term: term{"bounds_check_fits", favours, "checks a bound, which is what the bug fails on", ""},
		shows: func(s *site) bool {
			return s.bug.failsOnBounds && slices.ContainsFunc(s.tests, func(t test) bool {
				return holds(t.tokens, "length", "size", "len", "isEmpty", "<", "<=", ">", ">=")
			})
		}},
}

// A test is one operand of the "and" and "or" of a condition. If it is a comparison, it has two sides.
type test struct {
	tokens, left, right []syntax.Token
	operator            string
}

func (t test) isConstant() bool {
	return isLiteral(t.tokens) || t.left != nil && syntax.Render(t.left) == syntax.Render(t.right)
}

// newTests returns the tests of a step's condition that its old one lacked.
func newTests(s *site) []test {
	tests := testsOf(s.newCondition())
	if len(tests) == 0 || s.Action != change.Rewrite {
		return tests
	}
	old := set[string]{}
	for _, t := range testsOf(s.Old.Condition()) {
		old.add(syntax.Render(t.tokens))
	}
	return slices.DeleteFunc(tests, func(t test) bool { return old.has(syntax.Render(t.tokens)) })
}

func testsOf(condition []syntax.Token) []test {
	var tests []test
	for len(condition) > 0 {
		end := slices.IndexFunc(condition, func(t syntax.Token) bool {
			return t.Text == "&&" || t.Text == "||" || t.Text == "and" || t.Text == "or"
		})
		if end < 0 {
			end = len(condition)
		}
		t := test{tokens: ungrouped(condition[:end])}
		if at := syntax.Index(t.tokens, isComparison); at > 0 {
			t.left, t.operator, t.right = t.tokens[:at], t.tokens[at].Text, t.tokens[at+1:]
		}
		tests, condition = append(tests, t), condition[min(end+1, len(condition)):]
	}
	return tests
}

// ungrouped strips the negations and parentheses that a test shares with its neighbours.
func ungrouped(tokens []syntax.Token) []syntax.Token {
	for len(tokens) > 0 && holds(tokens[:1], "!", "not", "(") {
		tokens = tokens[1:]
	}
	for extra := count(tokens, ")") - count(tokens, "("); extra > 0 && tokens[len(tokens)-1].Text == ")"; extra-- {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

func isComparison(t syntax.Token) bool {
	switch t.Text {
	case "==", "!=", "<", ">", "<=", ">=", "is", "===", "!==":
		return true
	}
	return false
}

// exit returns the statement by which a newly inserted guard leaves. Its Tokens are nil if the step is no guard.
func (s *site) exit() change.Line {
	if s.inserts(syntax.If) && !s.Wraps {
		for _, line := range s.Body {
			if line.Jumps() && line.Depth == s.Body[0].Depth {
				return line
			}
		}
	}
	return change.Line{}
}

// following returns the names in the next few statements.
func (s *site) following() set[string] {
	const statements = 7
	names := set[string]{}
	for offset := 1; offset <= statements; offset++ {
		addNames(names, s.neighbour(offset).Tokens)
	}
	return names
}

func holdsNull(tokens []syntax.Token) bool { return slices.ContainsFunc(tokens, syntax.Token.IsNull) }

// isLiteral reports whether tokens depend on no variable.
func isLiteral(tokens []syntax.Token) bool {
	return len(tokens) > 0 && !slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.Name || t.Text == "this" })
}

func isMagicNumber(t syntax.Token) bool {
	value := strings.TrimSuffix(strings.TrimRight(t.Text, "dDfFlL"), ".0")
	return t.Kind == syntax.Number && value != "0" && value != "1"
}
