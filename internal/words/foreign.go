package words

import (
	"strings"
	"unicode"
)

// The commonest words of English, and of other languages in Latin letters. None of the latter is usual in English or in code.
const (
	english = " the is are was to of and that with when not it this should but if be for from on does have "
	other   = " der die das und nicht ist wird wenn ein eine einen mit von bei beim auf kein keine sollte soll wurde werden im" +
		" le les des une est pas dans pour que qui avec lorsque quand du il ne sur sans" +
		" el los las una con por para cuando debe pero al se sin tiene um uma quando deve sem ao" +
		" che della di gli sono viene senza het een niet van wordt bij geen nie jest gdy przy" +
		" bir ve ile yang dan tidak saat ketika dengan och inte att det "
)

// Foreign reports whether a bug report is mostly in a language other than English. Its title counts most.
func Foreign(title, body string) bool {
	const titleWeight, enough = 3, 3
	titleKnown, titleForeign := countLanguages(title)
	known, foreign := countLanguages(body[:min(len(body), 4000)])
	known, foreign = known+titleWeight*titleKnown, foreign+titleWeight*titleForeign
	return foreign > enough && foreign > 2*known
}

// countLanguages counts the common English words of a text, and the words that are plainly not English.
func countLanguages(text string) (known, foreign float64) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark) && r != '_' }) {
		unspaced, accented := 0.0, false
		for _, r := range word {
			if accented = accented || r > unicode.MaxASCII; r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				unspaced++
			}
		}
		switch spaced := " " + strings.ToLower(word) + " "; {
		case accented:
			foreign += max(1, unspaced/2)
		case strings.Contains(english, spaced):
			known++
		case strings.Contains(other, spaced):
			foreign++
		}
	}
	return known, foreign
}
