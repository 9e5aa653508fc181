package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/model/chat"
	"qtr/qa/observe"
)

// leastTokens is the shortest prompt that is worth sending.
const leastTokens = 1400

// compare shows the model a group of a task's candidates side by side, and returns its evidence on each.
func compare(ctx context.Context, client *chat.Client, task *observe.Task, group []*observe.Candidate) ([]observe.Evidence, error) {
	entrants := entrantsOf(task.Bug, group)
	source, unread := surroundings(ctx, task.Source, group)
	for tokens := client.Room(); ; {
		prompt := promptFor(task.Bug, entrants, source, tokens)
		found, err := chat.Ask(ctx, client, prompt, func(answer string) ([]observe.Evidence, error) { return read(answer, entrants) })
		// No server says beforehand how much it holds.
		if tokens = min(tokens, chat.Tokens(prompt.System+prompt.User)) / 2; !errors.Is(err, chat.ErrTooLong) || tokens < leastTokens {
			if unread != nil {
				for i := range found {
					found[i].Warnings = append(found[i].Warnings, "the LLM saw only a part of the source around the patch: "+unread.Error())
				}
			}
			return found, err
		}
	}
}

// read accepts only an answer that gives each entrant one probability.
func read(answer string, entrants []*entrant) ([]observe.Evidence, error) {
	var got struct {
		Candidates []struct {
			ID          string            `json:"id"`
			Probability *chat.Probability `json:"probability"`
			Reason      string            `json:"reason"`
			Summary     string            `json:"summary"`
		} `json:"candidates"`
	}
	if err := chat.DecodeJSON(answer, "candidates", &got); err != nil {
		return nil, err
	}
	found := make([]observe.Evidence, len(entrants))
	for _, opinion := range got.Candidates {
		i := slices.IndexFunc(entrants, func(e *entrant) bool { return strings.EqualFold(e.id, strings.TrimSpace(opinion.ID)) })
		switch {
		case i < 0:
			return nil, fmt.Errorf("it is about the unknown id %.20q", opinion.ID)
		case opinion.Probability == nil:
			return nil, errors.New("it gives a candidate no probability")
		case found[entrants[i].at].Review != nil:
			return nil, errors.New("it judges a candidate twice")
		}
		e := entrants[i]
		found[e.at].Review = &observe.Review{
			Probability: float64(*opinion.Probability),
			Reason:      sentence(opinion.Reason, e, entrants), Summary: sentence(opinion.Summary, e, entrants),
		}
		if e.cut {
			found[e.at].Warnings = []string{"the LLM saw only a part of the patch, since its context is too small for the whole"}
		}
	}
	if len(got.Candidates) < len(entrants) {
		return nil, fmt.Errorf("it judges %d of %d candidates", len(got.Candidates), len(entrants))
	}
	return found, nil
}

// sentence puts the model's words on one line, without the ids, which mean nothing outside the prompt.
func sentence(text string, about *entrant, entrants []*entrant) string {
	for _, e := range entrants {
		name := "another patch"
		if e == about {
			name = "this patch"
		}
		text = strings.NewReplacer("candidate "+e.id, name, "Candidate "+e.id, name, e.id, name).Replace(text)
	}
	return fmt.Sprintf("%.600s", strings.Join(strings.Fields(text), " "))
}
