// Package terms turns advisories, commit messages, paths and code into comparable words.
package terms

import (
	"slices"
	"strings"
)

// A Term is the hash of a stemmed word, of a whole identifier or of a ticket id.
// Hashes spare the commit index a vocabulary.
type Term uint32

// maxWord leaves out hashes and encoded data.
const maxWord = 64

// Of returns the distinct terms of a text, sorted.
func Of(text string) []Term { return Set(Append(nil, text)) }

// Set sorts terms in place and drops repeats.
func Set(terms []Term) []Term {
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Has reports whether a sorted set holds a term.
func Has(set []Term, term Term) bool {
	_, found := slices.BinarySearch(set, term)
	return found
}

// Shared counts the members of both sorted sets.
func Shared(a, b []Term) int {
	count := 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			count, a, b = count+1, a[1:], b[1:]
		}
	}
	return count
}

// Overlap is the Jaccard similarity of two sorted sets, and 0 if both are empty.
func Overlap(a, b []Term) float32 {
	shared := Shared(a, b)
	return float32(shared) / float32(max(1, len(a)+len(b)-shared))
}

// Append adds the terms of a text in their order. An identifier such as readChunk or
// read_chunk gives each of its words and then itself.
func Append(terms []Term, text string) []Term {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if end-start > 1 && end-start <= maxWord {
			terms = appendIdentifier(terms, text[start:end])
		}
		start = end
	}
	return terms
}

// Words returns the words and identifiers of a text as they are written.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
}

// Whole returns the term that stands for all of one word or identifier, and whether it has several parts.
func Whole(word string) (term Term, compound bool) {
	parts := Append(nil, word)
	if len(parts) == 0 {
		return 0, false
	}
	return parts[len(parts)-1], len(parts) > 1
}

func appendIdentifier(terms []Term, word string) []Term {
	parts, start := 0, 0
	for i := 1; i <= len(word); i++ {
		if i < len(word) && !startsPart(word, i) {
			continue
		}
		if part := word[start:i]; part[0] != '_' {
			parts++
			if len(part) > 2 || len(part) == 2 && !isDigit(part[0]) {
				terms = append(terms, stem(part))
			}
		}
		start = i
	}
	if parts > 1 {
		terms = append(terms, Hash(word))
	}
	return terms
}

func startsPart(word string, i int) bool {
	before, at := word[i-1], word[i]
	if before == '_' || at == '_' || isDigit(before) != isDigit(at) {
		return true
	}
	return isUpper(at) && (!isUpper(before) || i+2 < len(word) && isLower(word[i+1]) && isLower(word[i+2]))
}

// endings are tried in order, under their last letter.
var endings = [256][]string{
	'n': {"ization", "isation", "ation", "ion"},
	'g': {"izing", "ising", "ating", "ing"},
	'd': {"ized", "ised", "ated", "ied", "ed"},
	's': {"izations", "ations", "izes", "ates", "ions", "ings", "ers", "ies", "es", "s"},
	'e': {"ize", "ise", "ate", "e"},
	'r': {"izer", "ator", "er"},
	'y': {"ly", "y"},
}

// stem hashes a word without its English ending, so that "validates" meets "validation".
func stem(word string) Term {
	var buffer [maxWord]byte
	lower := buffer[:len(word)]
	for i := range lower {
		lower[i] = toLower(word[i])
	}
	for _, ending := range endings[lower[len(lower)-1]] {
		if keep := len(lower) - len(ending); keep >= 3 && string(lower[keep:]) == ending {
			lower = lower[:keep]
			break
		}
	}
	if last := len(lower) - 1; last >= 3 && lower[last] == lower[last-1] && isLower(lower[last]) {
		lower = lower[:last]
	}
	return Hash(lower)
}

// Hash is FNV-1a of a text, blind to case, underscores and white space.
func Hash[Text string | []byte](text Text) Term {
	sum := uint32(2166136261)
	for i := range len(text) {
		if c := text[i]; c > ' ' && c != '_' {
			sum = (sum ^ uint32(toLower(c))) * 16777619
		}
	}
	return Term(sum)
}

func isDigit(c byte) bool    { return c-'0' < 10 }
func isUpper(c byte) bool    { return c-'A' < 26 }
func isLower(c byte) bool    { return c-'a' < 26 }
func isWordByte(c byte) bool { return isLower(c|0x20) || isDigit(c) || c == '_' || c >= 0x80 }

func toLower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}
