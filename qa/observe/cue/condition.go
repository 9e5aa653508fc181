package cue

import (
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/qa/observe"
)

// conditionCues judge the conditions that a change writes.
var conditionCues = []cue{
	{Term: term("new_tests", against, "adds more conditions than most patches", "adds fewer conditions than most patches"),
		measure: func(f *facts) float64 {
			n := 0
			for _, s := range f.sites {
				n += len(s.clauses)
			}
			return observe.Magnitude(n)
		}},
	{Term: term("constant_condition", fatal, "has a condition that is always true or always false", ""),
		shows: func(s *site) bool {
			return s.line.Kind != syntax.Loop && slices.ContainsFunc(s.clauses, clause.isConstant)
		}},
	{Term: term("magic_comparison", against, "adds a condition on a particular number", ""),
		shows: func(s *site) bool { return len(s.clauses) > 0 && slices.ContainsFunc(s.added, isMagicNumber) }},
	{Term: term("compares_variables", against, "adds a comparison between two variables", ""),
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.clauses, func(t clause) bool { return t.left != nil && !isLiteral(t.left) && !isLiteral(t.right) })
		}},
	{Term: term("tests_equality", against, "adds a test for equality", ""),
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.clauses, func(t clause) bool {
				return (t.operator == "==" || t.operator == "!=") && !slices.ContainsFunc(t.tokens, syntax.Token.IsConstant)
			})
		}},
	{Term: term("foreign_condition", against, "tests values that the code around it does not use", ""),
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.clauses, func(t clause) bool { return !isLiteral(t.tokens) && namesOf(t.tokens).Shared(s.oldNames) == 0 })
		}},
	{Term: term("unrelated_guard", against, "adds a condition that shares no name with the code after it", ""),
		shows: func(s *site) bool { return s.inserts(syntax.If) && namesOf(s.line.Tokens).Shared(s.following()) == 0 }},
	{Term: term("replaces_condition", against, "makes a condition test something else", ""),
		shows: func(s *site) bool {
			return s.rewrites(syntax.If, syntax.ElseIf, syntax.Loop) && slices.ContainsFunc(s.removed, isVariable) && slices.ContainsFunc(s.added, isVariable)
		}},
	{Term: term("edits_condition", neutral, "edits an existing condition", ""),
		shows: func(s *site) bool { return s.rewrites(syntax.If, syntax.ElseIf) }},
	{Term: term("narrows_condition", neutral, "narrows a condition", ""),
		shows: func(s *site) bool { return s.Action == change.Rewrite && holds(s.added, "&&", "and") }},
	{Term: term("widens_condition", neutral, "widens a condition", ""),
		shows: func(s *site) bool { return s.Action == change.Rewrite && holds(s.added, "||", "or") }},
	{Term: term("skips_code", against, "skips existing code under a new condition", ""),
		shows: func(s *site) bool { return s.inserts(syntax.If) && s.Wraps && !holdsNull(s.line.Tokens) }},
	{Term: term("skips_crash", against, "skips code where the bug is a crash", ""),
		shows: func(s *site) bool {
			return len(s.bug.thrown) > 0 && s.inserts(syntax.If) && s.Wraps && !holdsNull(s.line.Tokens)
		}},
	{Term: term("guards", neutral, "leaves early under a new condition", ""),
		shows: func(s *site) bool { return s.exit().Tokens != nil }},
	{Term: term("guard_returns_constant", against, "returns a constant in a special case", ""),
		shows: func(s *site) bool { exit := s.exit(); return exit.Kind == syntax.Return && isLiteral(exit.Tokens) }},
	{Term: term("guard_throws", favours, "raises an exception under a new condition", ""),
		shows: func(s *site) bool { return s.exit().Kind == syntax.Throw }},
	{Term: term("repairs_value", favours, "tests a value and then sets it", ""),
		shows: func(s *site) bool {
			return s.inserts(syntax.If) && !s.Wraps && len(s.Body) > 0 && s.Body[0].Kind == syntax.Assign && holds(s.line.Tokens, s.Body[0].Name())
		}},
	{Term: term("null_check_before_use", favours, "checks a value for null just before it is used", ""),
		shows: func(s *site) bool {
			at := slices.IndexFunc(s.clauses, func(t clause) bool { return holdsNull(t.tokens) })
			return at >= 0 && namesOf(s.clauses[at].tokens).Share(s.following()) == 1
		}},
	{Term: term("null_check_fits", favours, "handles null, which is what the bug fails on", ""),
		shows: func(s *site) bool { return handlesNull(s.added) && s.bug.failsOnNull }},
	{Term: term("null_check_unasked", against, "adds a check for null, which the bug does not mention", ""),
		shows: func(s *site) bool { return len(s.clauses) > 0 && holdsNull(s.added) && !s.bug.mentionsNull }},
	{Term: term("ignores_null", against, "shows no sign of handling null, which is what the bug fails on", ""),
		measure: func(f *facts) float64 {
			return observe.OneIf(f.bug.failsOnNull && !handlesNull(f.Gained) && !holdsNull(f.Lost) && !holds(f.Gained, "or", "||", "if"))
		}},
	{Term: term("bounds_check_fits", favours, "checks a size or a bound, and the bug fails on one", ""),
		shows: func(s *site) bool {
			return s.bug.failsOnBounds && slices.ContainsFunc(s.clauses, func(t clause) bool {
				return holds(t.tokens, "length", "size", "len", "isEmpty", "<", "<=", ">", ">=")
			})
		}},
}

