package chattest

import (
	"encoding/json"
	"regexp"
	"sync"
)

var candidateTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<candidate id="([^"]*)">\n(.*?)</candidate>`)
})

// Candidates returns what a review's prompt shows of each candidate, by id.
func (r Request) Candidates() map[string]string {
	shown := map[string]string{}
	for _, match := range candidateTag().FindAllStringSubmatch(r.User, -1) {
		shown[match[1]] = match[2]
	}
	return shown
}

// The words of a Reviewer.
const (
	Reason      = "So the stand-in finds."
	Summary     = "The stand-in's summary."
	Description = "The stand-in's description."
)

// Reviewer answers a review with a probability for what it shows of each candidate, and any other prompt with Description.
func Reviewer(probability func(shown string) float64) func(Request) Reply {
	return func(r Request) Reply {
		var opinions []map[string]any
		for id, shown := range r.Candidates() {
			opinions = append(opinions, map[string]any{"id": id, "probability": probability(shown), "reason": Reason, "summary": Summary})
		}
		if opinions == nil {
			return Reply{Text: Description}
		}
		text, _ := json.Marshal(map[string]any{"candidates": opinions})
		return Reply{Text: string(text)}
	}
}
