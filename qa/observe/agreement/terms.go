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
	{term("candidates", observe.Against, "is one of many candidates, and long lists hold fewer correct ones", "is one of few candidates"),
		func(_ position, p pool) float64 { return math.Log(float64(min(len(p.positions), maxPeers))) }},
	{term("agrees_in_tokens", observe.Favours, "shares more of its edit with other candidates than is usual", "shares little of its edit with other candidates"),
		func(s position, _ pool) float64 { return s.similarity[byTokens] }},
	{term("agrees_in_names", observe.Favours, "adds or removes names that other candidates do too", "shares few added or removed names with other candidates"),
		func(s position, _ pool) float64 { return s.similarity[byNames] }},
	{term("agrees_in_phrases", observe.Favours, "shares more of its code with other candidates than is usual", "shares little of its code with other candidates"),
		func(s position, _ pool) float64 { return s.similarity[byPhrases] }},
	{term("agrees_in_place", observe.Favours, "edits a place that other candidates edit too", "overlaps little with the places that other candidates edit"),
		func(s position, _ pool) float64 { return s.similarity[byPlace] }},
	{term("agrees_in_files", observe.Favours, "edits the files that other candidates edit", "differs from other candidates in the files that it edits"),
		func(s position, _ pool) float64 { return s.similarity[byFiles] }},
	{term("supported", observe.Favours, "has much of its edit in other candidates too", "does much that other candidates do not"),
		func(s position, _ pool) float64 { return s.support[byTokens] }},
	{term("covers_edits", observe.Favours, "includes much of what other candidates do", "leaves out much of what other candidates do"),
		func(s position, _ pool) float64 { return s.coverage[byPhrases] }},
	{term("covers_places", observe.Favours, "covers much of the code that other candidates edit", "misses code that other candidates edit"),
		func(s position, _ pool) float64 { return s.coverage[byPlace] }},
	{term("nearest", observe.Favours, "is much like one of the other candidates", "is not much like any other candidate"),
		func(s position, _ pool) float64 { return s.nearest }},
	{term("company", observe.Favours, "resembles the more promising candidates", "resembles the less promising candidates"),
		func(s position, _ pool) float64 { return s.neighbours }},
	{term("field_merit", observe.Favours, "is among candidates that look promising on the whole", "is among candidates that look poor on the whole"),
		func(_ position, p pool) float64 { return p.mean.logOdds }},
	{term("field_agrees", observe.Neutral, "is among candidates that agree more than is usual", "is among candidates that agree less than is usual"),
		func(_ position, p pool) float64 { return p.mean.similarity[byPhrases] }},
	{term("field_agrees_in_place", observe.Neutral, "is among candidates that tend to edit the same place", "is among candidates that tend to edit different places"),
		func(_ position, p pool) float64 { return p.mean.similarity[byPlace] }},
	{term("field_size", observe.Neutral, "is among candidates that are large on the whole", "is among candidates that are small on the whole"),
		func(_ position, p pool) float64 { return p.mean.size }},
	{term("field_removes", observe.Neutral, "is among candidates that tend to remove code", "is among candidates that tend to keep the code"),
		func(_ position, p pool) float64 { return p.mean.removed }},
	{term("odd_size", observe.Against, "is far from the usual size of the candidates", "is near the usual size of the candidates"),
		func(s position, p pool) float64 { return math.Abs(s.size - p.mean.size) }},
}

func term(name string, prior observe.Prior, high, low string) observe.Term {
	return observe.Term{Name: name, Prior: prior, High: high, Low: low, Pool: true}
}
