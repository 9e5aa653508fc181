// Package syntax reads source code: the fragments that a diff shows, and whole files.
//
// [Reader.Statements] gives a loose reading for models, and guesses where it must.
// [Exact] and [File] give only what is certain.
package syntax

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"qtr/internal/lang"
)

// A State is the comment or string that is open at some point of a file. The zero State is none.
type State struct{ opener string }

var inComment = State{"/* "}

// InComment reports whether a block comment is open.
func (s State) InComment() bool { return s == inComment }

// A lexer turns text into tokens. It accepts anything, since a fragment may be cut anywhere.
type lexer struct {
	language lang.Language
	table    *lang.Table
	text     string
	at       int
	line     int32
	// nesting counts the strings around the text, which is then the code of a template.
	nesting int
	// effort is how many more bytes of templates may be read. It keeps the time linear when they are never closed.
	effort *int
	// spansLines lets the code in an f-string run over line ends.
	spansLines bool
	// quotesFrom and slashesFrom are past the lines on which a quote or a slash found no partner.
	quotesFrom, slashesFrom int
	// heads says of each open parenthesis whether it follows if, for or while, and closedHead of the last one closed.
	heads      []bool
	closedHead bool

	tokens, comments []Token
	pastComment      int
	// end is the state after the text, and openComments says how deeply comments nest there.
	end          State
	openComments int
	// unsure is true if only a parser could tell code from text: JSX, for one.
	unsure bool
}

func lex(lines []string, language lang.Language, start State) *lexer {
	l := &lexer{language: language, table: language.Table(), text: start.opener + strings.Join(lines, "\n")}
	if len(lines) == 0 {
		l.end = start
		return l
	}
	l.effort = new(8*len(l.text) + 10_000)
	l.tokens = make([]Token, 0, len(l.text)/6)
	for l.next() {
	}
	l.unsure = l.unsure || language == lang.Java && strings.Contains(l.text, `\u`) && escapedSign().MatchString(l.text)
	return l
}

// escapedSign finds a quote, a line end or the like in the form that Java's compiler replaces before it reads
// anything else, or a broken escape of that kind.
var escapedSign = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[^\\](\\\\)*\\u+(?i:00(0[ad]|2[27af]|5c)|[0-9a-f]{0,3}[^0-9a-fu])`)
})

// next reads one token or comment, and reports whether there was one.
func (l *lexer) next() bool {
	from := l.at
	l.skipSpace()
	if l.at == len(l.text) {
		return false
	}
	rest := l.text[l.at:]
	token := Token{Line: l.line, glued: l.at == from && l.at > l.pastComment}
	size := l.commentLength(rest, token.glued)
	if size > 0 {
		token.Text, l.pastComment = rest[:size], l.at+size
		l.comments = append(l.comments, token)
	} else {
		token.Kind, size = l.scan(rest)
		token.Text = rest[:size]
		l.tokens = append(l.tokens, token)
		if token.Kind != String {
			l.at += size
			return true
		}
	}
	l.at += size
	l.line += int32(strings.Count(token.Text, "\n"))
	return true
}

// skipSpace leaves other blanks, such as the no-break space, to become tokens: most compilers refuse them.
func (l *lexer) skipSpace() {
	for ; l.at < len(l.text); l.at++ {
		switch l.text[l.at] {
		case '\n':
			l.line++
		case ' ', '\t', '\f':
		case '\r':
			l.unsure = true
		default:
			return
		}
	}
}

func lineLength(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}

// commentLength measures the comment that starts rest, if one does.
func (l *lexer) commentLength(rest string, glued bool) int {
	switch {
	case rest[0] == '#':
		isShebang := strings.HasPrefix(rest, "#!/") && l.language != lang.Text
		// Within a word of a script, "#" is no comment: "$#", "${x#y}".
		if isShebang || l.language == lang.Python || l.language == lang.Script && !glued && !strings.HasPrefix(rest, "#{") {
			return l.lineCommentLength(rest)
		}
	case rest[0] != '/' || !l.language.HasBraces():
	case strings.HasPrefix(rest, "//"):
		return l.lineCommentLength(rest)
	case strings.HasPrefix(rest, "/*"):
		return l.blockCommentLength(rest)
	}
	return 0
}

func (l *lexer) lineCommentLength(rest string) int {
	size := lineLength(rest)
	// To some compilers these end the line too.
	l.unsure = l.unsure || strings.Contains(rest[:size], "\r") || strings.Contains(rest[:size], "\u2028") || strings.Contains(rest[:size], "\u2029")
	return size
}

func (l *lexer) blockCommentLength(rest string) int {
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		switch {
		case rest[i] == '*' && rest[i+1] == '/':
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		case rest[i] == '/' && rest[i+1] == '*' && l.table.NestedComments:
			depth, i = depth+1, i+1
		}
	}
	l.end, l.openComments = inComment, depth
	return len(rest)
}

// scan measures the token that starts rest.
func (l *lexer) scan(rest string) (TokenKind, int) {
	word := wordLength(rest)
	if size := l.stringLength(rest, word); size > 0 {
		if rest[0] == '`' && l.language == lang.Kotlin {
			return Name, size
		}
		return String, size
	}
	switch {
	case isDigit(rest[0]), rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]) && !l.last().endsOperand():
		return Number, l.numberLength(rest)
	case word > 0:
		return l.scanWord(rest, word)
	case rest[0] == '\'' && l.language == lang.Rust && wordLength(rest[1:]) > 0:
		return Name, 1 + wordLength(rest[1:]) // a lifetime
	case l.language.IsECMAScript():
		if size := l.scanECMAScript(rest); size > 0 {
			return String, size
		}
	}
	return Operator, l.operatorLength(rest)
}

