package syntax

import (
	"slices"
	"strings"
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
		if at := Index(tokens, func(t Token) bool { return t.Text == "[" || t.Text == ":" }); at > 0 && s.Kind == Assign {
			tokens = tokens[:at]
		}
		return nameAt(tokens, len(tokens)-1)
	case Function, Call, Throw:
		name := ""
		for i := 1; i < len(tokens) && (name == "" || s.Kind == Call); i++ {
			if tokens[i].Text == "(" {
				name, i = nameAt(tokens, i-1), Closer(tokens, i)
			}
		}
		if name == "" && s.Kind == Throw {
			return nameAt(tokens, 1)
		}
		return name
	case Catch:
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

func isAssignment(t Token) bool {
	return t.Kind == Operator && strings.HasSuffix(t.Text, "=") && precedence(t.Text, Java) == assignmentLevel
}

func isClassKeyword(t Token) bool {
	return t.Text == "class" || t.Text == "interface" || t.Text == "enum"
}

func classify(s Statement, language Language) Kind {
	tokens := s.Tokens
	if language == Text {
		return Other
	}
	if kind := kindByKeyword(s); kind != Other {
		return kind
	}
	assignment := Index(tokens, isAssignment)
	call := Index(tokens, func(t Token) bool { return t.Text == "(" })
	class := Index(tokens, isClassKeyword)
	switch {
	case assignment > 1 && endsType(tokens[assignment-2]) && tokens[assignment-1].Kind == Name:
		return Declare
	case assignment > 0:
		return Assign
	case class >= 0 && nameAt(tokens, class+1) != "":
		return Class
	case call > 1 && tokens[call-1].Kind == Name && language.HasBraces() && (endsType(tokens[call-2]) || s.Opens && tokens[call-2].Text == "::"):
		return Function
	case s.Opens && call < 0:
		return Block
	case call > 0:
		return Call
	case len(tokens) > 1 && (tokens[0].Text == "++" || tokens[0].Text == "--" || tokens[len(tokens)-1].Text == "++" || tokens[len(tokens)-1].Text == "--"):
		return Assign
	case len(tokens) > 1 && language.HasBraces() && endsType(tokens[len(tokens)-2]) && tokens[len(tokens)-1].Kind == Name:
		return Declare
	}
	return Other
}

// endsType reports whether a name that follows the token is being declared.
func endsType(t Token) bool {
	return t.Kind == Name || t.Kind == Keyword && t.Text != "new" || t.Text == "]" || t.Text == ">" || t.Text == ">>" || t.Text == "*"
}

func kindByKeyword(s Statement) Kind {
	first, second := s.Tokens[0], ""
	if len(s.Tokens) > 1 {
		second = s.Tokens[1].Text
	}
	switch {
	case first.Text == "}" && second == "":
		return End
	case first.Text == "@":
		return Annotation
	case first.Text == "async" && second == "def", s.Opens && (first.Text == "fn" || second == "fn"):
		return Function
	case first.Kind != Keyword:
		return Other
	}
	switch first.Text {
	case "if":
		return If
	case "elif":
		return ElseIf
	case "else":
		if second == "if" {
			return ElseIf
		}
		return Else
	case "for", "while", "do":
		return Loop
	case "try":
		return Try
	case "catch", "except":
		return Catch
	case "finally":
		return Finally
	case "switch":
		return Switch
	case "with":
		return Block
	case "def", "func", "function", "fun":
		return Function
	case "case", "default":
		if !s.Opens || first.Text == "case" || second == ":" {
			return Case
		}
	case "return":
		return Return
	case "throw", "raise":
		return Throw
	case "break":
		return Break
	case "continue":
		return Continue
	case "import", "from", "package":
		return Import
	case "assert":
		return Assert
	case "pass":
		return Pass
	}
	return Other
}
