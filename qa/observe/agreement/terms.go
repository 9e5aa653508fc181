package agreement

import (
	"math"

	"qtr/qa/observe"
)

// A comparison is a signal that is read from a candidate's position in its pool.
type comparison struct {
	observe.Term
	measure func(s position, p pool) float64
}

// Terms explains the signals of this package.
func Terms() []observe.Term {
	terms := make([]observe.Term, len(comparisons))
	for i, c := range comparisons {
		terms[i] = c.Term
	}
	return terms
}

var comparisons = []comparison{
	{observe.Term{Name: "candidates", Prior: observe.Against, High: "is one of many different candidates, and such pools hold fewer correct ones", Low: "is one of few different candidates"},
		func(_ position, p pool) float64 { return math.Log(float64(min(len(p.positions), maxPeers))) }},
	{observe.Term{Name: "agrees_in_tokens", Prior: observe.Favours, High: "makes much the same edit as other candidates", Low: "makes an edit unlike the other candidates'"},
		func(s position, _ pool) float64 { return s.similarity[byTokens] }},
	{observe.Term{Name: "agrees_in_names", Prior: observe.Favours, High: "adds and removes the same names as other candidates", Low: "adds and removes other names than the other candidates"},
		func(s position, _ pool) float64 { return s.similarity[byNames] }},
	{observe.Term{Name: "agrees_in_phrases", Prior: observe.Favours, High: "writes the same code as other candidates", Low: "writes code that other candidates do not"},
		func(s position, _ pool) float64 { return s.similarity[byPhrases] }},
	{observe.Term{Name: "agrees_in_place", Prior: observe.Favours, High: "edits the same place as other candidates", Low: "edits a place that other candidates leave alone"},
		func(s position, _ pool) float64 { return s.similarity[byPlace] }},
	{observe.Term{Name: "agrees_in_files", Prior: observe.Favours, High: "edits the same files as other candidates", Low: "edits other files than the other candidates"},
		func(s position, _ pool) float64 { return s.similarity[byFiles] }},
	{observe.Term{Name: "supported", Prior: observe.Favours, High: "does little that other candidates do not", Low: "does much that other candidates do not"},
		func(s position, _ pool) float64 { return s.support[byTokens] }},
	{observe.Term{Name: "covers_edits", Prior: observe.Favours, High: "includes what other candidates do", Low: "leaves out much of what other candidates do"},
		func(s position, _ pool) float64 { return s.coverage[byPhrases] }},
	{observe.Term{Name: "covers_places", Prior: observe.Favours, High: "covers the places that other candidates edit", Low: "misses places that other candidates edit"},
		func(s position, _ pool) float64 { return s.coverage[byPlace] }},
	{observe.Term{Name: "nearest", Prior: observe.Favours, High: "has a near twin among the candidates", Low: "has no near twin among the candidates"},
		func(s position, _ pool) float64 { return s.nearest }},
	{observe.Term{Name: "company", Prior: observe.Favours, High: "resembles the more promising candidates", Low: "resembles the less promising candidates"},
		func(s position, _ pool) float64 { return s.neighbours }},
	{observe.Term{Name: "field_merit", Prior: observe.Favours, High: "belongs to candidates that look promising on the whole", Low: "belongs to candidates that look poor on the whole"},
		func(_ position, p pool) float64 { return p.mean.logOdds }},
	{observe.Term{Name: "field_agrees", Prior: observe.Neutral, High: "belongs to candidates that largely agree", Low: "belongs to candidates that disagree widely"},
		func(_ position, p pool) float64 { return p.mean.similarity[byPhrases] }},
	{observe.Term{Name: "field_agrees_in_place", Prior: observe.Neutral, High: "belongs to candidates that agree on where the fault is", Low: "belongs to candidates that disagree on where the fault is"},
		func(_ position, p pool) float64 { return p.mean.similarity[byPlace] }},
	{observe.Term{Name: "field_size", Prior: observe.Neutral, High: "belongs to candidates that are large on the whole", Low: "belongs to candidates that are small on the whole"},
		func(_ position, p pool) float64 { return p.mean.size }},
	{observe.Term{Name: "field_removes", Prior: observe.Neutral, High: "belongs to candidates that tend to remove code", Low: "belongs to candidates that tend to keep the code"},
		func(_ position, p pool) float64 { return p.mean.removed }},
	{observe.Term{Name: "odd_size", Prior: observe.Against, High: "is much larger or smaller than the other candidates", Low: "is about the size of the other candidates"},
		func(s position, p pool) float64 { return math.Abs(s.size - p.mean.size) }},
}
