package syntax

import (
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"qtr/internal/lang"
)

// NewFault returns the line, counted from 1, of a syntax error that the file has and its earlier version
// did not, or 0. The earlier version is nil for a new file.
//
// A grammar lags behind its language, so its errors prove nothing. A fault counts only if it breaks a rule
// that holds in every version of the language, and the grammar fails there too.
func (f *File) NewFault(before *File) int {
	if f.language.IsFamily() || f.extension() == ".pyx" || f.language == lang.Java && f.lexed().unsure {
		return 0
	}
	if len(f.lines) > 0 && strings.HasPrefix(f.lines[0], "<?xml") { // Qt's translations end in .ts.
		return 0
	}
	if before != nil && before.language != f.language {
		before = nil
	}
	if line := f.unbalanced(); line > 0 {
		if before != nil && before.unbalanced() > 0 || f.grammarErrors() == nil || f.lexed().unsure && before != nil && before.grammarErrors() != nil {
			return 0
		}
		return line
	}
	// The grammar forgives bad indentation, which Python does not.
	if line := f.misindented(); line > 0 && (before == nil || before.unbalanced()+before.misindented() == 0) {
		return line
	}
	suspects := f.suspects()
	if len(suspects) == 0 || before != nil && len(before.suspects()) >= len(suspects) {
		return 0
	}
	failures := f.grammarErrors()
	for _, line := range suspects {
		isNear := func(s Span) bool { return s.First <= line && line <= s.Last+2 }
		if slices.ContainsFunc(failures, isNear) && (before == nil || before.grammarErrors() == nil) {
			return line
		}
	}
	return 0
}

// IsSuspect reports whether NewFault could find anything in the file. It does not parse.
func (f *File) IsSuspect() bool {
	return !f.language.IsFamily() && (f.unbalanced() > 0 || f.misindented() > 0 || len(f.suspects()) > 0)
}

// unbalanced returns the line of a bracket, quote or comment that has no partner, or 0.
func (f *File) unbalanced() int {
	l := f.lexed()
	var open []Token
	for _, t := range l.tokens {
		switch last := len(open) - 1; {
		case t.Kind != Operator:
		case t.Opens():
			open = append(open, t)
		case t.Closes():
			if last < 0 || !lang.Words("() [] {}").Has(open[last].Text+t.Text) {
				return int(t.Line) + 1
			}
			open = open[:last]
		case (t.Text == `"` || t.Text == "'") && !l.unsure && f.language != lang.Python:
			return int(t.Line) + 1
		}
	}
	switch {
	case l.end.InComment():
		return int(l.comments[len(l.comments)-1].Line) + 1
	case l.end != State{}:
		return int(l.last().Line) + 1
	case len(open) > 0:
		return int(open[len(open)-1].Line) + 1
	}
	return 0
}

// misindented returns the line of a statement of Python that cannot stand at its depth, or 0.
func (f *File) misindented() int {
	if f.language != lang.Python || !f.lexed().isReliable() {
		return 0
	}
	statements := splitLines(slices.Clone(f.lexed().tokens), f.lines, lang.Python)
	end := Statement{Tokens: []Token{{Line: int32(len(f.lines) - 1)}}}
	statements = slices.Concat([]Statement{{}}, statements, []Statement{end})
	at := Misindented(statements)
	if at < 0 {
		at = strayClause(statements[1:]) + 1
	}
	if at > 0 {
		return int(statements[at].Tokens[0].Line) + 1
	}
	return 0
}

// strayClause returns the index of an else, elif, except or finally that continues nothing, or of what cuts a try short, or -1.
func strayClause(statements []Statement) int {
	var open []Statement // the last at each depth
	for i, s := range statements {
		word, previous := s.Tokens[0].Text, ""
		for len(open) > 0 && open[len(open)-1].Depth >= s.Depth {
			last := open[len(open)-1]
			if open = open[:len(open)-1]; last.Depth == s.Depth {
				previous = last.Tokens[0].Text
			} else if last.Tokens[0].Text == "try" {
				return i
			}
		}
		var follows lang.Words
		switch word {
		case "elif":
			follows = "if elif"
		case "else":
			follows = "if elif for while async except"
		case "except":
			follows = "try except"
		case "finally":
			follows = "try except else"
		}
		if follows != "" && !follows.Has(previous) || follows == "" && previous == "try" {
			return i
		}
		open = append(open, s)
	}
	return -1
}

// suspects lists the lines on which tokens stand in an order that the language does not allow.
func (f *File) suspects() (lines []int) {
	if f.language == lang.Go {
		_, err := parser.ParseFile(token.NewFileSet(), "", strings.Join(f.lines, "\n"), parser.SkipObjectResolution)
		list, _ := errors.AsType[scanner.ErrorList](err)
		for _, e := range list {
			if !strings.Contains(e.Msg, "type parameters") { // Later versions allow them in more places.
				return []int{e.Pos.Line}
			}
		}
		return nil
	}
	l := f.lexed()
	if l.unsure {
		return nil
	}
	tokens := l.tokens
	if f.language == lang.Rust {
		tokens = withoutMacros(tokens)
	}
	blame := func(t Token) { lines = append(lines, int(t.lastLine())+1) }
	for i := 1; i < len(tokens); i++ {
		if !mayFollow(tokens[i-1], tokens[i], f.language) {
			blame(tokens[i-1])
		}
	}
	for line := range logicalLines(tokens, f.language) {
		// Any name may be an operator in Kotlin.
		if f.language == lang.Python && isBrokenPython(line) || f.language != lang.Kotlin && longestRun(line, f.language) > l.table.NamesInARow+1 {
			blame(line[0])
		}
	}
	if f.language == lang.Java {
		missingSemicolons(l.tokens, blame)
	}
	return lines
}

