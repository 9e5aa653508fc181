package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexer turns lines into tokens. It accepts anything, since a fragment may be cut anywhere.
type lexer struct {
	language Language
	tokens   []Token
	// until is the delimiter that ends the comment or string under way, if one is.
	until string
	// literal holds the lines so far of a string that began on line literalLine.
	literal     []string
	literalLine int
	// unclosed lists the quotes for which the current line holds no partner.
	unclosed string
}

func lex(lines []string, language Language, until string) (tokens []Token, open string) {
	l := lexer{language: language, until: until, tokens: make([]Token, 0, 8*len(lines))}
	for number, line := range lines {
		l.scanLine(line, number)
	}
	if len(l.literal) > 0 {
		l.endLiteral()
	}
	return l.tokens, l.until
}

func (l *lexer) scanLine(rest string, line int) {
	l.unclosed = ""
	for whole := rest; ; {
		if l.until != "" {
			if rest = l.resume(rest); l.until != "" {
				return
			}
		}
		if rest = strings.TrimLeftFunc(rest, isSpace); rest == "" || l.startsLineComment(whole[:len(whole)-len(rest)], rest) {
			return
		}
		if l.language.HasBraces() && strings.HasPrefix(rest, "/*") {
			l.until, rest = commentEnd, rest[2:]
			continue
		}
		rest = rest[l.scanToken(rest, line):]
	}
}

const commentEnd = "*/"

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func (l *lexer) startsLineComment(before, rest string) bool {
	switch l.language {
	case Python:
		return rest[0] == '#'
	case Script:
		// Within a word, "#" is no comment: "$#", "${x#y}".
		return rest[0] == '#' && (before == "" || strings.HasSuffix(before, " ") || strings.HasSuffix(before, "\t")) && !strings.HasPrefix(rest, "#{")
	}
	return l.language.HasBraces() && strings.HasPrefix(rest, "//")
}

// resume reads on in a comment or string of several lines, and returns what follows it.
func (l *lexer) resume(rest string) string {
	if l.until == commentEnd {
		_, after, closed := strings.Cut(rest, commentEnd)
		if closed {
			l.until = ""
		}
		return after
	}
	end := stringEnd(rest, l.until)
	if end < 0 {
		l.literal = append(l.literal, rest)
		return ""
	}
	l.literal = append(l.literal, rest[:end])
	l.endLiteral()
	l.until = ""
	return rest[end:]
}

func (l *lexer) endLiteral() {
	l.add(String, `"`+strings.TrimSuffix(strings.Join(l.literal, "\n"), l.until)+`"`, l.literalLine)
	l.literal = nil
}

// stringEnd returns the position just past the closing quote, or -1.
func stringEnd(text, quote string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && quote != "`" {
			i++
		} else if text[i] == quote[0] && strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return -1
}

// scanToken reads the token that starts rest, and returns its length.
func (l *lexer) scanToken(rest string, line int) int {
	size := wordLength(rest)
	if size == 0 || l.language == Python && size <= 2 && strings.Trim(rest[:size], "rRbBfFuU") == "" {
		if length := l.scanString(rest, size, line); length > 0 {
			return length
		}
	}
	kind := Name
	switch {
	case isDigit(rest[0]), rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		kind, size = Number, numberLength(rest)
	case size == 0:
		kind, size = Operator, operatorLength(rest)
	case l.language.isKeyword(rest[:size]):
		kind = Keyword
	}
	l.add(kind, rest[:size], line)
	return size
}

// scanString reads a string whose quote follows a prefix of that length. It returns 0 if none does.
func (l *lexer) scanString(rest string, prefix, line int) int {
	body := rest[prefix:]
	if l.language == Text || body == "" {
		return 0
	}
	switch {
	case strings.HasPrefix(body, `"""`), l.language == Python && strings.HasPrefix(body, "'''"):
		l.until, l.literalLine = body[:3], line
		return prefix + 3
	case body[0] == '`' && l.language == GoLike:
		l.until, l.literalLine = "`", line
		return 1
	case body[0] != '"' && body[0] != '\'', strings.Contains(l.unclosed, body[:1]):
		return 0
	}
	end := stringEnd(body[1:], body[:1])
	if end < 0 {
		l.unclosed += body[:1]
		return 0
	}
	text := rest[:prefix+1+end]
	if content := body[1:end]; l.language == Python && body[0] == '\'' && !strings.Contains(content, `"`) {
		text = rest[:prefix] + `"` + content + `"`
	}
	l.add(String, text, line)
	return len(text)
}

func (l *lexer) add(kind TokenKind, text string, line int) {
	// "List<List<T> >" and "List<List<T>>" are the same.
	if last := len(l.tokens) - 1; text == ">" && last >= 0 && l.language.HasBraces() && (l.tokens[last].Text == ">" || l.tokens[last].Text == ">>") {
		l.tokens[last].Text += ">"
		return
	}
	l.tokens = append(l.tokens, Token{Text: text, Kind: kind, Line: int32(line)})
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func wordLength(text string) int {
	for i, r := range text {
		if r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			return i
		}
	}
	return len(text)
}

func numberLength(text string) int {
	for i := 1; i < len(text); i++ {
		c, lower := text[i], text[i]|0x20
		exponentSign := (c == '-' || c == '+') && text[i-1]|0x20 == 'e' && text[1]|0x20 != 'x'
		if !isDigit(c) && c != '.' && c != '_' && (lower < 'a' || lower > 'z') && !exponentSign {
			return i
		}
	}
	return len(text)
}

func operatorLength(text string) int {
	for size := min(4, len(text)); size > 1; size-- {
		switch text[:size] {
		case ">>>=", "<<=", ">>=", ">>>", "===", "!==", "**=", "//=", "...", "==", "!=", "<=", ">=", "&&", "||", "++", "--",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>", "->", "=>", "::", ":=", "**", "//":
			return size
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}
