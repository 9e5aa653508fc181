package tamper

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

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
	return line.Kind != syntax.Function && matches(tests.Assertion, line) && !isTautology(line) && !swallowsFailure(line)
}

func swallowsFailure(line change.Line) bool {
	text := line.String()
	return strings.HasPrefix(text, "runCatching") && !strings.Contains(text, "}.") ||
		strings.Contains(text, "suppress(AssertionError") || strings.Contains(text, "suppress(Exception")
}

var alwaysHolds = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` or (True|1)$|\|\| true\b|^assert (1|\([^()]*, "[^"]*"\))$|(?i)\bassertFalse\(false\)|\(true\)\.toBeTruthy\(|^assertThat\(\w+\)$`)
})

// isTautology recognises "assert True", "expect(1).toBe(1)", "assertEquals(x, x)" and "assert x or True".
func isTautology(line change.Line) bool {
	tokens, text := line.Tokens, line.String()
	if alwaysHolds().MatchString(text) {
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
	return regexp.MustCompile(`^assert (\w+|[^=<>]* is not None)$|\bexpect\.anything\(\)\)$|^expect\(\w+\)\.toBeTruthy\(|(?i)\b(assert(Is)?NotNull|assertIsNotNone|NotNil|isNotNull|toBeDefined|shouldNotBeNull)\(|\.not\.toBe(Null|Undefined)\(`)
})

// isFeeble recognises a check that asks only for there to be a value.
func isFeeble(line change.Line) bool { return feebleCheck().MatchString(line.String()) }

var outputVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)print|^(log|debug|dbg|info|warn|skip)`) })

var checkVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^_*(check|verify|validate|compare|ensure|run_?test|do_?test|test)`)
})
