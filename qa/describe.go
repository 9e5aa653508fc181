package qa

import (
	"cmp"
	"context"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/model/chat"
)

// A Source says who wrote a description.
type Source string

// The sources, in order of precedence.
const (
	FromMessage Source = "message"
	FromLLM     Source = "llm"
	FromBuiltin Source = "builtin"
)

// A Description is a patch in words.
type Description struct {
	Text   string `json:"description"`
	Source Source `json:"source"`
	patch.Counts
}

// Describe returns the candidate's commit message if it has one. Otherwise it
// asks llm or, if that is nil, the built-in describer.
func Describe(ctx context.Context, candidate Candidate, llm *chat.Client) (Description, error) {
	told := Description{candidate.message(), FromMessage, candidate.Patch.Counts()}
	var err error
	switch {
	case told.Text != "":
	case llm != nil:
		told.Source = FromLLM
		told.Text, err = describe.LLM(ctx, llm, candidate.Patch)
	default:
		told.Source, told.Text = FromBuiltin, describe.BuiltinWithHeadings(change.Of(candidate.Patch))
	}
	return told, err
}

func (c Candidate) message() string {
	return cmp.Or(strings.TrimSpace(c.Description), strings.TrimSpace(c.Patch.Message))
}
