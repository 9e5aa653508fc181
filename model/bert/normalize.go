package bert

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Casing says how a BERT's text was prepared in its training.
type Casing struct {
	Lowercase    bool `json:"lowercase"`
	StripAccents bool `json:"strip_accents"`
}

// words yields the words of text as Hugging Face's BertNormalizer and BertPreTokenizer
// make them: split at white space, with each punctuation mark and ideograph alone.
func (c Casing) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []byte
		flush := func() bool {
			more := len(word) == 0 || yield(string(word))
			word = word[:0]
			return more
		}
		for r := range c.runes(text) {
			space, alone := unicode.IsSpace(r), isPunctuation(r) || isIdeograph(r)
			if (space || alone) && !flush() {
				return
			}
			if !space {
				word = utf8.AppendRune(word, r)
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

func (c Casing) runes(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		if c.StripAccents {
			text = norm.NFD.String(text)
		}
		for _, r := range text {
			if isIgnored(r) || c.StripAccents && r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
				continue
			}
			// Of all capitals only İ becomes two characters: an i and a dot above.
			if c.Lowercase && r == 'İ' {
				if !yield('i') {
					return
				}
				r = '\u0307'
			}
			if c.Lowercase {
				r = unicode.ToLower(r)
			}
			if !yield(r) {
				return
			}
		}
	}
}

func isIgnored(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are the blocks that BERT splits character by character; kana and Hangul are not among them.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1}, {Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1}, {Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

func isIdeograph(r rune) bool { return r >= 0x3400 && unicode.Is(ideographs, r) }
