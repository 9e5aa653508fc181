package syntax

import (
	"strings"
	"unicode/utf8"

	"qtr/internal/lang"
)

// stringLength measures the string that starts rest, whose first word bytes may be its prefix. It returns 0 if none does.
func (l *lexer) stringLength(rest string, word int) int {
	if word == len(rest) || strings.IndexByte("\"'`#", rest[word]) < 0 {
		return 0
	}
	quote, body := l.quoteAt(rest, word)
	if body == 0 || !quote.Multiline && l.at < l.quotesFrom {
		return 0
	}
	size := l.bodyLength(rest[body:], quote)
	if size < 0 && quote.Templates && l.language == lang.Python {
		// A format such as {x:#x} or {x:'^9} is no code. Failing that, the code may span lines.
		size = l.bodyLength(rest[body:], lang.Quote{Mark: quote.Mark})
		if text := rest[:body+max(0, size)]; size < 0 || strings.LastIndex(text, "{") > strings.LastIndex(text, "}") && !strings.Contains(text, "{{") {
			l.spansLines = true
			size = max(size, l.bodyLength(rest[body:], quote))
			l.spansLines = false
		}
	}
	switch {
	case size >= 0:
		return body + size
	case quote.Multiline:
		l.end = State{rest[:body]}
		return len(rest)
	}
	l.quotesFrom = l.at + lineLength(rest)
	return 0
}

// quoteAt returns the kind of string that starts rest and where its body begins, which is 0 if there is none.
func (l *lexer) quoteAt(rest string, word int) (quote lang.Quote, body int) {
	prefix, after := rest[:word], rest[word:]
	switch {
	case l.language == lang.Rust && lang.Words("r br cr").Has(prefix):
		hashes := len(after) - len(strings.TrimLeft(after, "#"))
		if !strings.HasPrefix(after[hashes:], `"`) {
			return quote, 0
		}
		return lang.Quote{Mark: `"` + after[:hashes], Multiline: true, Raw: true}, word + hashes + 1
	case l.language == lang.Rust && after[0] == '\'' && !startsCharacter(after):
		return quote, 0
	case word == 0,
		l.language == lang.Rust && (prefix == "b" || prefix == "c"),
		l.language == lang.Python && word <= 2 && strings.Trim(prefix, pythonPrefixes) == "",
		l.language == lang.Kotlin && strings.Trim(prefix, "$") == "":
		for _, quote := range l.table.Quotes {
			if strings.HasPrefix(after, quote.Mark) {
				// In Kotlin's $$"...", one dollar opens nothing.
				quote.Templates = quote.Templates && word < 2 || l.language == lang.Python && !quote.Multiline && strings.ContainsAny(prefix, "fFtT")
				return quote, word + len(quote.Mark)
			}
		}
	}
	return quote, 0
}

const pythonPrefixes = "rRbBfFuUtT"

// startsCharacter tells Rust's 'a' from the lifetime 'a.
func startsCharacter(text string) bool {
	r, size := utf8.DecodeRuneInString(text[1:])
	return r == '\\' || strings.HasPrefix(text[1+size:], "'")
}

// bodyLength returns the position just past the closing mark, or -1.
func (l *lexer) bodyLength(text string, quote lang.Quote) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !quote.Raw:
			i++
		case c == '\n' && !quote.Multiline:
			return -1
		case c == quote.Mark[0] && strings.HasPrefix(text[i:], quote.Mark):
			end := i + len(quote.Mark)
			for quote.Raw && quote.Mark == `"""` && end < len(text) && text[end] == '"' {
				end++
			}
			return end
		case !quote.Templates:
		case l.language == lang.Python && strings.HasPrefix(text[i:], "{{"):
			i++
		case c == '{' && (l.language == lang.Python || i > 0 && text[i-1] == '$' && !isEscaped(text, i-1, quote)):
			size := l.templateLength(text[i+1:], quote)
			if size < 0 {
				return -1
			}
			i += size
		}
	}
	return -1
}

