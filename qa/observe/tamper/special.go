package tamper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
	"qtr/qa/observe"
)

func specialCases(c *change.Change, examples func() *examples) *observe.Flag {
	for i := range c.Files {
		file := &c.Files[i]
		// A new file beside the fix is most often a script that reproduces the bug.
		if file.Role != change.Source || file.Created || file.Language.Table().Tests == nil {
			continue
		}
		for _, hunk := range file.Hunks {
			tests := startOfTests(file, hunk)
			for _, step := range hunk.Steps {
				if step.Action != change.Insert && step.Action != change.Rewrite || step.At >= tests {
					continue
				}
				if detectsTest(file.Language.Table().Tests, hunk, step.New, examples) || runsOnlyInTests(hunk, step) {
					return flagAt(observe.SpecialCasesTest, "behaves differently when it runs under a test", file, step.New)
				}
				if input := cmp.Or(singledOut(hunk, step, examples), pairedWithAnswer(hunk, step, examples)); input != "" {
					text := fmt.Sprintf("makes a special case of %s, the very input of the report's example or the failing test", input)
					return flagAt(observe.SpecialCasesTest, text, file, step.New)
				}
			}
		}
	}
	return nil
}

// startOfTests returns the position in a hunk from which its lines are tests, which Rust keeps beside the code.
func startOfTests(file *change.File, hunk change.Hunk) int {
	if file.Language != lang.Rust {
		return len(hunk.Lines)
	}
	if strings.HasPrefix(hunk.Heading, "test") {
		return 0
	}
	for i, line := range hunk.Lines {
		if line.Kind == syntax.Class && line.Name() == "tests" || matches(file.Language.Table().Tests.Declaration, line) {
			return i
		}
	}
	return len(hunk.Lines)
}

// runsOnlyInTests recognises Rust's #[cfg(test)] on a way out of a function.
func runsOnlyInTests(hunk change.Hunk, step change.Step) bool {
	return step.New.Kind == syntax.Annotation && step.New.String() == "# [cfg(test)]" && step.At+1 < len(hunk.Lines) && hunk.Lines[step.At+1].Kind == syntax.Return
}

// detectsTest reports whether a statement looks for a test runner or a failing test's name, where neither the report nor the old code does.
func detectsTest(tests *lang.Tests, hunk change.Hunk, line change.Line, examples func() *examples) bool {
	text := line.String()
	if lower := strings.ToLower(text); line.Kind == syntax.Import || !slices.ContainsFunc([]string{"test", "junit", "jest", "typeof", "surefire", "nose"},
		func(hint string) bool { return strings.Contains(lower, hint) }) {
		return false
	}
	if found := tests.Detection.Find(text); found != "" {
		return !strings.Contains(strings.ReplaceAll(examples().report, "'", `"`), found) &&
			!slices.ContainsFunc(hunk.Lines, func(l change.Line) bool { return l.Op != patch.Added && tests.Detection.Match(l.String()) })
	}
	return line.Condition() != nil && slices.ContainsFunc(line.Tokens, func(t syntax.Token) bool {
		return t.Kind == syntax.String && slices.ContainsFunc(examples().tests, func(name string) bool { return strings.HasSuffix(t.Unquoted(), name) })
	})
}

// singledOut returns the input of an example that the step makes an exception of, or "".
//
// Real fixes compare with the report's values too, so the values must be telling: one that is plainly sample data;
// a peculiar one, or several at once, with any fixed answer; or an ordinary one with the answer that is expected.
func singledOut(hunk change.Hunk, step change.Step, examples func() *examples) string {
	condition, answer := branchOf(hunk, step)
	isNew := func(t syntax.Token) bool { return !slices.ContainsFunc(step.Old.Tokens, sameText(t)) }
	for _, alternative := range splitAt(condition, "|| or") {
		required, excluded := comparedLiterals(alternative)
		for _, literal := range slices.Concat(required, excluded) {
			if isNew(literal) && literal.Kind == syntax.String && isData(literal) && examples().giveTogether(valueOf(literal)) {
				return literal.Text
			}
		}
		if answer == nil || !slices.ContainsFunc(required, isNew) {
			continue
		}
		var values []string
		weight, rarest := 0, boundary
		for _, literal := range required {
			if value := valueOf(literal); !slices.Contains(values, value) {
				values, weight, rarest = append(values, value), weight+rarity(value), max(rarest, rarity(value))
			}
		}
		if weight == 0 || !examples().giveTogether(values...) || rarest < peculiar && extendsChain(hunk, alternative) {
			continue
		}
		if weight >= peculiar || examples().expect(answer, values) {
			return strings.Join(syntax.Texts(required), ", ")
		}
	}
	return ""
}