// A clause is one operand of the "and" and "or" of a condition. If it is a comparison, it has two sides.
type clause struct {
	tokens, left, right []syntax.Token
	operator            string
}

func (t clause) isConstant() bool {
	return isLiteral(t.tokens) || t.left != nil && syntax.Render(t.left) == syntax.Render(t.right)
}

// newClauses returns the clauses of a step's condition that its old one lacked.
func newClauses(s *site) []clause {
	clauses := clausesOf(s.newCondition())
	if len(clauses) == 0 || s.Action != change.Rewrite {
		return clauses
	}
	old := words.Set[string]{}
	for _, t := range clausesOf(s.Old.Condition()) {
		old.Add(syntax.Render(t.tokens))
	}
	return slices.DeleteFunc(clauses, func(t clause) bool { return old.Has(syntax.Render(t.tokens)) })
}

func clausesOf(condition []syntax.Token) []clause {
	var clauses []clause
	for len(condition) > 0 {
		end := slices.IndexFunc(condition, func(t syntax.Token) bool {
			return t.Text == "&&" || t.Text == "||" || t.Text == "and" || t.Text == "or"
		})
		if end < 0 {
			end = len(condition)
		}
		t := clause{tokens: ungrouped(condition[:end])}
		if at := syntax.Index(t.tokens, isComparison); at > 0 {
			t.left, t.operator, t.right = t.tokens[:at], t.tokens[at].Text, t.tokens[at+1:]
		}
		clauses, condition = append(clauses, t), condition[min(end+1, len(condition)):]
	}
	return clauses
}

// ungrouped strips the negations and parentheses that a clause shares with its neighbours.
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
func (s *site) following() words.Set[string] {
	const statements = 7
	names := words.Set[string]{}
	for offset := 1; offset <= statements; offset++ {
		addNames(names, s.neighbour(offset).Tokens)
	}
	return names
}

func holdsNull(tokens []syntax.Token) bool { return slices.ContainsFunc(tokens, syntax.Token.IsNull) }

// handlesNull also knows the languages' shorter ways, and that Go's "err != nil" is about something else.
func handlesNull(tokens []syntax.Token) bool {
	return holdsNull(tokens) && !holds(tokens, "err") ||
		holds(tokens, "?.", "??", "?:", "requireNonNull", "requireNotNull", "ofNullable", "ok_or", "ok_or_else", "unwrap_or", "unwrap_or_default")
}

// isLiteral reports whether tokens depend on no variable.
func isLiteral(tokens []syntax.Token) bool {
	return len(tokens) > 0 && !slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.Name || t.Text == "this" })
}

func isMagicNumber(t syntax.Token) bool {
	value := strings.TrimSuffix(strings.TrimRight(t.Text, "dDfFlL"), ".0")
	return t.Kind == syntax.Number && value != "0" && value != "1"
}
