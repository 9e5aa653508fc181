package describe

import (
	"slices"
	"strings"

	"qtr/internal/syntax"
)

// briefTokens is how many tokens of code a clause quotes in one place.
const briefTokens = 10

// maxRunes is how much of one token a clause quotes.
const maxRunes = 40

// brief quotes code, cut short if it is long.
func brief(tokens []syntax.Token) string {
	var kept []syntax.Token
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		switch {
		case len(kept) == briefTokens:
			return strings.TrimRight(syntax.Render(kept), " ,.([=") + "…"
		case token.Text == "self" && i+2 < len(tokens) && tokens[i+1].Text == ".", token.Text == "(" && i+1 < len(tokens) && tokens[i+1].Text == ")" && i > 0 && tokens[i-1].Kind != syntax.Operator:
			i++ // these say nothing, and each sign costs as much as a word
			continue
		case len(token.Text) > maxRunes:
			if runes := []rune(token.Text); len(runes) > maxRunes {
				token.Text = string(runes[:maxRunes]) + "…"
				if token.Kind == syntax.String {
					token.Text += `"`
				}
			}
		}
		kept = append(kept, token)
	}
	return syntax.Render(kept)
}

// contrast quotes two pieces of code so that they read differently, even if they differ only in what brief leaves out.
func contrast(a, b []syntax.Token) (string, string) {
	if was, is := brief(a), brief(b); was != is {
		return was, is
	}
	const lead = maxRunes / 3
	was, is := []rune(syntax.Render(a)), []rune(syntax.Render(b))
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	around := func(text []rune) string {
		from := max(0, same-lead)
		part := string(text[from:min(len(text), from+maxRunes)])
		if from > 0 {
			part = "…" + part
		}
		if from+maxRunes < len(text) {
			part += "…"
		}
		return part
	}
	return around(was), around(is)
}

// condition puts the first two terms of a test into words.
func condition(tokens []syntax.Token) string {
	text := ""
	for terms := 1; ; terms++ {
		at := syntax.Index(tokens, func(t syntax.Token) bool { return jointWord(t) != "" })
		switch {
		case at < 0:
			return text + term(tokens)
		case terms == 2:
			return text + term(tokens[:at]) + "…"
		}
		text += term(tokens[:at]) + " " + jointWord(tokens[at]) + " "
		tokens = tokens[at+1:]
	}
}

func jointWord(t syntax.Token) string {
	switch t.Text {
	case "&&", "and":
		return "and"
	case "||", "or":
		return "or"
	}
	return ""
}

func term(tokens []syntax.Token) string {
	if at := syntax.Index(tokens, func(t syntax.Token) bool { return relationWords(t.Text) != "" }); at > 0 {
		if at == len(tokens)-1 || tokens[at-1].Text == "!" || tokens[0].Text == "!" && tokens[at].Text == "instanceof" {
			return brief(tokens)
		}
		return brief(tokens[:at]) + " " + relationWords(tokens[at].Text) + " " + brief(tokens[at+1:])
	}
	if len(tokens) > 1 && (tokens[0].Text == "!" || tokens[0].Text == "not") {
		return "not " + predicate(tokens[1:])
	}
	return predicate(tokens)
}

func relationWords(operator string) string {
	switch operator {
	case "==", "===", "is":
		return "is"
	case "!=", "!==":
		return "is not"
	case "instanceof":
		return "is a"
	}
	return ""
}

// predicate reads the well-known tests of strings, collections and types as English.
func predicate(tokens []syntax.Token) string {
	open := syntax.Index(tokens, func(t syntax.Token) bool { return t.Text == "(" })
	for open >= 0 && syntax.Closer(tokens, open) < len(tokens)-1 {
		from := syntax.Closer(tokens, open) + 1
		if open = syntax.Index(tokens[from:], func(t syntax.Token) bool { return t.Text == "(" }); open >= 0 {
			open += from
		}
	}
	if open < 1 || tokens[len(tokens)-1].Text != ")" {
		return brief(tokens)
	}
	name, arguments := tokens[open-1].Text, tokens[open+1:len(tokens)-1]
	if comma := syntax.Index(arguments, func(t syntax.Token) bool { return t.Text == "," }); comma > 0 && name == "isinstance" {
		return brief(arguments[:comma]) + " is a " + brief(arguments[comma+1:])
	}
	verb := ""
	switch strings.ToLower(name) {
	case "startswith", "endswith":
		verb = strings.TrimSuffix(strings.ToLower(name), "with") + " with"
	case "equals", "contains", "matches":
		verb = name
	case "isempty":
		verb = "is empty"
	}
	if verb == "" || open < 3 || name == "isEmpty" && len(arguments) > 0 {
		return brief(tokens)
	}
	return strings.TrimSpace(brief(tokens[:open-2]) + " " + verb + " " + brief(arguments))
}

// subject returns the first name in a test.
func subject(tokens []syntax.Token) string {
	at := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.Name && t.Text != "self" && t.Text != "isinstance" })
	if at < 0 {
		return brief(tokens)
	}
	for at+2 < len(tokens) && tokens[at+1].Text == "." {
		at += 2
	}
	return brief(tokens[at : at+1])
}

// nesting returns how many brackets tokens close without opening, and how many they leave open.
func nesting(tokens []syntax.Token) (unopened, unclosed int) {
	for _, token := range tokens {
		switch {
		case token.Opens():
			unclosed++
		case token.Closes() && unclosed > 0:
			unclosed--
		case token.Closes():
			unopened++
		}
	}
	return unopened, unclosed
}

func balanced(tokens []syntax.Token) bool {
	unopened, unclosed := nesting(tokens)
	return unopened+unclosed == 0
}

func startsOperand(tokens []syntax.Token) bool {
	unopened, _ := nesting(tokens)
	return len(tokens) > 0 && unopened == 0 && (tokens[0].Kind != syntax.Operator || tokens[0].Text == "!")
}

func endsOperand(tokens []syntax.Token) bool {
	_, unclosed := nesting(tokens)
	return len(tokens) > 0 && unclosed == 0 && (tokens[len(tokens)-1].Kind != syntax.Operator || tokens[len(tokens)-1].Closes())
}

// trimJoints strips the commas and dots that join tokens to their neighbours.
func trimJoints(tokens []syntax.Token) []syntax.Token {
	for len(tokens) > 0 && (tokens[0].Text == "," || tokens[0].Text == ".") {
		tokens = tokens[1:]
	}
	for n := len(tokens); n > 0 && (tokens[n-1].Text == "," || tokens[n-1].Text == "."); n-- {
		tokens = tokens[:n-1]
	}
	return tokens
}
