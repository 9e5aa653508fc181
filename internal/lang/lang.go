// Package lang holds what is known of each programming language, in one table for each.
package lang

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unsafe"
)

// A Language is a programming language, or a family that is read alike.
type Language uint8

// The languages that are told apart.
const (
	// Text is prose or an unknown format: every line counts, and nothing is a comment.
	Text Language = iota
	Java
	Python
	Go
	JavaScript
	TypeScript
	Rust
	Kotlin
	// CLike has braces and semicolons: C, C++, C#, PHP and others.
	CLike
	// ScalaLike has braces, and a line end may close a statement: Scala, Swift and Groovy.
	ScalaLike
	// Script has a statement a line and "#" comments: Ruby, shell, YAML and others.
	Script
	// Count is the number of languages.
	Count
)

var tables = [Count]*Table{
	Text: {Name: "text"}, Java: &java, Python: &python, Go: &golang, JavaScript: &javaScript, TypeScript: &typeScript,
	Rust: &rust, Kotlin: &kotlin, CLike: &cLike, ScalaLike: &scalaLike, Script: &script,
}

// A Table describes one language.
type Table struct {
	Name       string
	Extensions Words
	// Grammar returns the tree-sitter grammar for an extension. It is nil for a family.
	Grammar func(extension string) unsafe.Pointer
	// Functions, Types and Imports are kinds of node in that grammar.
	Functions, Types, Imports Words

	Layout Layout
	// Keywords are read as such wherever they stand, except after a dot.
	Keywords Words
	// Modifiers may precede the keyword of a declaration. Not all of them are reserved.
	Modifiers Words
	// SoftKeywords are the other names that may stand beside a name.
	SoftKeywords Words
	// NamesInARow is the most names that ordinary code has with nothing between them.
	NamesInARow int
	// Operators lists those of several characters.
	Operators Words
	// Quotes are tried in order.
	Quotes         []Quote
	NestedComments bool
	Directives     Directives

	// TestFiles are patterns for path.Match of a file's name without its extension.
	TestFiles Words
	Tests     *Tests
	Traces    []*Trace
}

// A Layout says what ends a statement and a block.
type Layout uint8

// The layouts.
const (
	// Lines has one statement a line.
	Lines Layout = iota
	// Indented joins lines within brackets, and nests by indentation.
	Indented
	// Semicolons has braces, and line ends mean nothing.
	Semicolons
	// LineEnds has braces, and a line end may close a statement.
	LineEnds
)

// A Quote is one way of writing a string or a character.
type Quote struct {
	// Mark opens and closes it.
	Mark string
	// Multiline is true if it may hold a line end, and Raw if a backslash escapes nothing.
	Multiline, Raw bool
	// Templates is true if "${" opens code in it.
	Templates bool
}

// Tests holds patterns for single statements. They see code spaced as people space it, with every string emptied.
type Tests struct {
	// Declaration begins a test, or marks the next function as one.
	Declaration *Pattern
	Assertion   *Pattern
	// Skip stops a test from running or from failing.
	Skip *Pattern
	// Detection finds out whether the program runs under a test. It sees strings too.
	Detection *Pattern
}

// Of names the language of a file from its extension.
func Of(name string) Language {
	extension := strings.ToLower(path.Ext(name))
	for language, table := range tables {
		if table.Extensions.Has(extension) {
			return Language(language)
		}
	}
	return Text
}

// Table returns the language's table, which must not be modified.
func (l Language) Table() *Table { return tables[l] }

func (l Language) String() string { return tables[l].Name }

// HasBraces reports whether braces delimit blocks, so that indentation means nothing.
func (l Language) HasBraces() bool { return tables[l].Layout >= Semicolons }

// IsFamily reports whether only the outline of the language is known.
func (l Language) IsFamily() bool { return tables[l].Grammar == nil }

// IsECMAScript reports whether the language is JavaScript or TypeScript.
func (l Language) IsECMAScript() bool { return l == JavaScript || l == TypeScript }

// Words is a list of words with a space between each two.
type Words string

// Has reports whether word is in the list.
func (w Words) Has(word string) bool {
	for from := 0; word != ""; {
		at := strings.Index(string(w[from:]), word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || w[start-1] == ' ') && (end == len(w) || w[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
	return false
}

// A Pattern is a regular expression that is compiled on first use.
type Pattern struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *Pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled
}

// Match reports whether text holds a match. A nil Pattern matches nothing.
func (p *Pattern) Match(text string) bool { return p != nil && p.regexp().MatchString(text) }

// Find returns the first match in text, or "".
func (p *Pattern) Find(text string) string { return p.regexp().FindString(text) }

// The operators that most languages share.
const (
	arithmetic = "== != <= >= += -= *= /= %= &= |= ^= << >> <<= >>="
	cOperators = arithmetic + " && || ++ --"
)

// Directives tells the comments that a compiler or a common tool obeys. Its lists have "|" between their texts.
type Directives struct {
	// Starts matches the start of such a comment, and Holds lists texts that may stand anywhere in one.
	Starts *Pattern
	Holds  string
	// Blocks lists texts that make code of all the comments near them.
	Blocks string
}

// Match reports whether a comment, or a line of one, is obeyed.
func (d Directives) Match(comment string) bool {
	const everywhere = "NOSONAR|nosemgrep|noinspection|@formatter:|@generated|codeql[|lgtm["
	return d.Starts.Match(comment) || holdsAny(comment, d.Holds) || holdsAny(comment, everywhere)
}

// HasBlock reports whether any comment in the text may be obeyed.
func (d Directives) HasBlock(text string) bool { return holdsAny(text, d.Blocks) }

func holdsAny(text, list string) bool {
	for part := range strings.SplitSeq(list, "|") {
		if part != "" && strings.Contains(text, part) {
			return true
		}
	}
	return false
}
