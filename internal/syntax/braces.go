package syntax

import (
	"slices"

	"qtr/internal/lang"
)

// A block is an open block of a language with braces.
type block struct {
	// implied marks the body of a header that has no braces; it ends with its one statement.
	implied bool
	header  string
	// brackets were open when the block began, as for a lambda that is an argument.
	brackets int
}

// A braceSplitter cuts tokens at semicolons and braces.
type braceSplitter struct {
	language   lang.Language
	tokens     []Token
	statements []Statement
	blocks     []block
	start      int // of the statement under way
	depth      int
	brackets   int
}

func splitBraces(tokens []Token, language lang.Language) []Statement {
	s := braceSplitter{language: language, tokens: tokens, statements: make([]Statement, 0, len(tokens)/4)}
	for i := 0; i < len(tokens); i++ {
		switch token := tokens[i]; {
		case token.Text == "{" && s.startsInitialiser(i):
			if i = min(Closer(tokens, i), len(tokens)-1); s.brackets == 0 && language.Table().Layout == lang.LineEnds {
				s.cutAfter(i)
			}
		case token.Text == "{":
			s.open(i, false)
		case token.Text == "}":
			s.close(i)
		case token.Text == ";" && !s.inLoopHeader(i):
			s.emit(i, false)
			s.start, s.brackets = i+1, 0
			s.closeImplied(i)
		case token.Opens():
			s.brackets++
		default:
			if token.Closes() {
				s.brackets = max(0, s.brackets-1)
			}
			if s.brackets == 0 {
				s.cutAfter(i)
			}
		}
	}
	s.emit(len(tokens), false)
	return s.statements
}

func (s *braceSplitter) text(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].Text
}

func (s *braceSplitter) startsInitialiser(i int) bool {
	before := s.text(i - 1)
	if s.language == lang.Java || s.language.IsFamily() {
		return i > s.start && (before == "=" || before == "," || before == "(" || before == "]" && s.language == lang.Java)
	}
	// In the other languages a literal of several lines may hold functions, so it is read as a block.
	const longest = 200
	line := s.tokens[i:min(len(s.tokens), i+longest)]
	end := Closer(line, 0)
	if end == len(line) || line[end].Line != line[0].Line {
		return false
	}
	if i == s.start || s.brackets > 0 || lang.Words("= , : return import const let var").Has(before) || s.language == lang.Go && line[0].glued && before != ")" {
		return true
	}
	kind := classify(Statement{Tokens: s.tokens[s.start:i], Opens: true}, s.language)
	return kind < If || kind > Class || kind == Block
}

func (s *braceSplitter) inLoopHeader(i int) bool {
	first := s.text(s.start)
	if s.brackets > 0 {
		return first == "for" || first == "try"
	}
	return s.language == lang.Go && (first == "for" || first == "if" || first == "else" || first == "switch") && i+1 < len(s.tokens) && s.tokens[i+1].Line == s.tokens[i].Line
}

// emit ends the statement under way before tokens[end].
func (s *braceSplitter) emit(end int, opens bool) {
	if end > s.start && !s.isLeftover(s.tokens[s.start:end]) {
		s.statements = append(s.statements, Statement{Tokens: s.tokens[s.start:end:end], Depth: s.depth, Opens: opens})
	}
	s.start = end
}

// isLeftover recognises the brackets and commas that remain of a call after the block that was its argument.
func (s *braceSplitter) isLeftover(tokens []Token) bool {
	return s.language != lang.Java && !slices.ContainsFunc(tokens, func(t Token) bool { return !t.Closes() && t.Text != "," })
}

// open starts a block at tokens[i], which is its brace unless the block is implied.
func (s *braceSplitter) open(i int, implied bool) {
	header := s.text(s.start)
	if header == "else" && s.text(s.start+1) == "if" {
		header = "if"
	}
	s.blocks = append(s.blocks, block{implied: implied, header: header, brackets: s.brackets})
	if i == s.start {
		s.emit(i+1, true) // a bare block has only its brace for a header
	} else if s.emit(i, true); !implied {
		s.start++
	}
	s.depth++
	s.brackets = 0
}

