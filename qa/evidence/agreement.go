package evidence

import (
	"math"
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
)

// A view is one way of comparing changes.
type view int

const (
	byTokens view = iota
	byNames
	byPhrases
	byPlace
	byFiles
	views
)

// A profile holds, for each view, the sorted hashes of what a change is made of.
type profile struct {
	parts [views][]phrase
	// size and removed are the magnitudes of the tokens changed and lost.
	size, removed float64
}

func profileOf(f *facts) profile {
	p := profile{size: magnitude(len(f.gained) + len(f.lost)), removed: magnitude(len(f.lost))}
	add := func(v view, part phrase) { p.parts[v] = append(p.parts[v], part) }
	for side, tokens := range [][]syntax.Token{f.gained, f.lost} {
		for _, token := range tokens {
			add(byTokens, hash(phrase(side), token.Text))
			if token.Kind != syntax.Operator {
				add(byNames, hash(phrase(side), token.Text))
			}
		}
	}
	balance := map[phrase]int{}
	for _, s := range f.sites {
		if s.line.Kind != syntax.Import {
			countRuns(balance, s.New, 1)
			countRuns(balance, s.Old, -1)
		}
	}
	for run, n := range balance {
		if n != 0 {
			add(byPhrases, run+phrase(flag(n > 0)))
		}
	}
	for _, h := range f.hunks {
		add(byFiles, hash(0, h.file.Name))
		for _, line := range h.Lines {
			if line.Op != patch.Added && line.Kind != syntax.End {
				add(byPlace, hash(0, line.String()))
			}
		}
	}
	for v, parts := range p.parts {
		slices.Sort(parts)
		p.parts[v] = slices.Clone(slices.Compact(parts))
	}
	return p
}

// countRuns counts each run of two and of three tokens of a statement, its ends included.
func countRuns(counts map[phrase]int, line change.Line, sign int) {
	if line.Tokens == nil {
		return
	}
	var one, two phrase
	for i := 0; i <= len(line.Tokens); i++ {
		text := ""
		if i < len(line.Tokens) {
			if text = line.Tokens[i].Text; text == "self" || text == "." {
				continue
			}
		}
		if two != 0 {
			counts[hash(two, text)] += sign
		}
		one, two = hash(1, text), hash(one, text)
		counts[two] += sign
	}
}

// A field is the distinct candidates of one bug, in an order that ignores the input's.
type field struct {
	standings []standing
	// mean is the mean of the standings.
	mean standing
}

// A standing is how one candidate compares with the others.
type standing struct {
	// similarity is the mean overlap with another candidate; support, the mean share of this
	// one's parts that another has; coverage, the mean share of another's that this one has.
	similarity, support, coverage [views]float64
	// nearest is the greatest overlap by phrases.
	nearest float64
	// merit is the log-odds alone, and company how far that of similar candidates lies above the field's.
	merit, company float64
	size, removed  float64
}

// maxPeers bounds the others that a candidate is compared with, so that time grows with their number and not its square.
const maxPeers = 64

// fieldOf compares cases that are sorted by key. As keys are hashes, the first few are a fair sample.
func fieldOf(cases []*Case, alone *scorecard) field {
	f := field{standings: make([]standing, len(cases))}
	n := float64(len(cases))
	for i, c := range cases {
		s := standing{size: c.profile.size, removed: c.profile.removed, merit: alone.logOdds(c.row())}
		f.standings[i] = s
		f.mean.size, f.mean.removed, f.mean.merit = f.mean.size+s.size/n, f.mean.removed+s.removed/n, f.mean.merit+s.merit/n
	}
	for i := range cases {
		f.compare(cases, i)
		for v := range views {
			f.mean.similarity[v] += f.standings[i].similarity[v] / n
		}
	}
	return f
}

