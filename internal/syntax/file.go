package syntax

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"qtr/internal/lang"
)

// A File is the whole text of a file, so nothing about it needs a guess. It is safe for concurrent use.
type File struct {
	name     string
	language lang.Language
	lines    []string

	lexed   func() *lexer
	digest  func() string
	headers func() []header
}

// A header is a function or class, from the index of its first line to that of its last.
type header struct{ first, last int32 }

// NewFile reads nothing until it is asked something.
func NewFile(name string, lines []string) *File {
	f := &File{name: name, language: lang.Of(name), lines: lines}
	f.lexed = sync.OnceValue(func() *lexer { return lex(lines, f.language, State{}) })
	f.digest, f.headers = sync.OnceValue(f.hash), sync.OnceValue(f.findHeaders)
	return f
}

// Lines returns the file's lines, which must not be modified.
func (f *File) Lines() []string { return f.lines }

// Digest is equal for two versions of a file only if they certainly do the same.
func (f *File) Digest() string { return f.digest() }

func (f *File) hash() string {
	var text []byte
	if tokens, ok := f.exact(); ok {
		for _, token := range tokens {
			text = append(append(text, token.Text...), 0)
		}
	} else {
		text = []byte("lines:" + strings.Join(f.lines, "\n"))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

func (f *File) exact() ([]Token, bool) {
	if f.language == lang.Text {
		return nil, false
	}
	return f.lexed().exact(f.lines, true)
}

// SameCode reports whether two versions of a file differ only in comments and layout.
// It parses them if it must, and so knows more than Digest.
func (f *File) SameCode(other *File) bool {
	if f.Digest() == other.Digest() {
		return true
	}
	if !f.language.IsECMAScript() || f.lexed().isReliable() && other.lexed().isReliable() {
		return false
	}
	own := f.leaves()
	return own != nil && slices.Equal(own, other.leaves())
}

// CodeStart returns the index of the last line, up to the given one, that begins outside any comment or string.
func (f *File) CodeStart(line int) int {
	if f.language == lang.Text {
		return line
	}
	for moved := true; moved; {
		moved = false
		for _, tokens := range [][]Token{f.lexed().tokens, f.lexed().comments} {
			at := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Line) >= line }) - 1
			if at >= 0 && int(tokens[at].Line)+strings.Count(tokens[at].Text, "\n") >= line {
				line, moved = int(tokens[at].Line), true
			}
		}
	}
	return line
}

// Heading returns the first line of the innermost function or class that spans the lines of these two indexes, or "".
func (f *File) Heading(first, last int) string {
	for _, h := range slices.Backward(f.headers()) {
		if int(h.first) <= first && last <= int(h.last) {
			const longest = 200
			text := strings.TrimSpace(f.lines[h.first])
			return strings.ToValidUTF8(text[:min(len(text), longest)], "")
		}
	}
	return ""
}

func (f *File) findHeaders() []header {
	if f.language.Table().Layout == lang.Lines {
		return nil
	}
	type open struct{ header, depth int }
	var headers []header
	var opens []open
	for _, s := range split(slices.Clone(f.lexed().tokens), f.lines, f.language) {
		line := s.Tokens[len(s.Tokens)-1].lastLine()
		for len(opens) > 0 && opens[len(opens)-1].depth >= s.Depth {
			if f.language.HasBraces() {
				headers[opens[len(opens)-1].header].last = line
			}
			opens = opens[:len(opens)-1]
		}
		for _, o := range opens {
			headers[o.header].last = line
		}
		if !s.Opens {
			continue
		}
		if kind := classify(s, f.language); kind == Function || kind == Class {
			opens, headers = append(opens, open{len(headers), s.Depth}), append(headers, header{s.Tokens[0].Line, line})
		}
	}
	return headers
}

func (f *File) extension() string { return strings.ToLower(path.Ext(f.name)) }
