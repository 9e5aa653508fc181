package syntax

import (
	"slices"
	"strings"

	"qtr/internal/lang"
)

// A Reader splits fragments of one file into statements.
type Reader struct {
	Language lang.Language
	// Class is the name of the file's class, which need not qualify its own members.
	Class string
	// KeepQualifiers keeps Java's package names and "this".
	KeepQualifiers bool
	// WholeLines makes one string of each line, with its white space.
	WholeLines bool
}

// Statements reads lines that begin in the given state, and returns the state after them.
// Comments, docstrings, layout, optional braces and needless parentheses leave no trace.
func (r Reader) Statements(lines []string, start State) ([]Statement, State) {
	if r.WholeLines {
		return wholeLines(lines), State{}
	}
	l := lex(lines, r.Language, start)
	statements := split(simplify(l.tokens, r.Language), lines, r.Language)
	if r.Language == lang.Python {
		statements = slices.DeleteFunc(statements, func(s Statement) bool { return len(s.Tokens) == 1 && isProse(s.Tokens[0]) })
	}
	for i := range statements {
		s := &statements[i]
		for j, token := range s.Tokens {
			if token.Kind == String {
				s.Tokens[j].Text = withPlainQuotes(token.Text, r.Language)
			}
		}
		if r.Language == lang.Java && !r.KeepQualifiers {
			s.Tokens = dropQualifiers(s.Tokens, r.Class)
		}
		if r.Language.Table().Layout != lang.Lines {
			s.Tokens = dropParentheses(s.Tokens, r.Language)
		}
		s.Kind = classify(*s, r.Language)
	}
	return statements, l.end
}

func split(tokens []Token, lines []string, language lang.Language) []Statement {
	if language.HasBraces() {
		return splitBraces(tokens, language)
	}
	return splitLines(tokens, lines, language)
}

func wholeLines(lines []string) []Statement {
	statements := make([]Statement, len(lines))
	for i, line := range lines {
		statements[i].Tokens = []Token{{Text: `"` + strings.ReplaceAll(line, "\t", `\t`) + `"`, Kind: String, Line: int32(i)}}
	}
	return statements
}

// simplify drops odd blanks, and reads "List<List<T> >" as "List<List<T>>". It reuses the memory of tokens.
func simplify(tokens []Token, language lang.Language) []Token {
	kept := tokens[:0]
	for _, token := range tokens {
		switch last := len(kept) - 1; {
		case token.Kind == Operator && (token.Text == "\ufeff" || strings.TrimSpace(token.Text) == ""):
		case token.Text == ">" && last >= 0 && language.HasBraces() && (kept[last].Text == ">" || kept[last].Text == ">>"):
			kept[last].Text += ">"
		default:
			kept = append(kept, token)
		}
	}
	return kept
}

// isProse reports whether a token of Python may be a docstring.
func isProse(t Token) bool {
	if t.Kind != String {
		return false
	}
	prefix, mark, _ := splitString(t.Text)
	return len(mark) == 3 && strings.Trim(prefix, "rRuU") == ""
}

func withPlainQuotes(text string, language lang.Language) string {
	if prefix, mark, body := splitString(text); len(mark) == 3 || mark == "`" {
		return prefix + `"` + body + `"`
	}
	return withDoubleQuotes(text, language)
}

// Guess names the language of lines whose file name does not tell it.
func Guess(lines []string) lang.Language {
	java, python := 0, 0
	for _, line := range lines {
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		first, _, _ := strings.Cut(code, " ")
		switch {
		case strings.HasSuffix(code, ";"), strings.HasSuffix(code, ") {"):
			java++
		case strings.HasSuffix(code, ":") && lang.Python.Table().Keywords.Has(strings.TrimSuffix(first, ":")), strings.Contains(code, "self."):
			python++
		}
	}
	switch {
	case python > java:
		return lang.Python
	case java > 0:
		return lang.Java
	}
	return lang.Text
}
