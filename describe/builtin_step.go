package describe

import (
	"cmp"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// stepClause says what one step does, or "" if another step's clause covers it.
func stepClause(step change.Step, language lang.Language) string {
	switch {
	case step.Nested:
		return ""
	case language == lang.Text:
		return textClause(step)
	case step.Action == change.Insert && step.New.Opens:
		return insertedBlock(step)
	case step.Action == change.Insert:
		return action(step.New.Statement)
	case step.Action == change.Delete:
		return deleted(step)
	case step.Action == change.Move:
		return "move " + noun(step.New.Statement)
	}
	return rewritten(step)
}

func textClause(step change.Step) string {
	quoted := brief(step.Line().Tokens)
	if quoted == `""` {
		quoted = "a blank line"
	}
	switch {
	case step.Action == change.Insert:
		return "add " + quoted
	case step.Action == change.Delete:
		return "remove " + quoted
	case step.Action == change.Move && step.Old.Depth != step.New.Depth:
		return "change the indentation of " + quoted
	case step.Action == change.Move:
		return "move " + quoted
	}
	return replacement(step)
}

// action says what a simple statement does, as an order.
func action(s syntax.Statement) string {
	name := s.Name()
	switch target, value := s.Assignment(); {
	case s.Kind == syntax.Return && len(s.Tokens) == 1:
		return "return early"
	case s.Kind == syntax.Throw && name != "" && name != s.Tokens[0].Text:
		return s.Tokens[0].Text + " " + name
	case s.Kind == syntax.Break:
		return "break out"
	case s.Kind == syntax.Continue:
		return "skip to the next item"
	case s.Kind == syntax.Pass:
		return "do nothing"
	case s.Kind == syntax.Call && s.Tokens[0].Kind == syntax.Keyword && lang.Words("await defer go").Has(s.Tokens[0].Text):
		return brief(s.Tokens)
	case s.Kind == syntax.Call:
		return "call " + brief(s.Tokens)
	case s.Kind == syntax.Return, s.Kind == syntax.Throw, s.Kind == syntax.Assert, s.Tokens[0].Text == "import":
		return brief(s.Tokens)
	case value != nil && s.Kind == syntax.Assign && s.Tokens[len(target)].Text == "=" && slices.ContainsFunc(target, isPartOrList):
		return "set " + brief(target) + " to " + brief(value)
	case value != nil && name != "" && (s.Tokens[len(target)].Text == "=" || s.Kind == syntax.Declare):
		return "set " + name + " to " + brief(value)
	case s.Kind == syntax.Assign:
		return "do " + brief(s.Tokens)
	case s.Kind == syntax.Declare && name != "":
		return "declare " + name
	}
	return "add " + noun(s)
}

func isPartOrList(t syntax.Token) bool { return t.Text == "[" || t.Text == "," }

// noun names a statement.
func noun(s syntax.Statement) string {
	name := s.Name()
	if name != "" {
		switch s.Kind {
		case syntax.Function:
			return "the method " + name
		case syntax.Class:
			return "the class " + name
		case syntax.Call:
			return "the call to " + name
		case syntax.Assign:
			return "the assignment to " + name
		case syntax.Declare:
			return "the variable " + name
		case syntax.Throw:
			if name == s.Tokens[0].Text {
				return "the call to " + name
			}
			return "the " + s.Tokens[0].Text + " of " + name
		case syntax.Catch:
			return "the handler of " + name
		}
	}
	switch s.Kind {
	case syntax.If, syntax.ElseIf:
		return "the check that " + condition(s.Condition())
	case syntax.Else:
		return "the else branch"
	case syntax.Loop:
		return "the loop " + brief(s.Tokens)
	case syntax.Try, syntax.Finally, syntax.Catch:
		return "the " + s.Tokens[0].Text + " block"
	case syntax.Return:
		return phrase("the return", "of", brief(s.Tokens[1:]))
	}
	return brief(s.Tokens)
}

// telling picks the statement that says most about a block: its way out, or else its first deed.
func telling(body []change.Line) (syntax.Statement, bool) {
	at := slices.IndexFunc(body, func(l change.Line) bool { return l.Jumps() && l.Depth == body[0].Depth })
	if at < 0 {
		at = slices.IndexFunc(body, func(l change.Line) bool { return l.Kind == syntax.Throw })
	}
	if at < 0 {
		at = slices.IndexFunc(body, func(l change.Line) bool { return !l.Opens && l.Kind != syntax.End })
	}
	if at < 0 {
		return syntax.Statement{}, false
	}
	return body[at].Statement, true
}

func insertedBlock(step change.Step) string {
	header := step.New.Statement
	inner, found := telling(step.Body)
	maybe := ""
	if found && inner.Depth > step.Body[0].Depth {
		maybe = "possibly "
	}
	switch {
	case !found:
	case header.Kind == syntax.If && step.Wraps:
		return action(inner) + " only when " + condition(header.Condition())
	case header.Kind == syntax.If, header.Kind == syntax.ElseIf:
		return maybe + action(inner) + " when " + condition(header.Condition())
	case header.Kind == syntax.Else:
		return "otherwise " + maybe + action(inner)
	case header.Kind == syntax.Try:
		return "try to " + action(inner)
	case header.Kind == syntax.Catch:
		return "on " + cmp.Or(header.Name(), "any exception") + " " + maybe + action(inner)
	case header.Kind == syntax.Finally:
		return "finally " + action(inner)
	case header.Kind == syntax.Function && len(step.Body) == 1, header.Kind == syntax.Loop, header.Kind == syntax.Block:
		return "add " + noun(header) + " to " + action(inner)
	}
	return "add " + noun(header)
}

func deleted(step change.Step) string {
	header := step.Old.Statement
	inner, found := telling(step.Body)
	if !found || step.Wraps || header.Kind != syntax.If && header.Kind != syntax.ElseIf {
		return "remove " + noun(header)
	}
	what := noun(inner)
	if inner.Kind == syntax.Return {
		what = "the early return"
	}
	return "remove " + what + " when " + condition(header.Condition())
}

func rewritten(step change.Step) string {
	before, after := step.Old.Statement, step.New.Statement
	if was, is := before.Condition(), after.Condition(); was != nil && is != nil {
		if before.Kind != after.Kind {
			return "replace " + brief(before.Tokens) + " with " + brief(after.Tokens)
		}
		return changedCondition(was, is)
	}
	removed, added, prefix := step.Difference()
	name := after.Name()
	operator := syntax.Index(after.Tokens, func(t syntax.Token) bool { return lang.Words("= := += -= *= /= |= &=").Has(t.Text) })
	switch {
	case before.Kind != after.Kind && after.Opens:
		return replacement(step)
	case before.Kind != after.Kind:
		return action(after) + " instead of " + noun(before)
	case after.Kind == syntax.Return && len(after.Tokens) == 1:
		return "return nothing instead of " + brief(removed)
	case after.Kind == syntax.Import:
		return replacement(step) + " in an import"
	case after.Kind == syntax.Return && prefix == 1 && len(removed) > 0 && len(added) == len(after.Tokens)-1:
		if was, _ := contrast(removed, added); was == brief(removed) && brief(after.Tokens) != brief(before.Tokens) {
			return brief(after.Tokens) + " instead of " + was
		}
		return replacement(step) + " in the result"
	case after.Kind == syntax.Return:
		return replacement(step) + " in the result"
	case name == "" || name != before.Name():
		return replacement(step)
	case after.Kind == syntax.Function && (0 <= operator && operator < prefix || before.Opens != after.Opens):
		return replacement(step) + " in the result of " + name
	case after.Kind == syntax.Function:
		return replacement(step) + " in the signature of " + name
	case (after.Kind == syntax.Assign || after.Kind == syntax.Declare) && 0 <= operator && operator < prefix:
		return replacement(step) + " in the value of " + name
	}
	return replacement(step) + " in " + noun(after)
}

func changedCondition(was, is []syntax.Token) string {
	for _, joint := range []struct {
		operators  [2]string
		more, less string
	}{
		{[2]string{"&&", "and"}, "also require that ", "no longer require that "},
		{[2]string{"||", "or"}, "also accept that ", "no longer accept that "},
	} {
		if extra := extension(was, is, joint.operators); extra != nil {
			return joint.more + condition(extra) + " in the check of " + subject(was)
		}
		if extra := extension(is, was, joint.operators); extra != nil {
			return joint.less + condition(extra) + " in the check of " + subject(is)
		}
	}
	step := change.Step{Old: change.Line{Statement: syntax.Statement{Tokens: was}}, New: change.Line{Statement: syntax.Statement{Tokens: is}}}
	if len(was)+len(is) > 2*briefTokens || condition(is) == condition(was) || strings.Contains(condition(is), "…") {
		return replacement(step) + " in the check of " + subject(is)
	}
	return "check that " + condition(is) + " instead of " + condition(was)
}

// extension returns what longer joins to shorter with one of the operators, or nil.
func extension(shorter, longer []syntax.Token, operators [2]string) []syntax.Token {
	extra := len(longer) - len(shorter) - 1
	same := func(tokens []syntax.Token) bool { return slices.Equal(syntax.Texts(tokens), syntax.Texts(shorter)) }
	switch {
	case extra < 1:
	case operators[1] == "and" && syntax.Index(longer, func(t syntax.Token) bool { return jointWord(t) == "or" }) >= 0: // It binds only a part.
	case slices.Contains(operators[:], longer[len(shorter)].Text) && same(longer[:len(shorter)]):
		return longer[len(shorter)+1:]
	case slices.Contains(operators[:], longer[extra].Text) && same(longer[extra+1:]):
		return longer[:extra]
	}
	return nil
}

// replacement quotes the part of a statement that a rewrite changes, widened to whole operands.
func replacement(step change.Step) string {
	removed, added, prefix := step.Difference()
	switch {
	case len(removed) == 0 && balanced(added) && len(trimJoints(added)) > 0 && !opensCall(step.New.Tokens, prefix, added):
		return "add " + brief(trimJoints(added))
	case len(added) == 0 && balanced(removed) && len(trimJoints(removed)) > 0 && !opensCall(step.Old.Tokens, prefix, removed):
		return "drop " + brief(trimJoints(removed))
	}
	before, after := step.Old.Tokens, step.New.Tokens
	suffix := len(before) - prefix - len(removed)
	for range 2 * briefTokens {
		removed, added = before[prefix:len(before)-suffix], after[prefix:len(after)-suffix]
		switch {
		case prefix > 0 && (!startsOperand(removed) || !startsOperand(added)):
			prefix--
		case suffix > 0 && (!endsOperand(removed) || !endsOperand(added)):
			suffix--
		}
	}
	was, is := contrast(removed, added)
	return "replace " + cmp.Or(was, "nothing") + " with " + cmp.Or(is, "nothing")
}

// opensCall reports whether part, at a position in tokens, is only the arguments of the name before it.
func opensCall(tokens []syntax.Token, at int, part []syntax.Token) bool {
	return at > 0 && part[0].Text == "(" && tokens[at-1].Kind == syntax.Name
}
