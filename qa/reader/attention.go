package reader

import (
	"cmp"
	"slices"
	"strings"

	"qtr/internal/stats"
	"qtr/model/bert"
)

const (
	shownWords = 10
	// fillers would tell a reader nothing, however much attention they get.
	fillers = " a an and are as at be but by for from has have i if in is it its not of on or so that the this to was we when with "
)

// Attention lists the weightiest words of each text, heaviest first, in lower case.
// Identifiers are split, so "createNumber" appears as "create" and "number".
type Attention struct {
	Report      []Word `json:"report"`
	Description []Word `json:"description"`
}

// A Word is a word with its share, from 0 to 1, of the attention on its text.
type Word struct {
	Text   string  `json:"text"`
	Weight float64 `json:"weight"`
}

// heaviestWords adds up the tokens' shares of the attention by word.
func heaviestWords(tokens bert.Tokens, shares []float32) []Word {
	words := []Word{}
	for i, index := range tokens.WordOf {
		if index < 0 || strings.Contains(fillers, " "+tokens.Words[index]+" ") {
			continue
		}
		text := tokens.Words[index]
		at := slices.IndexFunc(words, func(word Word) bool { return word.Text == text })
		if at < 0 {
			at, words = len(words), append(words, Word{Text: text})
		}
		words[at].Weight += float64(shares[i])
	}
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(b.Weight, a.Weight) })
	words = slices.Clone(words[:min(len(words), shownWords)])
	for i := range words {
		words[i].Weight = stats.Rounded(words[i].Weight)
	}
	return words
}