// withoutMacros empties the arguments of Rust's macros and attributes, which may hold any tokens.
func withoutMacros(tokens []Token) []Token {
	var kept []Token
	for i := 0; i < len(tokens); i++ {
		kept = append(kept, tokens[i])
		isCall := func(before Token) bool {
			return strings.HasSuffix(before.Text, "!") || before.Text == "#" || before.Text == "macro"
		}
		if tokens[i].Opens() && slices.ContainsFunc(tokens[max(0, i-2):i], isCall) {
			i = Closer(tokens, i) - 1
		}
	}
	return kept
}

func mayFollow(left, right Token, language lang.Language) bool {
	switch {
	case left.Kind == Operator && right.Kind == Operator:
		return !needsOperand(left) || !cannotStartOperand(right) || language == lang.Rust && right.Text == "<<" // <<A as B>::C as D>
	case language == lang.Rust && right.Text == "let":
		return left.Kind == Keyword || left.Text == "super" || left.Kind == Operator && left.Text != ")" && left.Text != "?"
	case left.Kind == Keyword && (left.Text == "if" || left.Text == "while") && (language == lang.Java || language.IsECMAScript()):
		return right.Kind == Operator || right.Line > left.Line
	}
	return true
}

func needsOperand(t Token) bool {
	switch t.Text {
	case "=", "==", "===", "!=", "!==", "&&", "||", "+=", "-=", "*=", "/=", "<=", "<<", "+", "-", "%", ".":
		return true
	}
	return false
}

func cannotStartOperand(t Token) bool {
	switch t.Text {
	case ";", ")", "]", "}", ",", "=", "==", "===", "!=", "!==", "<=", "<<", "%":
		return true
	}
	return false
}

func isBrokenPython(line []Token) bool {
	first, last := line[0], line[len(line)-1]
	colon := Index(line, func(t Token) bool { return t.Text == ":" })
	switch {
	case needsOperand(last), lang.Words("* / < > and or not in is").Has(last.Text) && first.Text != "from",
		headsPythonBlock(first) && first.Text != "async" && colon < 0,
		(first.Text == "def" || first.Text == "class") && line[1].Kind != Name,
		first.Text == "else" && colon != 1,
		lang.Words("if elif while").Has(first.Text) && (colon == 1 || Index(line[:colon], func(t Token) bool { return t.Text == "=" }) > 0),
		longestRun(line, lang.Python) > 1:
		return true
	}
	// A quote without a partner may also be that of a template of several lines.
	return slices.ContainsFunc(line, func(t Token) bool { return t.Text == `"` || t.Text == "'" }) &&
		!slices.ContainsFunc(line, func(t Token) bool {
			return len(t.Text) <= 2 && strings.ContainsAny(t.Text, "fFtT") && strings.Trim(t.Text, pythonPrefixes) == ""
		})
}

// missingSemicolons finds where one statement of Java runs into the next, or into the end of its block.
func missingSemicolons(tokens []Token, blame func(Token)) {
	var open []int
	// inValue is true after "=" or "return", and afterCall just after the arguments of a call.
	inValue, afterCall := false, false
	for i := 1; i < len(tokens); i++ {
		left, right := tokens[i-1], tokens[i]
		complete := afterCall || left.Kind == Number || left.Kind == String || left.IsConstant() || left.Kind == Name && inValue ||
			(left.Text == "++" || left.Text == "--") && right.Line > left.Line
		startsStatement := right.Line > left.Line && (right.Kind == Name && right.Text != "when" || right.Kind == Keyword && !lang.Words("instanceof throws default implements").Has(right.Text))
		endsBlock := right.Text == "}" && len(open) > 0 && lang.Words(") else try finally do ->").Has(tokens[max(0, open[len(open)-1]-1)].Text)
		if complete && (startsStatement || endsBlock) {
			blame(left)
		}
		afterCall = false
		switch last := len(open) - 1; {
		case right.Opens():
			open, inValue = append(open, i), false
		case right.Closes() && last >= 0:
			afterCall, open, inValue = right.Text == ")" && isCallee(tokens[:open[last]]), open[:last], false
		case right.Text == ";", right.Text == "instanceof":
			inValue = false
		case right.Text == "=", right.Text == "return", right.Text == "throw":
			inValue = true
		}
	}
}

// isCallee reports whether tokens end in a name that is not an annotation's.
func isCallee(tokens []Token) bool {
	at := len(tokens) - 1
	for at >= 2 && tokens[at-1].Text == "." {
		at -= 2
	}
	return at >= 1 && tokens[len(tokens)-1].Kind == Name && tokens[at-1].Text != "@"
}
