package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"qtr/internal/lang"
)

// A fit says how well a fragment reads as code if it begins in some state.
type fit struct {
	start State
	// odd counts the lines that valid code would hardly have, and sound those that little else would.
	odd, sound int
}

// Start infers whether lines, cut from a valid file, begin inside a comment or a string, and whether that is sure.
// Set top if they are said to begin the file.
func Start(lines []string, language lang.Language, top bool) (start State, sure bool) {
	if language.Table().Layout == lang.Lines {
		return State{}, top
	}
	code := fitOf(lines, language, State{})
	if top && code.odd == 0 {
		return State{}, true
	}
	fits := []fit{code}
	for _, state := range closedStates(lines, language) {
		fits = append(fits, fitOf(lines, language, state))
	}
	best := slices.MaxFunc(fits, func(a, b fit) int { return (a.sound - 2*a.odd) - (b.sound - 2*b.odd) })
	switch {
	case top && (best.odd > 0 || best.sound == 0):
		return State{}, false
	case len(fits) > 1:
		rivalled := slices.ContainsFunc(fits, func(f fit) bool { return f != best && f.odd == 0 && (f.sound > 0 || best.sound == 0) })
		return best.start, best.odd == 0 && !rivalled
	case language.HasBraces() && allStarred(lines):
		return inComment, code.odd > 0 || slices.ContainsFunc(lines, cannotBeFactor)
	case language == lang.Python && code.odd > code.sound:
		return State{`"""`}, false
	}
	return State{}, code.odd == 0 && code.sound > 0
}

// closedStates lists the comments and strings whose end may be among the lines.
func closedStates(lines []string, language lang.Language) []State {
	var states []State
	consider := func(closer string, state State) {
		if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, closer) }) {
			states = append(states, state)
		}
	}
	if language.HasBraces() {
		consider("*/", inComment)
	}
	if language == lang.Rust {
		consider(`"#`, State{`r#"`})
	}
	for _, quote := range language.Table().Quotes {
		if quote.Multiline {
			consider(quote.Mark, State{quote.Mark})
		}
	}
	return states
}

func allStarred(lines []string) bool {
	starred := false
	for _, line := range lines {
		if line = strings.TrimSpace(line); line == "*" || strings.HasPrefix(line, "* ") && !strings.HasSuffix(line, ";") {
			starred = true
		} else if line != "" {
			return false
		}
	}
	return starred
}

// cannotBeFactor reports whether a line that starts with a star is surely no part of a product.
func cannotBeFactor(line string) bool {
	rest := strings.Trim(line, " \t*")
	return rest == "" || rest[0] == '@' || rest[0] == '<' || strings.Contains(rest, " = ")
}

func fitOf(lines []string, language lang.Language, start State) fit {
	l, f := lex(lines, language, start), fit{start: start}
	for from, to := 0, 0; from < len(l.tokens); from = to {
		to++
		for to < len(l.tokens) && l.tokens[to].Line == l.tokens[to-1].lastLine() {
			to++
		}
		switch line := l.tokens[from:to]; {
		case isOdd(line, language), from > 0 && opensTextOutOfPlace(l.tokens[from-1], line[0]):
			f.odd++
		case isSound(line):
			f.sound++
		}
	}
	for i, comment := range l.comments {
		isCut, line := i == 0 && start.InComment(), lines[min(int(comment.Line), len(lines)-1)]
		switch {
		case isCut && strings.Contains(comment.Text[2:], "/*"), comment.glued && strings.HasSuffix(line, ":"+comment.Text): // as in a URL
			f.odd++
		case !isCut && (comment.Text[0] == '/' || len(l.tokens) == 0):
			f.sound++
		}
	}
	return f
}

// opensTextOutOfPlace recognises the end of a long string that was taken for its start.
func opensTextOutOfPlace(before, token Token) bool {
	if token.Kind != String || before.Kind == String || !before.endsOperand() && before.Text != ";" {
		return false
	}
	_, mark, _ := splitString(token.Text)
	return len(mark) == 3 || mark == "`"
}

// isOdd reports whether a line looks more like prose, markup or SQL than like code.
func isOdd(line []Token, language lang.Language) bool {
	first, last := line[0], line[len(line)-1]
	switch {
	case len(line) > 1 && !line[1].glued && line[1].Kind != Operator && lang.Words("SELECT FROM WHERE JOIN AND OR SET ON").Has(first.Text),
		len(line) > 1 && first.Text == "<" && line[1].glued && language != lang.Java,
		language == lang.Python && (lang.Words(">> : ==").Has(first.Text) || last.Text == "." || len(line) > 2 && first.Text == "-" && line[1].Text == "-"),
		longestRun(line, language) > language.Table().NamesInARow:
		return true
	}
	for i, token := range line {
		var before Token
		if i > 0 {
			before = line[i-1]
		}
		switch {
		case token.Text == `\` && i == len(line)-1 && (language == lang.Python || language.IsFamily()):
		case isStray(token, language),
			token.Text == "/" && token.glued && strings.HasSuffix(before.Text, "*"),
			token.Kind == String && (before.Text == "." || before.Kind == Operator && opensTextOutOfPlace(before, token)):
			return true
		}
	}
	return false
}

// isStray reports whether a token is a quote without a partner, or a sign that the language does not have.
func isStray(t Token, language lang.Language) bool {
	if t.Kind != Operator {
		return false
	}
	strays := "\"'`\\"
	switch language {
	case lang.Python:
		strays += "?!"
	case lang.Go:
		strays += "?#@"
	case lang.Java, lang.Kotlin:
		strays += "#"
	}
	return t.Text[0] >= utf8.RuneSelf || len(t.Text) == 1 && strings.Contains(strays, t.Text)
}

// longestRun counts the most names and literals that stand side by side.
func longestRun(line []Token, language lang.Language) int {
	table, run, longest := language.Table(), 0, 0
	for i, token := range line {
		switch {
		case token.Kind == Operator, token.Kind == Keyword,
			token.Kind == Name && (token.Text[0] == '\'' || table.SoftKeywords.Has(token.Text) || table.Modifiers.Has(token.Text)):
			run = 0
		case token.Kind == String && i > 0 && (language == lang.Python && line[i-1].Kind == String || token.Text[0] == '`' && line[i-1].Kind == Name):
			// Python joins strings; a template may have a tag, and so may a field of Go.
		case run > 0 && token.glued && (token.Kind == String || line[i-1].Kind == String):
			return len(line) + table.NamesInARow // as when quotes are paired wrongly
		default:
			run++
			longest = max(longest, run)
		}
	}
	return longest
}

// isSound reports whether a line has the shape of a statement.
func isSound(line []Token) bool {
	first, last := line[0], line[len(line)-1]
	if lang.Words("; { }").Has(last.Text) || first.Kind == Keyword && (last.Text == ":" || lang.Words("return raise import from package pass val fun").Has(first.Text)) {
		return true
	}
	for i, token := range line[1:] {
		if isAssignment(token) || token.Text == "(" && token.glued && line[i].Kind == Name {
			return true
		}
	}
	return false
}
