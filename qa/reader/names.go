package reader

import (
	"strings"
	"unicode"
)

// names splits text into words and dotted names, and drops all other punctuation,
// which would cost a token each.
func names(text string) []string {
	fields := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_' && r != '.'
	})
	kept := fields[:0]
	for _, field := range fields {
		if name := withoutPackage(strings.Trim(field, "._")); name != "" {
			kept = append(kept, name)
		}
	}
	return kept
}

// withoutPackage turns "org.example.util.Parser.read" into "Parser.read".
func withoutPackage(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if part != "" && unicode.IsUpper(rune(part[0])) {
			if i >= 2 {
				return strings.Join(parts[i:], ".")
			}
			break
		}
	}
	return name
}

// spell writes a name as the words that BERT knows: "XMLParser.read_all" as "XML Parser read all".
func spell(name string) string {
	var words strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if r == '_' || r == '.' {
			words.WriteByte(' ')
			continue
		}
		if i > 0 && unicode.IsUpper(r) {
			afterLower := unicode.IsLower(runes[i-1]) || unicode.IsDigit(runes[i-1])
			endsAcronym := unicode.IsUpper(runes[i-1]) && i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2])
			if afterLower || endsAcronym {
				words.WriteByte(' ')
			}
		}
		words.WriteRune(r)
	}
	return words.String()
}

// isCode reports whether a name is made of several words, as identifiers are.
func isCode(name string) bool {
	return unicode.IsLetter([]rune(name)[0]) && len(name) > 3 && spell(name) != name
}

// spellAll is the text that the encoder reads for a list of names.
func spellAll(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = spell(name)
	}
	return strings.Join(words, " ")
}
