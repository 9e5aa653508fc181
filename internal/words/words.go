// Package words splits prose and code into names, word stems and phrases, so that the two can be compared.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Symbols yields the names, numbers and signs of prose or code alike, so that the two can be
// compared. It skips quotes, dots and receivers, which people write as they please.
func Symbols(text string) iter.Seq[string] {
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

// AddStems adds the stems of the telling words of a name such as "maxRetryCount" or "max_retry_count".
func AddStems(stems Set[string], name string) {
	start := 0
	for i := 1; i <= len(name); i++ {
		if i < len(name) && !startsWord(name, i) {
			continue
		}
		if word := strings.ToLower(strings.Trim(name[start:i], "_0123456789")); len(word) > 2 && !isCommon(word) {
			stems.Add(stem(word))
		}
		start = i
	}
}

func startsWord(name string, i int) bool {
	upper := func(i int) bool { return i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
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

// Stems returns the word stems of all the names.
func Stems(names Set[string]) Set[string] {
	stems := make(Set[string], len(names))
	for name := range names {
		AddStems(stems, name)
	}
	return stems
}

// StemsOf returns the word stems of one name.
func StemsOf(name string) Set[string] {
	stems := Set[string]{}
	AddStems(stems, name)
	return stems
}

// A Phrase is the hash of a few symbols in a row.
type Phrase uint64

// Hash extends a phrase by one symbol.
func Hash(seed Phrase, text string) Phrase {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	h := (seed + offset) * prime
	for i := range len(text) {
		h = (h ^ Phrase(text[i])) * prime
	}
	return h
}

// AddPhrases adds every run of three symbols that holds a name.
func AddPhrases(phrases Set[Phrase], text string) {
	var first, second string
	for third := range Symbols(text) {
		if first != "" && (isName(first) || isName(second) || isName(third)) {
			phrases.Add(Hash(Hash(Hash(0, first), second), third))
		}
		first, second = second, third
	}
}