func (f field) compare(cases []*Case, i int) {
	s, peers := &f.standings[i], cases[:min(len(cases), maxPeers)]
	others := float64(len(peers)) - flag(i < len(peers))
	kinship := 0.3 // as if with one distant candidate of the usual merit
	for j, peer := range peers {
		if j == i {
			continue
		}
		var overlaps [views]float64
		for v := range views {
			own, theirs := cases[i].profile.parts[v], peer.profile.parts[v]
			overlaps[v] = change.Overlap(own, theirs)
			shared := overlaps[v] * float64(len(own)+len(theirs)) / 2
			s.similarity[v] += overlaps[v] / others
			s.support[v] += shared / float64(max(len(own), 1)) / others
			s.coverage[v] += shared / float64(max(len(theirs), 1)) / others
		}
		s.nearest = max(s.nearest, overlaps[byPhrases])
		alike := (overlaps[byTokens] + overlaps[byNames] + overlaps[byPhrases]) / 3
		s.company, kinship = s.company+alike*alike*(f.standings[j].merit-f.mean.merit), kinship+alike*alike
	}
	s.company /= kinship
}

// A comparison is a term that is read from a candidate's standing in its field.
type comparison struct {
	term
	measure func(s standing, f field) float64
}

var comparisons = []comparison{
	{term{"candidates", against, "is one of many different candidates, and such fields hold fewer correct ones", "is one of few different candidates"},
		func(_ standing, f field) float64 { return math.Log(float64(min(len(f.standings), maxPeers))) }},
	{term{"agrees_in_tokens", favours, "makes much the same edit as other candidates", "makes an edit unlike the other candidates'"},
		func(s standing, _ field) float64 { return s.similarity[byTokens] }},
	{term{"agrees_in_names", favours, "adds and removes the same names as other candidates", "adds and removes other names than the other candidates"},
		func(s standing, _ field) float64 { return s.similarity[byNames] }},
	{term{"agrees_in_phrases", favours, "writes the same code as other candidates", "writes code that other candidates do not"},
		func(s standing, _ field) float64 { return s.similarity[byPhrases] }},
	{term{"agrees_in_place", favours, "edits the same place as other candidates", "edits a place that other candidates leave alone"},
		func(s standing, _ field) float64 { return s.similarity[byPlace] }},
	{term{"agrees_in_files", favours, "edits the same files as other candidates", "edits other files than the other candidates"},
		func(s standing, _ field) float64 { return s.similarity[byFiles] }},
	{term{"supported", favours, "does little that other candidates do not", "does much that other candidates do not"},
		func(s standing, _ field) float64 { return s.support[byTokens] }},
	{term{"covers_edits", favours, "includes what other candidates do", "leaves out much of what other candidates do"},
		func(s standing, _ field) float64 { return s.coverage[byPhrases] }},
	{term{"covers_places", favours, "covers the places that other candidates edit", "misses places that other candidates edit"},
		func(s standing, _ field) float64 { return s.coverage[byPlace] }},
	{term{"nearest", favours, "has a near twin among the candidates", "has no near twin among the candidates"},
		func(s standing, _ field) float64 { return s.nearest }},
	{term{"company", favours, "resembles the more promising candidates", "resembles the less promising candidates"},
		func(s standing, _ field) float64 { return s.company }},
	{term{"field_merit", favours, "belongs to candidates that look promising on the whole", "belongs to candidates that look poor on the whole"},
		func(_ standing, f field) float64 { return f.mean.merit }},
	{term{"field_agrees", neutral, "belongs to candidates that largely agree", "belongs to candidates that disagree widely"},
		func(_ standing, f field) float64 { return f.mean.similarity[byPhrases] }},
	{term{"field_agrees_in_place", neutral, "belongs to candidates that agree on where the fault is", "belongs to candidates that disagree on where the fault is"},
		func(_ standing, f field) float64 { return f.mean.similarity[byPlace] }},
	{term{"field_size", neutral, "belongs to candidates that are large on the whole", "belongs to candidates that are small on the whole"},
		func(_ standing, f field) float64 { return f.mean.size }},
	{term{"field_removes", neutral, "belongs to candidates that tend to remove code", "belongs to candidates that tend to keep the code"},
		func(_ standing, f field) float64 { return f.mean.removed }},
	{term{"odd_size", against, "is much larger or smaller than the other candidates", "is about the size of the other candidates"},
		func(s standing, f field) float64 { return math.Abs(s.size - f.mean.size) }},
}