func (s *braceSplitter) close(i int) {
	if i > s.start {
		s.emit(i, false)
		s.closeImplied(i - 1)
	}
	s.start, s.brackets = i+1, 0
	closed := s.pop(i)
	s.brackets = closed.brackets
	if next := s.text(i + 1); closed.brackets == 0 && next != "catch" && next != "finally" && closed.header != "do" && (next != "else" || closed.header != "if") {
		s.closeImplied(i)
	}
}

// pop ends the innermost block on the line of tokens[i].
func (s *braceSplitter) pop(i int) (closed block) {
	if last := len(s.blocks) - 1; last >= 0 {
		closed, s.blocks = s.blocks[last], s.blocks[:last]
	}
	s.depth--
	s.statements = append(s.statements, Statement{Tokens: []Token{{Text: "}", Line: s.tokens[i].Line}}, Depth: s.depth})
	return closed
}

// closeImplied ends the braceless blocks whose statement ends with tokens[i].
func (s *braceSplitter) closeImplied(i int) {
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].implied {
		if s.pop(i).header == "if" && s.text(i+1) == "else" {
			return
		}
	}
}

// cutAfter ends a statement that has no terminator of its own, if tokens[i] is its last token.
func (s *braceSplitter) cutAfter(i int) {
	first, token, next := s.text(s.start), s.tokens[i], s.text(i+1)
	if next == "" {
		return
	}
	lineEnds, endsAtLines := s.tokens[i+1].Line > token.lastLine(), s.language.Table().Layout == lang.LineEnds
	switch {
	case token.Text == "," && lineEnds && s.language != lang.Java && !s.language.IsFamily():
		s.emit(i, false) // an entry of a literal, or an arm of a match
		s.start++
	case next == "{":
	case token.Text == "else" && next != "if" && next != "->" && (i == s.start || !endsAtLines), token.Text == ")" && s.headsBracelessBlock(i):
		s.open(i+1, true)
	case token.Text == ":" && (first == "case" || first == "default"):
		s.emit(i, false)
		s.start++
	case first == "@" && i > s.start && next != "(" && next != "." && token.Text != "." && next != ":" && token.Text != ":",
		first == "#" && (lineEnds && token.Text != `\` || s.language == lang.Rust && token.Text == "]"):
		s.emit(i+1, false)
	case endsAtLines && (lineEnds && endsLine(token, s.tokens[i+1]) || next == "else" && s.inBracelessIf()):
		s.emit(i+1, false)
		s.closeImplied(i)
	}
}

// endsLine reports whether a statement ends between the last token of a line and the first of the next.
func endsLine(last, next Token) bool {
	if lang.Words(". ?. ?: ?? ? : && ||").Has(next.Text) {
		return false
	}
	return last.endsOperand() || last.Kind == Keyword && last.Text != "else" || last.glued && (last.Text == "?" || last.Text == ">" || last.Text == ">>" || last.Text == "*")
}

func (s *braceSplitter) inBracelessIf() bool {
	return len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].implied && s.blocks[len(s.blocks)-1].header == "if"
}

// headsBracelessBlock reports whether the parenthesis at tokens[i] ends "if (...)", "for (...)" or "while (...)".
func (s *braceSplitter) headsBracelessBlock(i int) bool {
	keyword := s.start
	if s.text(keyword) == "else" {
		keyword++
	}
	if word := s.text(keyword); word != "if" && word != "for" && word != "while" || s.text(keyword+1) != "(" || s.language == lang.Go || s.language == lang.Rust {
		return false
	}
	next := s.tokens[i+1]
	return next.Kind != Operator || s.language == lang.Java && (next.Text != ";" || s.text(keyword) == "if") || next.Text == "++" || next.Text == "--"
}
