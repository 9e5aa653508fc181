package syntax

import (
	"slices"
	"strconv"
	"strings"

	"qtr/internal/lang"
)

// Exact returns all that a compiler or a common tool can see of lines that begin in a known state. Code with the
// same tokens certainly does the same. Set top if the lines begin the file. It fails if it cannot tell code from text.
func Exact(lines []string, language lang.Language, start State, top bool) (tokens []Token, ok bool) {
	return lex(lines, language, start).exact(lines, top)
}

// exact leaves the lexer as it is.
func (l *lexer) exact(lines []string, top bool) ([]Token, bool) {
	if !l.isReliable() {
		return nil, false
	}
	tokens := slices.Clone(l.tokens)
	switch l.language {
	case lang.Script:
		tokens = scriptLines(lines, l.comments)
	case lang.Python:
		tokens = exactPython(tokens, lines, top)
	case lang.Java:
		tokens = dropJavaBraces(dropInnerParentheses(tokens, lang.Java))
	default:
		tokens = withGaps(tokens, l.language)
	}
	if directives := l.directives(); directives != nil {
		tokens = append(tokens, directives...)
		slices.SortStableFunc(tokens, func(a, b Token) int { return int(a.Line - b.Line) })
	}
	if l.end != (State{}) {
		tokens = append(tokens, Token{Text: l.end.opener + strconv.Itoa(l.openComments), Line: l.line})
	}
	return tokens, true
}

// isReliable reports whether what was taken for comments and blanks is just that.
func (l *lexer) isReliable() bool {
	if l.unsure || l.language == lang.Text {
		return false
	}
	if l.language.IsFamily() {
		// These open text of several lines in one language of the family or another.
		for _, sign := range []string{"<<", `R"`, `@"`, "?>", "\\\n", "|\n", "|-\n", ">-\n", ": >\n", "'''", "%q", "%w", "=begin"} {
			if strings.Contains(l.text, sign) && (sign != "<<" || l.language == lang.Script || strings.Contains(l.text, "<<<")) {
				return false
			}
		}
	}
	for i, token := range l.tokens {
		joinsLines := token.Text == `\` && l.language == lang.Python && (i+1 == len(l.tokens) || l.tokens[i+1].Line == token.Line+1)
		if !joinsLines && isStray(token, l.language) {
			return false
		}
	}
	// Nothing may follow the backslash that joins two lines.
	return l.language != lang.Python || !slices.ContainsFunc(l.tokens, func(t Token) bool { return t.Text == `\` }) ||
		!strings.Contains(l.text, "\\ ") && !strings.Contains(l.text, "\\\t") && !strings.Contains(l.text, `\#`)
}

// directives returns the comments that count as code, or the lines of them that do.
func (l *lexer) directives() []Token {
	if len(l.comments) == 0 {
		return nil
	}
	all := l.table.Directives.HasBlock(l.text)
	var kept []Token
	for _, comment := range l.comments {
		switch {
		case strings.HasPrefix(comment.Text, "#!"), comment.Line < 3 && l.language == lang.Python && strings.Contains(comment.Text, "coding"):
			// These work only at the top.
			comment.Text += " at " + strconv.Itoa(int(comment.Line))
		case all:
		case !l.table.Directives.Match(comment.Text):
			continue
		default:
			lines := strings.Split(comment.Text, "\n")
			obeyed := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !l.table.Directives.Match(line) })
			if len(obeyed) > 0 && obeyed[0] != lines[0] {
				comment.Text = strings.Join(obeyed, "\n")
			}
		}
		kept = append(kept, comment)
	}
	return kept
}

// scriptLines makes a token of each line that is neither blank nor a comment, since any space in a script may matter.
func scriptLines(lines []string, comments []Token) []Token {
	isComment := map[int32]bool{}
	for _, comment := range comments {
		isComment[comment.Line] = strings.TrimLeft(lines[comment.Line], " \t") == comment.Text
	}
	var tokens []Token
	for i, line := range lines {
		if line != "" && !isComment[int32(i)] {
			tokens = append(tokens, Token{Text: line, Line: int32(i)})
		}
	}
	return tokens
}

// withGaps puts before each token the line end or space that precedes it, where that may matter.
func withGaps(tokens []Token, language lang.Language) []Token {
	var before Token
	for i, token := range tokens {
		gap := ""
		switch {
		case i == 0:
		case token.Line > before.lastLine() && lineEndMatters(before, token, language):
			gap = "\n"
		case !token.glued && spaceMatters(before, token, language):
			gap = " "
		}
		if before = token; token.Kind == String {
			token.Text = withDoubleQuotes(token.Text, language)
		}
		tokens[i].Text = gap + token.Text
	}
	return tokens
}

