package syntax

import (
	"iter"

	"qtr/internal/lang"
)

// blockIndent is how much deeper the body of "if x: y" counts than its header.
const blockIndent = 4

// splitLines makes statements of logical lines.
func splitLines(tokens []Token, lines []string, language lang.Language) []Statement {
	var statements []Statement
	for logical := range logicalLines(tokens, language) {
		statement := Statement{Tokens: logical, Depth: indentation(lines[logical[0].Line])}
		if language == lang.Python {
			statements = appendPython(statements, statement)
		} else {
			statements = append(statements, statement)
		}
	}
	return statements
}

// logicalLines cuts tokens at line ends, except where Python's brackets and backslashes join lines.
func logicalLines(tokens []Token, language lang.Language) iter.Seq[[]Token] {
	return func(yield func([]Token) bool) {
		start, brackets := 0, 0
		if language == lang.Python {
			brackets = unopenedBrackets(tokens)
		}
		for i, token := range tokens {
			if language == lang.Python && token.Opens() {
				brackets++
			} else if token.Closes() && brackets > 0 {
				brackets--
			}
			if i+1 < len(tokens) {
				next := tokens[i+1]
				if next.Line == token.lastLine() || language == lang.Python && continues(token, next, brackets) {
					continue
				}
			}
			if !yield(tokens[start : i+1 : i+1]) {
				return
			}
			start, brackets = i+1, 0
		}
	}
}

// continues reports whether next, the first token of its line, belongs with the token before it.
// An unclosed bracket must not swallow the rest of the fragment.
func continues(token, next Token, brackets int) bool {
	return token.Text == `\` || brackets > 0 && !onlyStartsStatements(next)
}

func onlyStartsStatements(t Token) bool {
	switch t.Text {
	case "def", "class", "return", "raise", "try", "except", "finally", "while", "elif", "with", "import", "pass", "break", "continue":
		return true
	}
	return false
}

// unopenedBrackets counts the brackets that were open before the fragment began.
func unopenedBrackets(tokens []Token) int {
	depth, lowest := 0, 0
	for _, token := range tokens {
		switch {
		case token.Opens():
			depth++
		case token.Closes():
			depth--
			lowest = min(lowest, depth)
		case onlyStartsStatements(token):
			return -lowest
		}
	}
	return -lowest
}

func indentation(line string) int {
	columns := 0
	for _, c := range line {
		switch c {
		case ' ':
			columns++
		case '\t':
			columns += 8 - columns%8
		case '\f':
			columns = 0
		default:
			return columns
		}
	}
	return columns
}

// appendPython appends the statements of one logical line.
func appendPython(statements []Statement, logical Statement) []Statement {
	tokens, depth := dropPythonLayout(logical.Tokens), logical.Depth
	for len(tokens) > 0 {
		header := headsPythonBlock(tokens[0])
		end := Index(tokens, func(t Token) bool { return t.Text == ";" || header && t.Text == ":" })
		if end < 0 {
			end = len(tokens)
		}
		opens := end < len(tokens) && tokens[end].Text == ":" || tokens[len(tokens)-1].Text == ":"
		if end > 0 {
			statements = append(statements, Statement{Tokens: tokens[:end:end], Depth: depth, Opens: opens})
		}
		if opens {
			depth += blockIndent
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return statements
}

func headsPythonBlock(t Token) bool {
	switch t.Text {
	case "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async":
		return true
	}
	return false
}

// dropPythonLayout removes backslashes, and the trailing commas that make no tuple.
func dropPythonLayout(tokens []Token) []Token {
	kept := tokens[:0]
	var needsComma []bool // for each open bracket
	ownCommas := false    // "for" and "lambda" have commas that make no tuple
	for i, token := range tokens {
		last := len(needsComma) - 1
		switch {
		case token.Text == `\`:
			continue
		case token.Opens():
			follows := len(kept) > 0 && kept[len(kept)-1].endsOperand()
			needsComma = append(needsComma, token.Text == "(" && !follows || token.Text == "[" && follows)
		case last < 0:
		case token.Closes():
			needsComma = needsComma[:last]
		case token.Text == "for", token.Text == "lambda":
			needsComma[last], ownCommas = true, true
		case token.Text == ",":
			follows := kept[len(kept)-1].endsOperand()
			if follows && i+1 < len(tokens) && tokens[i+1].Closes() && !needsComma[last] {
				continue
			}
			needsComma[last] = needsComma[last] && ownCommas
		}
		kept = append(kept, token)
	}
	return kept
}

// Misindented returns the index of the first of a run of Python statements whose indentation
// cannot follow those before it, or -1.
func Misindented(statements []Statement) int {
	var levels []int
	for i, s := range statements {
		if i > 0 && statements[i-1].Opens != (s.Depth > statements[i-1].Depth) {
			return i
		}
		closed := false
		for len(levels) > 0 && levels[len(levels)-1] > s.Depth {
			levels, closed = levels[:len(levels)-1], true
		}
		if len(levels) == 0 || levels[len(levels)-1] < s.Depth {
			if closed && len(levels) > 0 {
				return i
			}
			levels = append(levels, s.Depth)
		}
	}
	return -1
}
