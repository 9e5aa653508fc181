package agreement

import (
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/qa/observe"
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
type profile [views][]words.Phrase

func profileOf(edit *observe.Edit) (p profile) {
	add := func(v view, part words.Phrase) { p[v] = append(p[v], part) }
	for side, tokens := range [][]syntax.Token{edit.Gained, edit.Lost} {
		for _, token := range tokens {
			add(byTokens, words.Hash(words.Phrase(side), token.Text))
			if token.Kind != syntax.Operator {
				add(byNames, words.Hash(words.Phrase(side), token.Text))
			}
		}
	}
	balance := map[words.Phrase]int{}
	for step := range edit.Steps {
		countRuns(balance, step.New, 1)
		countRuns(balance, step.Old, -1)
	}
	for run, n := range balance {
		if n != 0 {
			add(byPhrases, run+words.Phrase(observe.OneIf(n > 0)))
		}
	}
	for _, file := range edit.Files {
		add(byFiles, words.Hash(0, file.Name))
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != patch.Added && line.Kind != syntax.End {
					add(byPlace, words.Hash(0, line.String()))
				}
			}
		}
	}
	for v, parts := range p {
		slices.Sort(parts)
		p[v] = slices.Compact(parts)
	}
	return p
}

// countRuns counts each run of two and of three tokens of a statement, its ends included.
func countRuns(counts map[words.Phrase]int, line change.Line, sign int) {
	if line.Tokens == nil {
		return
	}
	var one, two words.Phrase
	for i := 0; i <= len(line.Tokens); i++ {
		text := ""
		if i < len(line.Tokens) {
			if text = line.Tokens[i].Text; text == "self" || text == "." {
				continue
			}
		}
		if two != 0 {
			counts[words.Hash(two, text)] += sign
		}
		one, two = words.Hash(1, text), words.Hash(one, text)
		counts[two] += sign
	}
}
