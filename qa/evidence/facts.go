package evidence

import (
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
)

// facts is what the cues read of one change to one bug.
type facts struct {
	bug       *Bug
	relevance float64
	// files are those that the patch is about: its source files, leaving out new scripts beside them.
	files, otherFiles []*change.File
	hunks             []*hunk
	sites             []*site
	// gained and lost are the tokens that the change adds and removes, less those that it only moves.
	gained, lost []syntax.Token
	gainedUses   map[string]int
	// oldNames and newNames are those of the hunks, context included; fresh ones are only new, and gone ones only old.
	oldNames, newNames, freshNames, goneNames set[string]
	gainedNames, touchedNames                 set[string]
	oldWords, gainedWords, touchedWords       set[string]
	// freshPhrases are in the code only after the change.
	freshPhrases set[phrase]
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
	// tests are the new parts of its condition.
	tests []test
}

func gather(bug *Bug, c *change.Change, relevance float64) *facts {
	f := &facts{bug: bug, relevance: relevance, files: mainFiles(c), oldNames: set[string]{}, newNames: set[string]{}, touchedNames: set[string]{}}
	oldPhrases, addedPhrases := set[phrase]{}, set[phrase]{}
	var removed, added []syntax.Token
	for _, file := range f.files {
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
	for i := range c.Files {
		if len(f.files) == 0 || c.Files[i].Role != f.files[0].Role || c.Files[i].Created != f.files[0].Created || c.Files[i].Role == change.Test {
			f.otherFiles = append(f.otherFiles, &c.Files[i])
		}
	}
	for _, s := range f.sites {
		if s.line.Kind != syntax.Import {
			removed, added = append(removed, s.removed...), append(added, s.added...)
			addNames(f.touchedNames, s.Old.Tokens)
			addNames(f.touchedNames, s.New.Tokens)
		}
	}
	f.gained, f.lost = minus(added, removed), minus(removed, added)
	f.gainedUses = countTokens(f.gained)
	f.gainedNames = namesOf(f.gained)
	f.freshNames, f.goneNames = without(f.gainedNames, f.oldNames), without(namesOf(f.lost), f.newNames)
	f.oldWords, f.gainedWords, f.touchedWords = wordsOf(f.oldNames), wordsOf(f.gainedNames), wordsOf(f.touchedNames)
	f.freshPhrases = without(addedPhrases, oldPhrases)
	return f
}

// mainFiles picks the edited source files or, failing those, the next most telling kind. Prose never counts.
func mainFiles(c *change.Change) []*change.File {
	for _, wanted := range []func(*change.File) bool{
		func(f *change.File) bool { return f.Role == change.Source && !f.Created },
		func(f *change.File) bool { return f.Role == change.Test && !f.Created && !showsTests(f) }, // as for a statistical "TTest"
		func(f *change.File) bool { return f.Role == change.Source },
		func(f *change.File) bool { return f.Role == change.Data },
	} {
		var files []*change.File
		for i := range c.Files {
			if file := &c.Files[i]; wanted(file) && len(file.Hunks) > 0 {
				files = append(files, file)
			}
		}
		if files != nil {
			return files
		}
	}
	return nil
}

// index notes the names and phrases of one line.
func (f *facts) index(h *hunk, line change.Line, oldPhrases, addedPhrases set[phrase]) {
	if line.Op == patch.Added {
		addPhrases(addedPhrases, line.String())
	} else {
		addPhrases(oldPhrases, line.String())
		addNames(f.oldNames, line.Tokens)
	}
	for _, token := range line.Tokens {
		if line.Op != patch.Removed && isVariable(token) {
			f.newNames.add(token.Text)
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
			removed: minus(step.Old.Tokens, step.New.Tokens), added: minus(step.New.Tokens, step.Old.Tokens),
		}
		s.tests = newTests(s)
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

func addNames(names set[string], tokens []syntax.Token) {
	for _, token := range tokens {
		if isVariable(token) {
			names.add(token.Text)
		}
	}
}

func namesOf(tokens []syntax.Token) set[string] {
	names := set[string]{}
	addNames(names, tokens)
	return names
}

// minus returns the tokens of a that are left when each token of b cancels an equal one.
func minus(a, b []syntax.Token) []syntax.Token {
	if len(a) == 0 || len(b) == 0 {
		return a
	}
	counts := countTokens(b)
	var rest []syntax.Token
	for _, token := range a {
		if counts[token.Text]--; counts[token.Text] < 0 {
			rest = append(rest, token)
		}
	}
	return rest
}

func countTokens(tokens []syntax.Token) map[string]int {
	counts := make(map[string]int, len(tokens))
	for _, token := range tokens {
		counts[token.Text]++
	}
	return counts
}

func without[T comparable](a, b set[T]) set[T] {
	rest := set[T]{}
	for item := range a {
		if !b.has(item) {
			rest.add(item)
		}
	}
	return rest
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
