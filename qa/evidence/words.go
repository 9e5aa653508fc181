package evidence

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"qtr/internal/syntax"
)

// A set holds names, words or hashes.
type set[T comparable] map[T]struct{}

func (s set[T]) add(item T) { s[item] = struct{}{} }

func (s set[T]) has(item T) bool {
	_, found := s[item]
	return found
}

// shared counts the items of s that are in any of the others.
func (s set[T]) shared(others ...set[T]) float64 {
	count := 0.0
	for item := range s {
		if slices.ContainsFunc(others, func(other set[T]) bool { return other.has(item) }) {
			count++
		}
	}
	return count
}

// share is the part of s that is in any of the others; 0 if s is empty.
func (s set[T]) share(others ...set[T]) float64 { return s.shared(others...) / float64(max(len(s), 1)) }

// symbols yields the names, numbers and signs of prose or code alike, so that the two can be
// compared. It skips quotes, dots and receivers, which people write as they please.
func symbols(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			size := strings.IndexFunc(text, func(r rune) bool {
				return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
			})
			if size < 0 {
				size = len(text)
			} else if size == 0 {
				_, size = utf8.DecodeRuneInString(text)
			}
			symbol := text[:size]
			text = text[size:]
			switch symbol {
			case " ", "\t", "\n", "\r", "\u00a0", `"`, "'", "`", ".", "self", "this":
			default:
				if !yield(symbol) {
					return
				}
			}
		}
	}
}

func isName(symbol string) bool {
	r, _ := utf8.DecodeRuneInString(symbol)
	return r == '_' || unicode.IsLetter(r)
}

// addWords adds the stems of the telling words of a name such as "maxRetryCount" or "max_retry_count".
func addWords(words set[string], name string) {
	start := 0
	for i := 1; i <= len(name); i++ {
		if i < len(name) && !startsWord(name, i) {
			continue
		}
		if word := strings.ToLower(strings.Trim(name[start:i], "_0123456789")); len(word) > 2 && !isCommon(word) {
			words.add(stem(word))
		}
		start = i
	}
}

func startsWord(name string, i int) bool {
	upper := func(i int) bool { return i < len(name) && syntax.IsCapitalised(name[i:]) }
	lower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	return name[i] == '_' || upper(i) && (!upper(i-1) || lower(i+1))
}

func stem(word string) string {
	for _, suffix := range [...]string{"ation", "ing", "ies", "ed", "es", "er", "s", "e", "y"} {
		if len(word) > len(suffix)+2 && strings.HasSuffix(word, suffix) {
			return word[:len(word)-len(suffix)]
		}
	}
	return word
}

func isCommon(word string) bool {
	switch word {
	case "the", "and", "for", "not", "with", "that", "this", "when", "from", "are", "was", "but", "has", "have", "can", "should", "does",
		"get", "set", "new", "int", "test", "self", "org", "com", "java", "return", "assert", "public", "void", "final":
		return true
	}
	return false
}

func wordsOf(names set[string]) set[string] {
	words := make(set[string], len(names))
	for name := range names {
		addWords(words, name)
	}
	return words
}

func wordsOfName(name string) set[string] {
	words := set[string]{}
	addWords(words, name)
	return words
}

// A phrase is the hash of a few symbols in a row.
type phrase uint64

func hash(seed phrase, text string) phrase {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	h := (seed + offset) * prime
	for i := range len(text) {
		h = (h ^ phrase(text[i])) * prime
	}
	return h
}

// addPhrases adds every run of three symbols that holds a name.
func addPhrases(phrases set[phrase], text string) {
	var first, second string
	for third := range symbols(text) {
		if first != "" && (isName(first) || isName(second) || isName(third)) {
			phrases.add(hash(hash(hash(0, first), second), third))
		}
		first, second = second, third
	}
}
