package chat

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/sashabaranov/go-openai"
)

const (
	// plainConfidence is what a bare yes counts for, from a server that gives no probabilities.
	plainConfidence = 0.9
	// minAnswerMass is the least probability on yes and no together for their ratio to mean something.
	minAnswerMass = 0.2
	// minDoubt keeps the log-odds finite.
	minDoubt = 1e-6
)

func probabilityOfYes(a answer) (float64, error) {
	for _, token := range a.tokens {
		if firstWord(token.Token) == "" {
			continue // Markup or a blank before the answer.
		}
		if probability, ok := shareOfYes(token.TopLogProbs); ok {
			return probability, nil
		}
		break
	}
	switch firstWord(a.text) {
	case "yes":
		return plainConfidence, nil
	case "no":
		return 1 - plainConfidence, nil
	}
	return 0, fmt.Errorf("the LLM answered %.60q rather than yes or no", a.text)
}

// shareOfYes sums the spellings of each answer among the likeliest tokens.
func shareOfYes(top []openai.TopLogProbs) (float64, bool) {
	var yes, no, total float64
	least := 1.0
	for _, token := range top {
		probability := math.Exp(token.LogProb)
		switch firstWord(token.Token) {
		case "yes":
			yes += probability
		case "no":
			no += probability
		}
		total, least = total+probability, min(least, probability)
	}
	if yes+no < minAnswerMass || total > 1.05 {
		return 0, false
	}
	// An answer that is not listed is at most as likely as the last one that is, and as all that is left.
	unlisted := max(0, min(least, 1-total))
	if yes == 0 {
		yes = unlisted / 2
	} else if no == 0 {
		no = unlisted / 2
	}
	return min(max(yes/(yes+no), minDoubt), 1-minDoubt), true
}

func firstWord(text string) string {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	// Some servers show the tokenizer's own mark for a space.
	for word := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "Ġ"), notLetter) {
		return strings.ToLower(word)
	}
	return ""
}
