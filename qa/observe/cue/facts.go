package cue

import (
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/qa/observe"
)

// facts is what the cues read of one change to one bug.
type facts struct {
	*observe.Edit
	bug       *bug
	relevance float64
	hunks     []*hunk
	sites     []*site
	// gainedUses counts each token of Gained.
	gainedUses map[string]int
	// oldNames and newNames are those of the hunks, context included; fresh ones are only new, and gone ones only old.
	oldNames, newNames, freshNames, goneNames words.Set[string]
	gainedNames, touchedNames                 words.Set[string]
	oldWords, gainedWords, touchedWords       words.Set[string]
	// freshPhrases are in the code only after the change.
	freshPhrases words.Set[words.Phrase]
}

// A hunk is a change.Hunk with its new side at hand.
type hunk struct {
	*change.Hunk
	file  *change.File
	after []change.Line
	// uses counts each name after the change.
	uses        map[string]int
	misindented bool
}

// A site is one step of the change, in its surroundings.
type site struct {
	change.Step
	*facts
	hunk *hunk
	line change.Line
	// position is that of the step in hunk.after; for a deletion, of the statement that follows it.
	position int
	// removed and added are the tokens that the step really changes.
	removed, added []syntax.Token
	// clauses are the new parts of its condition.
	clauses []clause
}

func gather(bug *bug, c *observe.Candidate) *facts {
	f := &facts{Edit: c.Edit, bug: bug, relevance: c.Relevance, oldNames: words.Set[string]{}, newNames: words.Set[string]{}, touchedNames: words.Set[string]{}}
	oldPhrases, addedPhrases := words.Set[words.Phrase]{}, words.Set[words.Phrase]{}
	for _, file := range f.Files {
		for i := range file.Hunks {
			h := &hunk{Hunk: &file.Hunks[i], file: file, after: file.Hunks[i].New()}
			h.uses = make(map[string]int, 4*len(h.after))
			for _, line := range h.Lines {
				f.index(h, line, oldPhrases, addedPhrases)
			}
			h.misindented = breaksIndentation(h)
			f.hunks = append(f.hunks, h)
			f.addSites(h)
		}
	}
	for _, s := range f.sites {
		if s.line.Kind != syntax.Import {
			addNames(f.touchedNames, s.Old.Tokens)
			addNames(f.touchedNames, s.New.Tokens)
		}
	}
	f.gainedUses = observe.CountTokens(f.Gained)
	f.gainedNames = namesOf(f.Gained)
	f.freshNames, f.goneNames = f.gainedNames.Without(f.oldNames), namesOf(f.Lost).Without(f.newNames)
	f.oldWords, f.gainedWords, f.touchedWords = words.Stems(f.oldNames), words.Stems(f.gainedNames), words.Stems(f.touchedNames)
	f.freshPhrases = addedPhrases.Without(oldPhrases)
	return f
}

// index notes the names and phrases of one line.
func (f *facts) index(h *hunk, line change.Line, oldPhrases, addedPhrases words.Set[words.Phrase]) {
	if line.Op == patch.Added {
		words.AddPhrases(addedPhrases, line.String())
	} else {
		words.AddPhrases(oldPhrases, line.String())
		addNames(f.oldNames, line.Tokens)
	}
	for _, token := range line.Tokens {
		if line.Op != patch.Removed && isVariable(token) {
			f.newNames.Add(token.Text)
			h.uses[token.Text]++
		}
	}
}

func (f *facts) addSites(h *hunk) {
	position, at := 0, 0
	for _, step := range h.Steps {
		for ; at < step.At; at++ {
			if h.Lines[at].Op != patch.Removed {
				position++
			}
		}
		s := &site{
			Step: step, facts: f, hunk: h, line: step.Line(), position: position,
			removed: observe.Minus(step.Old.Tokens, step.New.Tokens), added: observe.Minus(step.New.Tokens, step.Old.Tokens),
		}
		s.clauses = newClauses(s)
		f.sites = append(f.sites, s)
	}
}

// neighbour returns the statement at an offset from the step after the change. Its Tokens are nil if the hunk shows none.
func (s *site) neighbour(offset int) change.Line {
	if s.Action == change.Delete && offset > 0 {
		offset--
	}
	if at := s.position + offset; 0 <= at && at < len(s.hunk.after) {
		return s.hunk.after[at]
	}
	return change.Line{}
}

func (s *site) inserts(kinds ...syntax.Kind) bool {
	return s.Action == change.Insert && slices.Contains(kinds, s.line.Kind)
}

func (s *site) deletes(kinds ...syntax.Kind) bool {
	return s.Action == change.Delete && slices.Contains(kinds, s.line.Kind)
}

func (s *site) rewrites(kinds ...syntax.Kind) bool {
	return s.Action == change.Rewrite && slices.Contains(kinds, s.line.Kind)
}

// newCondition returns the test of an if or while statement that the step writes or changes.
func (s *site) newCondition() []syntax.Token {
	if s.Action == change.Delete || s.Action == change.Move {
		return nil
	}
	return s.New.Condition()
}

func isVariable(t syntax.Token) bool { return t.Kind == syntax.Name && t.Text != "self" }

func addNames(names words.Set[string], tokens []syntax.Token) {
	for _, token := range tokens {
		if isVariable(token) {
			names.Add(token.Text)
		}
	}
}

func namesOf(tokens []syntax.Token) words.Set[string] {
	names := words.Set[string]{}
	addNames(names, tokens)
	return names
}

// holds reports whether any token has one of the texts.
func holds(tokens []syntax.Token, texts ...string) bool { return count(tokens, texts...) > 0 }

func count(tokens []syntax.Token, texts ...string) float64 {
	n := 0.0
	for _, token := range tokens {
		if slices.Contains(texts, token.Text) {
			n++
		}
	}
	return n
}
