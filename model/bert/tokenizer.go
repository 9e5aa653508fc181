package bert

import (
	"fmt"
	"strings"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// A Tokenizer turns text into a BERT's word pieces. It is safe for concurrent use.
type Tokenizer struct {
	casing     Casing
	vocabulary model.Vocab
	pieces     wordpiece.WordPiece
}

// Tokens is a tokenised text.
type Tokens struct {
	// IDs begins with [CLS] and ends with [SEP].
	IDs []int64
	// Words holds the normalised words, and WordOf each token's index in it: -1 for the two markers.
	Words  []string
	WordOf []int
}

// NewTokenizer reads a vocab.txt, which has one word piece a line.
func NewTokenizer(vocabulary string, casing Casing) (*Tokenizer, error) {
	t := &Tokenizer{casing: casing, vocabulary: make(model.Vocab, strings.Count(vocabulary, "\n")+1)}
	id := 0
	for line := range strings.Lines(vocabulary) {
		t.vocabulary[strings.TrimRight(line, "\r\n")] = id
		id++
	}
	for _, marker := range []string{"[CLS]", "[SEP]", "[UNK]"} {
		if _, ok := t.vocabulary[marker]; !ok {
			return nil, fmt.Errorf("vocab.txt has no %s, so this is not a BERT's vocabulary", marker)
		}
	}
	t.pieces = wordpiece.NewWordPieceBuilder().Vocab(&t.vocabulary).Build()
	return t, nil
}

// Tokenize returns the first maxTokens tokens of text, the two markers included.
// A marker spelled out in the text is only text.
func (t *Tokenizer) Tokenize(text string, maxTokens int) Tokens {
	tokens := Tokens{IDs: []int64{int64(t.vocabulary["[CLS]"])}, WordOf: []int{-1}}
	for word := range t.casing.words(text) {
		room := maxTokens - 1 - len(tokens.IDs)
		if room <= 0 {
			break
		}
		// Its one error is a vocabulary without [UNK], which NewTokenizer refuses.
		pieces, _ := t.pieces.Tokenize(word)
		for _, piece := range pieces[:min(len(pieces), room)] {
			tokens.IDs = append(tokens.IDs, int64(piece.Id))
			tokens.WordOf = append(tokens.WordOf, len(tokens.Words))
		}
		tokens.Words = append(tokens.Words, word)
	}
	tokens.IDs = append(tokens.IDs, int64(t.vocabulary["[SEP]"]))
	tokens.WordOf = append(tokens.WordOf, -1)
	return tokens
}
