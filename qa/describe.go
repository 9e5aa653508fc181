package qa

import (
	"cmp"
	"context"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/internal/parallel"
	"qtr/model/chat"
)

// An Author says who wrote a description.
type Author string

// The authors, in order of precedence.
const (
	FromMessage Author = "message"
	FromLLM     Author = "llm"
	FromBuiltin Author = "builtin"
)

// A Description is a patch in words.
type Description struct {
	Text   string `json:"description"`
	Source Author `json:"source"`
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

// describe gives an entry its built-in description, and its message if it has one.
func (e *entry) describe() {
	e.builtin = describe.Builtin(e.change)
	if e.read, e.shown = e.message(), e.message(); e.read == "" {
		e.read, e.shown = e.builtin, describe.BuiltinWithHeadings(e.change)
	}
}

// describeByLLM replaces the built-in description of each entry that has no message.
func (m *Model) describeByLLM(ctx context.Context, entries []*entry) error {
	return parallel.Limited(ctx, len(entries), m.settings.LLM.Parallel(), func(ctx context.Context, i int) error {
		e := entries[i]
		if e.message() != "" {
			return nil
		}
		if text, err := describe.LLM(ctx, m.settings.LLM, e.Patch); err != nil {
			e.warnings = append(e.warnings, "described without the LLM: "+err.Error())
		} else {
			e.read, e.shown = text, text
		}
		return ctx.Err()
	})
}