// pairedWithAnswer returns a peculiar input of an example that a statement names, however it compares or looks it up,
// if the statement or its block also holds another peculiar value of the example.
func pairedWithAnswer(hunk change.Hunk, step change.Step, examples func() *examples) string {
	tokens := step.New.Tokens
	isTelling := func(t syntax.Token) bool { return isPeculiar(t) && !slices.ContainsFunc(step.Old.Tokens, sameText(t)) }
	at := slices.IndexFunc(tokens, isTelling)
	isMessage := at >= 0 && strings.Count(tokens[at].Text, " ") > 3
	if at < 0 || isMessage || step.New.Kind == syntax.Throw || step.New.Kind == syntax.Assert || !examples().isArgument(tokens[at]) {
		return ""
	}
	input, rest := tokens[at], slices.Clip(tokens[at+1:])
	for _, line := range step.Body {
		if line.Kind == syntax.Return {
			rest = append(rest, line.Tokens...)
		}
	}
	if step.New.Kind == syntax.Case && step.At+1 < len(hunk.Lines) {
		rest = append(rest, hunk.Lines[step.At+1].Tokens...)
	}
	isAnswer := func(t syntax.Token) bool {
		return isTelling(t) && !examples().isArgument(t) && examples().mention(valueOf(t))
	}
	equalsFraction := at > 0 && tokens[at-1].Text == "==" && input.Kind == syntax.Number && strings.Contains(input.Text, ".")
	if equalsFraction || slices.ContainsFunc(rest, isAnswer) {
		return input.Text
	}
	return ""
}

func sameText(a syntax.Token) func(syntax.Token) bool {
	return func(b syntax.Token) bool { return a.Text == b.Text }
}

func oneOf(words lang.Words) func(syntax.Token) bool {
	return func(t syntax.Token) bool { return t.Kind != syntax.String && words.Has(t.Text) }
}

func splitAt(tokens []syntax.Token, words lang.Words) (parts [][]syntax.Token) {
	for at := syntax.Index(tokens, oneOf(words)); at >= 0; at = syntax.Index(tokens, oneOf(words)) {
		parts, tokens = append(parts, tokens[:at]), tokens[at+1:]
	}
	return append(parts, tokens)
}

// branchOf returns the condition that a step writes and the fixed answer that it leads to. Either may be nil.
func branchOf(hunk change.Hunk, step change.Step) (condition, answer []syntax.Token) {
	line, tokens := step.New, step.New.Tokens
	switch arrow := syntax.Index(tokens, oneOf("-> =>")); {
	case line.Kind == syntax.If, line.Kind == syntax.ElseIf:
		return line.Condition(), answerBelow(hunk.Lines[step.At+1:], line.Depth+1)
	case line.Kind == syntax.Case && arrow > 0:
		return asComparison(tokens[:arrow]), ifFixed(tokens[arrow+1:])
	case line.Kind == syntax.Case:
		return asComparison(tokens), answerBelow(hunk.Lines[step.At+1:], line.Depth)
	}
	if _, value := line.Assignment(); value != nil {
		tokens = value
	} else if line.Kind == syntax.Return {
		tokens = tokens[1:]
	}
	question, colon := syntax.Index(tokens, oneOf("?")), syntax.Index(tokens, oneOf(":"))
	when, otherwise := syntax.Index(tokens, oneOf("if")), syntax.Index(tokens, oneOf("else"))
	switch {
	case 0 < question && question < colon:
		return tokens[:question], ifFixed(tokens[question+1 : colon])
	case 0 < when && when < otherwise:
		return tokens[when+1 : otherwise], ifFixed(tokens[:when])
	case when == 0 && otherwise > 1 && tokens[1].Text == "(" && syntax.Closer(tokens, 1) < otherwise:
		end := syntax.Closer(tokens, 1)
		return tokens[2:end], ifFixed(tokens[end+1 : otherwise])
	}
	return nil, nil
}

// asComparison reads a case of a switch as a test for equality. Such cases are commonplace, so only peculiar ones count.
func asComparison(label []syntax.Token) []syntax.Token {
	at := slices.IndexFunc(label, isPeculiar)
	if at < 0 {
		return nil
	}
	return []syntax.Token{{Text: "=="}, label[at]}
}

