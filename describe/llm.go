package describe

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"qtr/data/patch"
	"qtr/internal/listing"
	"qtr/model/chat"
)

const (
	describerRole = "You describe code changes. " + chat.DataRule
	describerTask = "Lines that start with - are removed, and lines that start with + are added. " +
		"In one plain sentence, say what this change does and where. Do not judge it, and do not repeat the code."
	sentenceWords = 80
	// diffTokens is enough for one sentence, and fits a small local model.
	diffTokens = 2500
)

// LLM asks a language model what a patch does. The model never sees the report,
// or it would echo it whatever the patch did.
func LLM(ctx context.Context, client *chat.Client, p *patch.Patch) (string, error) {
	tokens := min(client.Room()-chat.Tokens(describerRole+describerTask), diffTokens)
	diff := chat.Quote("diff", listing.Fit([]*listing.Listing{listing.Of(p)}, tokens)[0].Text)
	return chat.Ask(ctx, client, chat.Prompt{System: describerRole, User: diff + describerTask}, func(answer string) (string, error) {
		if description := firstParagraph(answer); strings.ContainsFunc(description, unicode.IsLetter) {
			return description, nil
		}
		return "", errors.New("it holds no words")
	})
}

// firstParagraph returns the opening of an answer on one line. One that ends in a colon runs on.
func firstParagraph(answer string) string {
	var words []string
	for line := range strings.Lines(answer) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "```") {
			words = append(words, strings.Fields(line)...)
		} else if len(words) > 0 && !strings.HasSuffix(words[len(words)-1], ":") {
			break
		}
	}
	return strings.Join(words[:min(len(words), sentenceWords)], " ")
}
