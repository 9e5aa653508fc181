package syntax

import (
	"slices"
	"strings"

	"qtr/internal/lang"
)

// The keywords that declare types and variables, in the languages that have them.
const (
	typeKeywords     lang.Words = "class interface enum object struct trait impl mod type"
	variableKeywords lang.Words = "var val let const"
)

func isAssignment(t Token) bool {
	return t.Kind == Operator && strings.HasSuffix(t.Text, "=") && precedence(t.Text, lang.Java) == assignmentLevel
}

func isClassKeyword(t Token) bool {
	return t.Kind == Keyword && typeKeywords.Has(t.Text)
}

func classify(s Statement, language lang.Language) Kind {
	tokens := s.Tokens
	if language == lang.Text {
		return Other
	}
	if kind := kindByKeyword(s); kind != Other {
		return kind
	}
	if language != lang.Java && language != lang.Python && !language.IsFamily() {
		return kindByShape(s, language)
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

// kindByShape classifies a statement of a language whose declarations start with a keyword.
func kindByShape(s Statement, language lang.Language) Kind {
	tokens := s.Tokens
	for len(tokens) > 1 && language.Table().Modifiers.Has(tokens[0].Text) && (tokens[1].Kind == Name || tokens[1].Kind == Keyword) {
		tokens = tokens[1:]
	}
	if len(tokens) > 4 && tokens[0].Text == "pub" && tokens[1].Text == "(" {
		tokens = tokens[4:]
	}
	first, last := tokens[0], tokens[len(tokens)-1]
	assignment := Index(tokens, isAssignment)
	arrow := Index(tokens, func(t Token) bool {
		return t.Text == "->" && language == lang.Kotlin || t.Text == "=>" && language == lang.Rust
	})
	call := Index(tokens, func(t Token) bool { return t.Text == "(" || t.Text == "{" && language == lang.Kotlin })
	switch kind := kindByKeyword(Statement{Tokens: tokens, Opens: s.Opens}); {
	case kind != Other:
		return kind
	case first.Text == "#":
		return Annotation
	case isClassKeyword(first):
		return Class
	case lang.Words("panic panic! unreachable!").Has(first.Text) && call == 1:
		return Throw
	case language == lang.Rust && strings.Contains(first.Text, "assert") && strings.HasSuffix(first.Text, "!"):
		return Assert
	case s.Opens && language.IsECMAScript() && isECMAScriptFunction(tokens, assignment, call):
		return Function
	case first.Kind == Keyword && variableKeywords.Has(first.Text), assignment > 0 && tokens[assignment].Text == ":=":
		return Declare
	case arrow > 0 && (assignment < 0 || arrow < assignment):
		return Case
	case assignment > 0, last.Text == "++", last.Text == "--":
		return Assign
	case call > 0 && Index(tokens[:call], func(t Token) bool { return t.Text == ":" }) < 0, s.Opens && language == lang.Kotlin && last.Kind == Name:
		return Call
	case s.Opens:
		return Block
	}
	return Other
}

// isECMAScriptFunction recognises the headers "f(x)", "f(x): T", "get f()" and "const f = (x) =>".
func isECMAScriptFunction(tokens []Token, assignment, call int) bool {
	if assignment > 0 {
		value := tokens[assignment+1:]
		arrow := Index(value, func(t Token) bool { return t.Text == "=>" })
		return declaredName(tokens) != "" && len(value) > 0 && (arrow == len(value)-1 || value[0].Text == "function")
	}
	if call < 1 || nameBefore(tokens, call) == "" || slices.ContainsFunc(tokens[:call], func(t Token) bool { return t.Text == "." || t.Text == ":" }) {
		return false
	}
	end := Closer(tokens, call)
	return end == len(tokens)-1 || end < len(tokens) && tokens[end+1].Text == ":"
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
	case first.Text == "async" && second == "def":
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
		switch second {
		case "if":
			return ElseIf
		case "->":
			return Case
		}
		return Else
	case "for", "while", "do", "loop":
		return Loop
	case "try":
		return Try
	case "catch", "except":
		return Catch
	case "finally":
		return Finally
	case "switch", "when", "match", "select":
		return Switch
	case "with":
		return Block
	case "def", "func", "function", "fun", "fn":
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
	case "import", "from", "package", "use":
		return Import
	case "assert":
		return Assert
	case "pass":
		return Pass
	}
	return Other
}
