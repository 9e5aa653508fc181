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
	plain   func() bool
	headers func() []Span
}

// A Span is a run of lines, from the index of the first to that of the last.
type Span struct{ First, Last int }

// NewFile reads nothing until it is asked something.
func NewFile(name string, lines []string) *File {
	f := &File{name: name, language: lang.Of(name), lines: lines}
	f.lexed = sync.OnceValue(func() *lexer { return lex(lines, f.language, State{}) })
	f.digest, f.headers = sync.OnceValue(f.hash), sync.OnceValue(f.findHeaders)
	f.plain = sync.OnceValue(func() bool {
		return f.language != lang.Text && f.lexed().isReliable() && !f.language.Table().Directives.HasBlock(f.lexed().text)
	})
	return f
}

// IsPlain reports whether any part of the file can be read alone, from a [File.CodeStart].
func (f *File) IsPlain() bool { return f.plain() }

// Declarations lists the functions and classes that have a body, each before those within it. It is faster and rougher than Outline.
func (f *File) Declarations() []Span { return f.headers() }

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
		if h.First <= first && last <= h.Last {
			const longest = 200
			text := strings.TrimSpace(f.lines[h.First])
			return strings.ToValidUTF8(text[:min(len(text), longest)], "")
		}
	}
	return ""
}

func (f *File) findHeaders() []Span {
	if f.language.Table().Layout == lang.Lines {
		return nil
	}
	type open struct{ header, depth int }
	var headers []Span
	var opens []open
	for _, s := range split(slices.Clone(f.lexed().tokens), f.lines, f.language) {
		line := int(s.Tokens[len(s.Tokens)-1].lastLine())
		for len(opens) > 0 && opens[len(opens)-1].depth >= s.Depth {
			if f.language.HasBraces() {
				headers[opens[len(opens)-1].header].Last = line
			}
			opens = opens[:len(opens)-1]
		}
		for _, o := range opens {
			headers[o.header].Last = line
		}
		if !s.Opens {
			continue
		}
		if kind := classify(s, f.language); kind == Function || kind == Class {
			opens, headers = append(opens, open{len(headers), s.Depth}), append(headers, Span{int(s.Tokens[0].Line), line})
		}
	}
	return headers
}

func (f *File) extension() string { return strings.ToLower(path.Ext(f.name)) }