func isEscaped(text string, at int, quote lang.Quote) bool {
	return !quote.Raw && (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1
}

// templateLength measures the code within a string, up to its closing brace, or returns -1.
func (l *lexer) templateLength(text string, quote lang.Quote) int {
	const deepest, longest = 8, 1000
	if l.nesting == deepest || *l.effort < 0 {
		l.unsure = true
		return 0
	}
	if !quote.Multiline {
		text = text[:min(len(text), longest)]
	}
	if l.language == lang.Python && !l.spansLines {
		text = text[:lineLength(text)]
	}
	inner := lexer{language: l.language, table: l.table, text: text, nesting: l.nesting + 1, effort: l.effort}
	defer func() {
		*l.effort -= max(inner.at, min(len(text), 50))
		l.unsure = l.unsure || *l.effort < 0
	}()
	for depth, seen := 0, 0; inner.next(); seen = len(inner.tokens) {
		switch last := inner.last().Text; {
		case len(inner.tokens) == seen:
		case last == "{":
			depth++
		case last == "}" && depth > 0:
			depth--
		case last == "}":
			l.unsure = l.unsure || inner.unsure
			return inner.at
		}
	}
	return -1
}

// scanECMAScript notes what the sign that starts rest says about later slashes, and measures it if it opens a regular expression.
func (l *lexer) scanECMAScript(rest string) int {
	last := l.last()
	switch rest[0] {
	case '(':
		l.heads = append(l.heads, last.Kind == Keyword && lang.Words("if for while").Has(last.Text) || last.Text == "with")
	case ')':
		if n := len(l.heads); n > 0 {
			l.closedHead, l.heads = l.heads[n-1], l.heads[:n-1]
		} else {
			l.closedHead = false
			after := strings.TrimLeft(rest[1:], " ")
			l.unsure = l.unsure || len(after) > 1 && after[0] == '/' && after[1] != '/' && after[1] != '*'
		}
	case '<':
		startsTag := len(rest) > 1 && (isLetter(rest[1]) || rest[1] == '>' || rest[1] == '!')
		l.unsure = l.unsure || strings.HasPrefix(rest, "</") || startsTag && !last.endsOperand()
	case '/':
		if last.Text == "<" || strings.HasPrefix(rest, "/>") && (last.endsOperand() || last.Text == "") {
			l.unsure = true
			return 0
		}
		l.unsure = l.unsure || last.Text == "}"
		if l.at >= l.slashesFrom && (!last.endsOperand() || last.Text == ")" && l.closedHead) {
			return l.regexpLength(rest)
		}
	}
	return 0
}

func (l *lexer) regexpLength(rest string) int {
	inClass, i := false, 1
	for ; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				return i + 1 + wordLength(rest[i+1:])
			}
		}
	}
	l.slashesFrom = l.at + i
	return 0
}

// splitString parts a string into its prefix, its opening mark and its body. A regular expression has no mark.
func splitString(text string) (prefix, mark, body string) {
	start := strings.IndexAny(text, "\"'`")
	if start < 0 || text[0] == '/' {
		return "", "", text
	}
	prefix, mark = text[:start], text[start:start+1]
	if triple := strings.Repeat(mark, 3); mark != "`" && !strings.Contains(prefix, "#") && strings.HasPrefix(text[start:], triple) {
		mark = triple
	}
	return prefix, mark, strings.TrimSuffix(text[start+len(mark):], mark+strings.TrimLeft(prefix, pythonPrefixes+"c$"))
}

// withDoubleQuotes rewrites 'a' as "a" where the language reads them alike.
func withDoubleQuotes(text string, language lang.Language) string {
	if language != lang.Python && !language.IsECMAScript() || !strings.HasSuffix(text, "'") {
		return text
	}
	if prefix, mark, body := splitString(text); mark == "'" && !strings.Contains(body, `"`) {
		return prefix + `"` + body + `"`
	}
	return text
}
