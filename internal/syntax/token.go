package syntax

import "strings"

// A TokenKind is a class of tokens.
type TokenKind uint8

// The classes of tokens. Brackets and punctuation are operators.
const (
	Operator TokenKind = iota
	Name
	Keyword
	Number
	String
)

// A Token is a word of a program. Comments and layout leave none.
type Token struct {
	Text string
	// Line is the index, in the fragment, of the line on which the token starts.
	Line int32
	Kind TokenKind
	// glued is true if no space precedes it, and leads if it starts a logical line of Python.
	glued, leads bool
}

// Opens reports whether the token is an opening bracket.
func (t Token) Opens() bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }

// Closes reports whether the token is a closing bracket.
func (t Token) Closes() bool { return t.Text == ")" || t.Text == "]" || t.Text == "}" }

// IsConstant reports whether the token is a truth value or the null value.
func (t Token) IsConstant() bool { return t.IsNull() || t.IsBoolean() }

// IsNull reports whether the token is the null value.
func (t Token) IsNull() bool {
	return t.Text == "null" || t.Text == "None" || t.Text == "nil" || t.Text == "undefined" && t.Kind == Keyword
}

// IsBoolean reports whether the token is a truth value.
func (t Token) IsBoolean() bool {
	return t.Text == "true" || t.Text == "false" || t.Text == "True" || t.Text == "False"
}

// Unquoted returns what stands between the quotes of a string.
func (t Token) Unquoted() string {
	_, _, body := splitString(t.Text)
	return body
}

func (t Token) lastLine() int32 {
	if t.Kind != String {
		return t.Line
	}
	return t.Line + int32(strings.Count(t.Text, "\n"))
}

// endsOperand reports whether an operator that follows the token is binary.
func (t Token) endsOperand() bool {
	switch t.Kind {
	case Operator:
		return t.Closes() || t.Text == "++" || t.Text == "--" || t.Text == "!!"
	case Keyword:
		return t.IsConstant() || t.Text == "this" || t.Text == "super" || t.Text == "class"
	}
	return true
}

// Closer returns the index of the bracket that closes tokens[open], or len(tokens) if none does.
func Closer(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		if tokens[i].Opens() {
			depth++
		} else if tokens[i].Closes() {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

// Index returns the position of the first token outside brackets that matches, or -1.
func Index(tokens []Token, match func(Token) bool) int {
	for i := 0; i < len(tokens); i++ {
		if match(tokens[i]) {
			return i
		}
		if tokens[i].Opens() {
			i = Closer(tokens, i)
		}
	}
	return -1
}

// Texts returns the text of each token.
func Texts(tokens []Token) []string {
	texts := make([]string, len(tokens))
	for i, token := range tokens {
		texts[i] = token.Text
	}
	return texts
}

// Render writes tokens on one line, spaced as people space code.
func Render(tokens []Token) string {
	var text strings.Builder
	for i, token := range tokens {
		if i > 0 && spaced(tokens, i) {
			text.WriteByte(' ')
		}
		text.WriteString(strings.ReplaceAll(token.Text, "\n", `\n`))
	}
	return text.String()
}

// spaced reports whether a space goes before tokens[i].
func spaced(tokens []Token, i int) bool {
	previous, token := tokens[i-1], tokens[i]
	switch previous.Text {
	case "(", "[", "{", ".", "?.", "!", "~", "@", "::":
		return false
	case "-", "+", "*", "&", "**", "++", "--":
		if token.Kind != Operator && (i < 2 || !tokens[i-2].endsOperand()) {
			return false
		}
	}
	switch token.Text {
	case ")", "]", "}", ".", "?.", "!!", ",", ";", ":", "::":
		return false
	case "(", "[", "++", "--":
		return !previous.endsOperand() && (previous.Kind != Keyword || token.Text != "[" || i+1 == len(tokens) || tokens[i+1].Text != "]")
	}
	return true
}