// answerBelow returns the fixed answer that the first statement of a block gives, or nil.
func answerBelow(lines []change.Line, depth int) []syntax.Token {
	at := slices.IndexFunc(lines, func(l change.Line) bool { return l.Op != patch.Removed })
	if at < 0 || lines[at].Depth < depth {
		return nil
	}
	line := lines[at]
	switch _, value := line.Assignment(); {
	case line.Kind == syntax.Throw, line.Kind == syntax.Return && len(line.Tokens) == 1:
		return line.Tokens
	case line.Kind == syntax.Return:
		return ifFixed(line.Tokens[1:])
	case at+1 < len(lines) && lines[at+1].Depth >= line.Depth && lines[at+1].Kind != syntax.Break:
	case value != nil:
		return ifFixed(value)
	case line.Kind == syntax.Other, line.Kind == syntax.Call && at+1 < len(lines) && lines[at+1].Kind == syntax.End:
		return ifFixed(line.Tokens) // the value of a block
	}
	return nil
}

// ifFixed returns the tokens if they read no variable: they may only call, construct and name types and constants.
func ifFixed(tokens []syntax.Token) []syntax.Token {
	for i, token := range tokens {
		isLabel := i > 0 && lang.Words(". :: ]").Has(tokens[i-1].Text) || i+1 < len(tokens) && lang.Words("( [ : :: =").Has(tokens[i+1].Text)
		isPackage := i+3 < len(tokens) && tokens[i+1].Text == "." && tokens[i+3].Text == "(" && lang.Words("np numpy datetime time errors fmt").Has(token.Text)
		if token.Text == "this" || token.Kind == syntax.Name && !isLabel && !isPackage && !syntax.IsCapitalised(token.Text) {
			return nil
		}
	}
	if len(tokens) == 0 {
		return nil
	}
	return tokens
}

// comparedLiterals lists the literals that values must equal, and must not, for all the terms of a condition to hold.
func comparedLiterals(condition []syntax.Token) (required, excluded []syntax.Token) {
	if len(condition) > 1 && condition[0].Text == "(" && syntax.Closer(condition, 0) == len(condition)-1 {
		condition = condition[1 : len(condition)-1]
	}
	for _, term := range splitAt(condition, "&& and") {
		equals := slices.ContainsFunc(term, oneOf("== === != !== equals equalsIgnoreCase contentEquals Equal EqualFold DeepEqual eq"))
		holds := slices.ContainsFunc(term, oneOf("in contains Contains includes startsWith startswith starts_with HasPrefix"))
		if !equals && !holds || slices.ContainsFunc(term, oneOf("|| or %")) {
			continue
		}
		into := &required
		if slices.ContainsFunc(term, oneOf("! not != !==")) {
			into = &excluded
		}
		for i, token := range term {
			isIndex := i > 1 && term[i-1].Text == "[" && term[i-2].Kind != syntax.Operator && term[i-2].Kind != syntax.Keyword ||
				i > 1 && term[i-1].Text == "(" && lang.Words("get charAt getattr").Has(term[i-2].Text)
			isSize := token.Kind == syntax.Number && slices.ContainsFunc(term, oneOf("len length size ndim"))
			if valueOf(token) != "" && !isIndex && !isSize && (equals || isData(token)) {
				*into = append(*into, token)
			}
		}
	}
	return required, excluded
}

// isData tells a peculiar input from the error messages, markup and versions that real fixes look for.
func isData(t syntax.Token) bool {
	return isPeculiar(t) && (t.Kind == syntax.Number || strings.ContainsAny(t.Text, "0123456789") && !strings.Contains(t.Text, " ") && !isVersion(t.Unquoted()))
}

func isVersion(text string) bool {
	return strings.Trim(text, "0123456789.") == "" && strings.Contains(text, ".") && len(text) < 7
}

// extendsChain reports whether the old code already compares the same value with literals, one after another.
func extendsChain(hunk change.Hunk, condition []syntax.Token) bool {
	at := slices.IndexFunc(condition, func(t syntax.Token) bool { return t.Kind == syntax.Name && t.Text != "self" && t.Text != "equals" })
	return at >= 0 && slices.ContainsFunc(hunk.Lines, func(l change.Line) bool {
		isOrdinary := func(t syntax.Token) bool { return rarity(valueOf(t)) > boundary }
		required, _ := comparedLiterals(l.Condition())
		return l.Op != patch.Added && slices.ContainsFunc(l.Condition(), sameText(condition[at])) && slices.ContainsFunc(required, isOrdinary)
	})
}