// last returns the last token, or an empty one.
func (l *lexer) last() Token {
	if len(l.tokens) == 0 {
		return Token{}
	}
	return l.tokens[len(l.tokens)-1]
}

var keywords = sync.OnceValue(func() (sets [lang.Count]map[string]bool) {
	for language := range lang.Count {
		sets[language] = map[string]bool{}
		for word := range strings.FieldsSeq(string(language.Table().Keywords)) {
			sets[language][word] = true
		}
	}
	return sets
})

func (l *lexer) scanWord(rest string, size int) (TokenKind, int) {
	if keywords()[l.language][rest[:size]] {
		// Java has "A.this" and "A.class". Elsewhere a member may have any name.
		if before := l.last().Text; before != "." && before != "?." || l.table.Layout != lang.LineEnds {
			return Keyword, size
		}
	}
	if l.language == lang.Rust && size+1 < len(rest) && rest[size] == '!' && strings.IndexByte("([{", rest[size+1]) >= 0 {
		size++ // a macro
	}
	return Name, size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func wordLength(text string) int {
	for i, r := range text {
		switch {
		case r < utf8.RuneSelf:
			if c := byte(r); !isLetter(c) && !isDigit(c) && c != '_' && c != '$' {
				return i
			}
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			return i
		}
	}
	return len(text)
}

func (l *lexer) numberLength(text string) int {
	hasRanges := l.language == lang.Rust || l.language == lang.Kotlin
	for i := 1; i < len(text); i++ {
		c, exponent := text[i], byte('e')
		if text[1]|0x20 == 'x' {
			exponent = 'p'
		}
		switch {
		case c == '.' && hasRanges && i+1 < len(text) && (text[i+1] == '.' || isLetter(text[i+1])):
			return i
		case isDigit(c), isLetter(c), c == '.', c == '_', (c == '-' || c == '+') && text[i-1]|0x20 == exponent:
		default:
			return i
		}
	}
	return len(text)
}

func (l *lexer) operatorLength(text string) int {
	operators := l.table.Operators
	if l.language == lang.Text {
		operators = lang.Script.Table().Operators
	}
	signs := 0
	for signs < min(4, len(text)) && strings.IndexByte("=<>!&|+-*/%^:.?@", text[signs]) >= 0 {
		signs++
	}
	for size := signs; size > 1; size-- {
		if operators.Has(text[:size]) {
			return size
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}
