package syntax

import (
	"cmp"
	"slices"
)

// A Kind says what a statement does.
type Kind uint8

// The kinds of statements. Those from If to Class head a block.
const (
	Other Kind = iota
	If
	ElseIf
	Else
	Loop
	Try
	Catch
	Finally
	Switch
	Block
	Function
	Class
	Case
	Return
	Throw
	Break
	Continue
	Declare
	Assign
	Call
	Import
	Annotation
	Assert
	Pass
	// End is the closing brace of a block, written or implied.
	End
)

// A Statement is a simple statement, or the header or end of a block.
type Statement struct {
	Kind Kind
	// Tokens is never empty. It lacks the ";", "{" or ":" that ended the statement.
	Tokens []Token
	// Depth grows with nesting: it counts open braces since the fragment began, or columns of indentation.
	Depth int
	// Opens is true for the header of a block.
	Opens bool
}

// String renders the statement on one line.
func (s Statement) String() string { return Render(s.Tokens) }

// Jumps reports whether control never passes to the next statement.
func (s Statement) Jumps() bool { return Return <= s.Kind && s.Kind <= Continue }

// Condition returns the test of an if or while statement, or nil.
func (s Statement) Condition() []Token {
	if s.Kind != If && s.Kind != ElseIf && s.Tokens[0].Text != "while" {
		return nil
	}
	condition := s.Tokens[1:]
	if s.Tokens[0].Text == "else" {
		condition = condition[1:]
	}
	// Go may put a statement first.
	condition = condition[Index(condition, func(t Token) bool { return t.Text == ";" })+1:]
	if len(condition) > 1 && condition[0].Text == "(" && Closer(condition, 0) == len(condition)-1 {
		return condition[1 : len(condition)-1]
	}
	return condition
}

// Assignment splits an assignment or initialised declaration at its operator.
func (s Statement) Assignment() (target, value []Token) {
	if at := Index(s.Tokens, isAssignment); at > 0 && (s.Kind == Assign || s.Kind == Declare) {
		return s.Tokens[:at], s.Tokens[at+1:]
	}
	return nil, nil
}

// Name returns what the statement declares, assigns, calls, throws or catches, or "".
func (s Statement) Name() string {
	tokens := s.Tokens
	switch s.Kind {
	case Class:
		return nameAt(tokens, slices.IndexFunc(tokens, isClassKeyword)+1)
	case Assign, Declare:
		if target, _ := s.Assignment(); target != nil {
			tokens = target
		}
		if name := declaredName(s.Tokens); name != "" {
			return name
		}
		if at := Index(tokens, func(t Token) bool { return t.Text == "[" || t.Text == ":" }); at > 0 && s.Kind == Assign {
			tokens = tokens[:at]
		}
		return nameAt(tokens, len(tokens)-1)
	case Function, Call, Throw:
		name := declaredName(tokens)
		if name != "" && s.Kind == Function {
			return name
		}
		for i := 1; i < len(tokens) && (name == "" || s.Kind == Call); i++ {
			if tokens[i].Text == "(" {
				name, i = nameBefore(tokens, i), Closer(tokens, i)
			}
		}
		switch {
		case name == "" && s.Kind == Throw:
			return nameAt(tokens, 1)
		case name == "" && s.Kind == Call: // with a lambda and no parentheses
			brace := slices.IndexFunc(tokens, func(t Token) bool { return t.Text == "{" })
			return cmp.Or(nameAt(tokens, brace-1), nameAt(tokens, len(tokens)-1))
		}
		return name
	case Catch:
		if colon := slices.IndexFunc(tokens, func(t Token) bool { return t.Text == ":" }); colon > 0 {
			return nameAt(tokens, colon+1)
		}
		return nameAt(tokens, slices.IndexFunc(tokens, func(t Token) bool { return t.Kind == Name }))
	}
	return ""
}

func nameAt(tokens []Token, i int) string {
	if i < 0 || i >= len(tokens) || tokens[i].Kind != Name {
		return ""
	}
	return tokens[i].Text
}

// nameBefore returns the name before the parenthesis at open, and before any type parameters.
func nameBefore(tokens []Token, open int) string {
	at := open - 1
	if tokens[at].Text == ">" && tokens[at].glued && tokens[open].glued && tokens[0].Text != "throw" {
		at = slices.IndexFunc(tokens[:open], func(t Token) bool { return t.Text == "<" && t.glued }) - 1
	}
	return nameAt(tokens, at)
}

// declaredName returns the name of "let x: T = ..." or "x, err := ...", where it comes first, or "".
func declaredName(tokens []Token) string {
	for i, token := range tokens[:min(len(tokens), 5)] {
		switch {
		case token.Kind == Keyword && variableKeywords.Has(token.Text):
			if i+2 < len(tokens) && tokens[i+1].Text == "mut" {
				i++
			}
			return nameAt(tokens, i+1)
		case token.Text == ":=":
			return nameAt(tokens, 0)
		case token.Opens():
			return ""
		}
	}
	return ""
}
