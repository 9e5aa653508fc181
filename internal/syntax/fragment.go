package syntax

import (
	"slices"
	"strings"
)

// A Reader splits fragments of one file into statements.
type Reader struct {
	Language Language
	// Class is the name of the file's class, which need not qualify its own members.
	Class string
	// KeepQualifiers keeps Java's package names and "this".
	KeepQualifiers bool
	keepDocstrings bool
}

// A State is the comment or string that is open at some point of a file. The zero State is none.
type State struct{ until string }

// InComment reports whether a block comment is open.
func (s State) InComment() bool { return s.until == commentEnd }

// Statements reads lines that begin in the given state, and returns the state after them.
// Comments, docstrings, layout, optional braces and needless parentheses leave no trace.
func (r Reader) Statements(lines []string, start State) ([]Statement, State) {
	tokens, until := lex(lines, r.Language, start.until)
	var statements []Statement
	if r.Language.HasBraces() {
		statements = splitBraces(tokens, r.Language)
	} else {
		statements = splitLines(tokens, lines, r.Language)
	}
	if r.Language == Python && !r.keepDocstrings {
		statements = slices.DeleteFunc(statements, func(s Statement) bool { return len(s.Tokens) == 1 && s.Tokens[0].Kind == String })
	}
	for i := range statements {
		s := &statements[i]
		if r.Language == Java && !r.KeepQualifiers {
			s.Tokens = dropQualifiers(s.Tokens, r.Class)
		}
		if r.Language != Text && r.Language != Script {
			s.Tokens = dropParentheses(s.Tokens, r.Language)
		}
		s.Kind = classify(*s, r.Language)
	}
	return statements, State{until}
}

// StartOf infers whether lines, cut from a valid file, begin inside a comment or docstring.
func (r Reader) StartOf(lines []string) State {
	switch {
	case r.Language.HasBraces() && startsInComment(lines):
		return State{commentEnd}
	case r.Language == Python:
		return State{openDocstring(lines)}
	}
	return State{}
}

func startsInComment(lines []string) bool {
	starred, others := 0, 0
	for _, line := range lines {
		line = strings.TrimSpace(line)
		before, _, closes := strings.Cut(line, commentEnd)
		switch {
		case strings.Contains(before, "/*"), closes && strings.HasSuffix(before, "/"):
			return false
		case closes && strings.Count(before, `"`)%2 == 0 && !strings.Contains(before, "//"):
			return true
		case line == "*", strings.HasPrefix(line, "* ") && !strings.HasSuffix(line, ";"):
			starred++
		case line != "":
			others++
		}
	}
	return starred > 0 && others == 0
}

// openDocstring returns the quotes of the string in which lines begin, if they do.
func openDocstring(lines []string) string {
	for i, line := range lines {
		for _, quotes := range []string{`"""`, "'''"} {
			if before, after, found := strings.Cut(line, quotes); found && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				if closesString(strings.TrimSpace(before), strings.TrimSpace(after), lines[:i], lines[i+1:]) {
					return quotes
				}
				return ""
			}
		}
	}
	if proseBalance(lines) > 0 {
		return `"""`
	}
	return ""
}

// closesString judges triple quotes by the text before and after them, and the lines above and below.
func closesString(before, after string, above, below []string) bool {
	before = strings.TrimRight(before, "rRbBfFuU")
	switch {
	case before != "" && strings.ContainsAny(before[len(before)-1:], "=(,[+"), strings.HasSuffix(before, "return"):
		return false
	case after != "" && !strings.HasPrefix(after, "# "):
		return strings.ContainsAny(after[:1], "),%") || strings.HasPrefix(after, ".format(")
	case before != "":
		return true
	}
	for i := len(above) - 1; i >= 0; i-- {
		code, _, _ := strings.Cut(above[i], "#")
		if code = strings.TrimSpace(code); code != "" {
			return !strings.HasSuffix(code, ":") && !strings.HasSuffix(code, "(")
		}
	}
	if next := slices.IndexFunc(below, func(line string) bool { return strings.Contains(line, `"""`) || strings.Contains(line, "'''") }); next >= 0 {
		below = below[:next]
	}
	return proseBalance(below) <= 0
}

// proseBalance counts the lines that cannot be Python, less those that are unlikely to be anything else.
func proseBalance(lines []string) int {
	balance := 0
	for _, line := range lines {
		line = strings.TrimSpace(line)
		tokens, _ := lex([]string{line}, Python, "")
		switch {
		case len(tokens) == 0:
		case strings.HasPrefix(line, ">>>"), strings.HasPrefix(line, "---"), strings.HasPrefix(line, "==="), strings.HasPrefix(line, ".. "), hasAdjacentNames(tokens):
			balance++
		case tokens[0].Kind == Keyword, tokens[0].Text == "self", Index(tokens, isAssignment) > 0:
			balance--
		}
	}
	return balance
}

func hasAdjacentNames(tokens []Token) bool {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Kind == Name && tokens[i-1].Kind == Name {
			return tokens[0].Text != "match" && tokens[0].Text != "case" && tokens[0].Text != "cdef" && tokens[0].Text != "print"
		}
	}
	return false
}
