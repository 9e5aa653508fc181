package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"qtr/locate/feature"
	"qtr/model/chat"
	"qtr/model/linear"
)

const askSideBySide = `Which of these candidates fix the flaw that the advisory describes?
A fix may come in several commits, such as parts, follow-ups that complete it and ports to other branches. Each of those counts.
A commit that fixes another flaw, only mentions this one or only prepares a release does not. The fix may be missing from the list.
Compare the candidates first. Then answer in JSON with the probability, from 0 to 1, that each is part of the fix, and a short reason where it may be:
{"candidates": [{"id": "1", "probability": 0.9, "reason": "..."}]}`

// An Opinion is what an LLM made of one change.
type Opinion struct {
	Probability chat.Probability
	Reason      string
}

// review shows the best changes side by side in one call. It returns what the answer adds to each candidate's log-odds.
func (j *Judge) review(ctx context.Context, c *Case, scores []float64) ([]float64, error) {
	changes := feature.Group(c.Index, c.Ordered(scores))
	changes = changes[:min(len(changes), cmp.Or(j.Verdicts, DefaultVerdicts), max(2, j.Client.Room()/(2*leastTokens)))]
	// In the order of history, the list shows which commit follows up on which, and does not give qtr's ranking away.
	slices.SortFunc(changes, func(a, b feature.Change) int { return a[0].Commit - b[0].Commit })
	effects := make([]float64, len(scores))
	opinions, err := j.compare(ctx, c, changes, j.Client.Room())
	if errors.Is(err, chat.ErrTooLong) {
		opinions, err = j.compare(ctx, c, changes, j.Client.Room()/4)
	}
	if err != nil {
		return effects, j.fail(ctx, c, err)
	}
	var logOdds []float64
	for _, opinion := range opinions {
		logOdds = append(logOdds, linear.Logit(min(0.99, max(0.01, float64(opinion.Probability)))))
	}
	// Most of a list are no fix. So a model that says yes to most is read against its own median, which also stands for what it was not shown.
	usual := 0.0
	if len(logOdds) > 2 {
		usual = slices.Sorted(slices.Values(logOdds))[(len(logOdds)-1)/2]
	}
	c.Opinions = map[int]Opinion{}
	for i, candidate := range c.Candidates {
		effects[i] = min(0, usual)
		if shown := slices.IndexFunc(changes, func(change feature.Change) bool { return slices.Contains(change, candidate) }); shown >= 0 {
			effects[i], c.Opinions[candidate.Commit] = logOdds[shown]-max(0, usual), opinions[shown]
		}
	}
	return effects, nil
}

// leastTokens is the shortest listing of a commit that still says something.
const leastTokens = 80

func (j *Judge) compare(ctx context.Context, c *Case, changes []feature.Change, room int) ([]Opinion, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	prompt := c.quoteAdvisory(min(room/6, 2000))
	const headingTokens = 50
	each := (room-chat.Tokens(role+prompt+askSideBySide))/len(changes) - headingTokens
	var commits []int
	for _, change := range changes {
		commits = append(commits, change[0].Commit)
	}
	listings, err := c.listings(ctx, commits, min(cmp.Or(j.Tokens, DefaultTokens), max(each, leastTokens/2)))
	if err != nil {
		return nil, err
	}
	for i, change := range changes {
		prompt += chat.Quote(fmt.Sprintf(`candidate id="%d"`, i+1), c.heading(change)+listings[i], "advisory")
	}
	return chat.Ask(ctx, j.Client, chat.Prompt{System: role, User: prompt + askSideBySide}, func(answer string) ([]Opinion, error) {
		return readOpinions(answer, len(changes))
	})
}

func (c *Case) heading(change feature.Change) string {
	const maxReleases = 4
	var commits []int
	for _, member := range change {
		commits = append(commits, member.Commit)
	}
	heading := time.Unix(c.Index.Facts(commits[0]).Committed, 0).UTC().Format(time.DateOnly)
	if tags := c.Index.FirstReleases(commits); len(tags) > 0 {
		heading += ", first in " + strings.Join(tags[:min(len(tags), maxReleases)], " ")
	}
	return heading + "\n"
}

// readOpinions wants a probability for every candidate, since a missing one could mean no or a list that was not read to its end.
func readOpinions(answer string, count int) ([]Opinion, error) {
	var got struct {
		Candidates []struct {
			ID          any
			Probability *chat.Probability
			Reason      string
		}
	}
	if err := chat.DecodeJSON(answer, "candidates", &got); err != nil {
		return nil, err
	}
	byID := map[string]Opinion{}
	for _, entry := range got.Candidates {
		if entry.Probability != nil {
			byID[fmt.Sprint(entry.ID)] = Opinion{*entry.Probability, entry.Reason}
		}
	}
	opinions := make([]Opinion, count)
	for i := range opinions {
		var found bool
		if opinions[i], found = byID[strconv.Itoa(i+1)]; !found {
			return nil, fmt.Errorf("it gives no probability for candidate %d", i+1)
		}
	}
	return opinions, nil
}
