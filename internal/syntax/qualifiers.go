package syntax

import (
	"strings"
	"unicode"
)

// dropQualifiers shortens Java names as a person writes them, where a printer such as Spoon's
// spells out the package, the class and "this". It reuses the memory of tokens.
func dropQualifiers(tokens []Token, class string) []Token {
	if tokens[0].Text == "import" || tokens[0].Text == "package" {
		return tokens
	}
	kept := tokens[:0]
	for i := 0; i < len(tokens); i++ {
		if len(kept) == 0 || kept[len(kept)-1].Text != "." {
			i += packageLength(tokens[i:])
			i += ownerLength(tokens[i:], class)
		}
		kept = append(kept, tokens[i])
	}
	return kept
}

// packageLength counts the tokens of the package name, with its last dot, that starts tokens.
func packageLength(tokens []Token) int {
	n := 0
	for n+2 < len(tokens) && tokens[n].Kind == Name && tokens[n+1].Text == "." && !IsCapitalised(tokens[n].Text) {
		n += 2
	}
	if n == 0 || !IsCapitalised(tokens[n].Text) {
		return 0
	}
	switch tokens[0].Text {
	case "java", "javax", "org", "com", "net":
		return n
	}
	// "a.b.MAX" may as well be a field of a field.
	if name := tokens[n].Text; n >= 4 && name != strings.ToUpper(name) {
		return n
	}
	return 0
}

// ownerLength counts the tokens of "this.", "Class.this." or "Class." before a member.
// Of a bare "Class.this", it counts "Class.".
func ownerLength(tokens []Token, class string) int {
	qualifies := func(i int) bool { return i+2 < len(tokens) && tokens[i+1].Text == "." }
	n := 0
	if qualifies(0) && (tokens[2].Text == "this" && (qualifies(2) || tokens[0].Text == class) || tokens[0].Text == class && tokens[2].Kind == Name) {
		n = 2
	}
	if qualifies(n) && tokens[n].Text == "this" && !assignsNamesake(tokens[n+2:]) {
		n += 2
	}
	return n
}

// assignsNamesake recognises "x = x", which means something only after "this.".
func assignsNamesake(tokens []Token) bool {
	return len(tokens) == 3 && tokens[1].Text == "=" && tokens[0].Text == tokens[2].Text
}

// IsCapitalised reports whether a name starts as those of types and constants do.
func IsCapitalised(name string) bool {
	return name != "" && name[0] < unicode.MaxASCII && unicode.IsUpper(rune(name[0]))
}
