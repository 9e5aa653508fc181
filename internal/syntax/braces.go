package syntax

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
	language   Language
	tokens     []Token
	statements []Statement
	blocks     []block
	start      int // of the statement under way
	depth      int
	brackets   int
}

func splitBraces(tokens []Token, language Language) []Statement {
	s := braceSplitter{language: language, tokens: tokens, statements: make([]Statement, 0, len(tokens)/4)}
	for i := 0; i < len(tokens); i++ {
		switch token := tokens[i]; {
		case token.Text == "{" && s.startsInitialiser(i):
			i = min(Closer(tokens, i), len(tokens)-1)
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
	return i > s.start && (before == "=" || before == "," || before == "(" || before == "]" && s.language == Java)
}

func (s *braceSplitter) inLoopHeader(i int) bool {
	first := s.text(s.start)
	if s.brackets > 0 {
		return first == "for" || first == "try"
	}
	return s.language == GoLike && (first == "for" || first == "if") && i+1 < len(s.tokens) && s.tokens[i+1].Line == s.tokens[i].Line
}

// emit ends the statement under way before tokens[end].
func (s *braceSplitter) emit(end int, opens bool) {
	if end > s.start {
		s.statements = append(s.statements, Statement{Tokens: s.tokens[s.start:end:end], Depth: s.depth, Opens: opens})
	}
	s.start = end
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
	if next == "{" || next == "" {
		return
	}
	lineEnds := s.tokens[i+1].Line > token.lastLine()
	switch {
	case token.Text == "else" && next != "if", token.Text == ")" && s.headsBracelessBlock(i):
		s.open(i+1, true)
	case token.Text == ":" && (first == "case" || first == "default"):
		s.emit(i, false)
		s.start++
	case first == "@" && i > s.start && next != "(" && next != "." && token.Text != ".",
		first == "#" && lineEnds && token.Text != `\`:
		s.emit(i+1, false)
	case s.language == GoLike && lineEnds && next != "." && (token.endsOperand() || token.Kind == Keyword && token.Text != "else"):
		s.emit(i+1, false)
		s.closeImplied(i)
	}
}

// headsBracelessBlock reports whether the parenthesis at tokens[i] ends "if (...)", "for (...)" or "while (...)".
func (s *braceSplitter) headsBracelessBlock(i int) bool {
	keyword := s.start
	if s.text(keyword) == "else" {
		keyword++
	}
	if word := s.text(keyword); word != "if" && word != "for" && word != "while" || s.text(keyword+1) != "(" {
		return false
	}
	next := s.tokens[i+1]
	return next.Kind != Operator || s.language == Java && (next.Text != ";" || s.text(keyword) == "if") || next.Text == "++" || next.Text == "--"
}