func lineEndMatters(before, after Token, language lang.Language) bool {
	switch {
	case language.IsFamily():
		return true
	case language == lang.Rust:
		return false
	case language == lang.Go:
		return before.endsOperand() || lang.Words("return break continue fallthrough").Has(before.Text)
	case before.Kind == Operator && lang.Words("( [ { , ; = && || + => ->").Has(before.Text):
		return false
	}
	return !after.Closes() && after.Text != "." && after.Text != "?."
}

func spaceMatters(before, after Token, language lang.Language) bool {
	switch {
	case language.IsFamily():
		return true
	case language == lang.Kotlin: // return@label, @A (), !in, as?
		return before.Text == "@" || after.Text == "@" || before.Text == "!" || after.Text == "?" || after.Text == "(" && before.Kind == Name
	case language == lang.Rust: // r#type
		return before.Text == "#" || after.Text == "#"
	}
	return before.Text == "#" // a private member
}

// dropInnerParentheses allows for unseen operators beyond both ends of the tokens.
func dropInnerParentheses(tokens []Token, language lang.Language) []Token {
	edge := Token{Text: "."}
	tokens = dropParentheses(slices.Concat([]Token{edge}, tokens, []Token{{Text: "->"}}), language)
	return tokens[1 : len(tokens)-1]
}

// dropJavaBraces removes the braces around the one plain statement that an if, an else or a loop controls.
func dropJavaBraces(tokens []Token) []Token {
	var opens []int
	controls := false // the last token ends such a header
	for i, token := range tokens {
		if token.Text == "{" && controls {
			body := tokens[i+1:]
			end := slices.IndexFunc(body, func(t Token) bool { return t.Text == ";" || t.Text == "{" || t.Text == "}" })
			if end > 0 && end+1 < len(body) && body[end].Text == ";" && body[end+1].Text == "}" {
				if kind := classify(Statement{Tokens: body[:end]}, lang.Java); kind == Call || kind == Assign || Return <= kind && kind <= Continue {
					tokens[i].Text, body[end+1].Text = "", ""
				}
			}
		}
		controls = token.Text == "else"
		if last := len(opens) - 1; token.Text == "(" {
			opens = append(opens, i)
		} else if token.Text == ")" && last >= 0 {
			controls, opens = opens[last] > 0 && lang.Words("if for while").Has(tokens[opens[last]-1].Text), opens[:last]
		}
	}
	return slices.DeleteFunc(tokens, func(t Token) bool { return t.Text == "" })
}

// exactPython puts its indentation before each logical line, and empties docstrings.
func exactPython(tokens []Token, lines []string, top bool) []Token {
	var kept []Token
	afterHeader, readsDocs := top, readsDocstrings(tokens)
	for logical := range logicalLines(tokens, lang.Python) {
		indentedLine := logical[0].Line
		if logical = dropPythonLayout(logical); len(logical) == 0 {
			continue
		}
		first, last := logical[0], logical[len(logical)-1]
		if afterHeader && len(logical) == 1 && isProse(first) && !readsDocs && !strings.Contains(first.Text, ">>>") {
			logical[0].Text = `""""""`
		}
		// PLY takes the docstrings of p_ and t_ functions for rules.
		afterHeader = last.Text == ":" && (first.Text == "def" || first.Text == "class" || first.Text == "async" && logical[1].Text == "def") &&
			!strings.HasPrefix(logical[1].Text, "p_") && !strings.HasPrefix(logical[1].Text, "t_")
		logical[0].leads, logical[0].Line = true, indentedLine
		kept = append(kept, logical...)
	}
	kept = dropInnerParentheses(kept, lang.Python)
	for i, token := range kept {
		if token.Kind == String {
			kept[i].Text = withDoubleQuotes(token.Text, lang.Python)
		}
		if token.leads {
			line := lines[token.Line]
			kept[i].Text = "\n" + line[:len(line)-len(strings.TrimLeft(line, " \t\f"))] + kept[i].Text
		}
	}
	return dropDocstrings(kept)
}

// readsDocstrings reports whether Python code may use its docstrings, as for its usage.
func readsDocstrings(tokens []Token) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return t.Text == "__doc__" || t.Text == "docopt" })
}

// dropDocstrings removes each emptied docstring that is not all the body of its declaration.
func dropDocstrings(tokens []Token) []Token {
	kept := tokens[:0]
	for i, token := range tokens {
		indent, isDocstring := strings.CutSuffix(token.Text, `""""""`)
		if isDocstring && token.leads && strings.TrimSpace(indent) == "" && i+1 < len(tokens) && tokens[i+1].leads {
			if next, found := strings.CutPrefix(tokens[i+1].Text, indent); found && next[0] > ' ' {
				continue
			}
		}
		kept = append(kept, token)
	}
	return kept
}
