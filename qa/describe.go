package qa

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/internal/parallel"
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

// describeAll starts an entry for each candidate.
func (m *Model) describeAll(ctx context.Context, candidates []Candidate, among bool) ([]*entry, error) {
	entries := make([]*entry, len(candidates))
	err := parallel.For(ctx, len(candidates), func(i int) error {
		if candidates[i].Patch == nil {
			return errors.New("a candidate has no patch")
		}
		e := &entry{Candidate: candidates[i], change: change.Of(candidates[i].Patch)}
		e.builtin = describe.Builtin(e.change)
		if e.description, e.shown = e.message(), e.message(); e.description == "" {
			e.description, e.shown = e.builtin, describe.BuiltinWithHeadings(e.change)
		}
		entries[i] = e
		return nil
	})
	// In a ranking, an LLM's descriptions are worth their calls only if they move the score.
	if err == nil && m.settings.LLM != nil && (m.card.weigher().trustsDescriptions() || !among) {
		err = m.describeByLLM(ctx, entries)
	}
	return entries, err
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
			e.description, e.shown = text, text
		}
		return ctx.Err()
	})
}
