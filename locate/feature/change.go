package feature

import (
	"slices"
	"strings"
	"sync"

	"qtr/locate/history"
	"qtr/locate/terms"
)

// A Change is a commit, the first of the list, with its copies: backports, and merges that bring in no more than it.
type Change []*Candidate

// Accepts reports whether a commit is one more copy. What a commit's own history holds, it cannot make again.
func (c Change) Accepts(x *history.Index, other *Candidate) bool {
	return slices.ContainsFunc(c, func(member *Candidate) bool { return member.sameChange(x, other) }) &&
		!slices.ContainsFunc(c, func(member *Candidate) bool {
			earlier, later := min(member.Commit, other.Commit), max(member.Commit, other.Commit)
			return len(x.Parents(later)) == 1 && x.Holds(later, earlier)
		})
}

// Group sorts candidates into changes, in the order of their first commits.
func Group(x *history.Index, candidates []*Candidate) []Change {
	var changes []Change
	for _, candidate := range candidates {
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.Accepts(x, candidate) }); i >= 0 {
			changes[i] = append(changes[i], candidate)
		} else {
			changes = append(changes, Change{candidate})
		}
	}
	return changes
}

// sameChange always asks the diffs. The better the messages tie the commits, the more a backport may have been adapted.
func (c *Candidate) sameChange(x *history.Index, other *Candidate) bool {
	mine, theirs := x.Facts(c.Commit), x.Facts(other.Commit)
	if len(c.Digest.Lines()) == 0 || len(other.Digest.Lines()) == 0 {
		return mine.Files > 0 && mine.Outcome == theirs.Outcome
	}
	if terms.Overlap(c.Digest.Edit(), other.Digest.Edit()) < 0.25 && terms.Overlap(c.Digest.Lines(), other.Digest.Lines()) < 0.25 {
		return false
	}
	b := c.Bond(x, other)
	subject := terms.Overlap(subjectWords(x, c.Commit), subjectWords(x, other.Commit))
	sameTicket := b.SharedTicket > 0 && b.Tickets >= 0.3
	switch picked := b.Twin > 0 && mine.Authored == theirs.Authored; {
	case b.Lines >= 0.8:
		// One guard may be added in two places, for two flaws.
		here, there := c.Digest.Surroundings(), other.Digest.Surroundings()
		samePlace := b.Paths > 0 && (len(here) == 0 || len(there) == 0 || terms.Overlap(here, there) >= 0.4)
		return samePlace || picked || subject >= 0.5 || b.Cites > 0 || sameTicket || mine.Outcome == theirs.Outcome
	case subject >= 0.75 || b.Cites > 0 && b.Message >= 0.3:
		return b.Lines >= 0.25 || b.Edit >= 0.35
	case picked || subject >= 0.4 || b.Cites > 0 || sameTicket:
		return b.Paths > 0 && (b.Lines >= 0.5 || b.Edit >= 0.7 && b.Lines >= 0.25)
	}
	return false
}

var stockWords = sync.OnceValue(func() []terms.Term {
	return terms.Of("merge commit fork pull request branch main master into fix bug bugfix security update change patch backport port chore hotfix cve ghsa")
})

// subjectWords returns the words of a subject that are particular to it. Different fixes share "Merge commit from fork" or "Update parser.c".
func subjectWords(x *history.Index, commit int) []terms.Term {
	subject := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return ' ' // A backport has its own pull request and branch.
		}
		return r
	}, x.Subject(commit))
	words := slices.DeleteFunc(terms.Of(subject), func(word terms.Term) bool { return terms.IsFiller(word) || terms.Has(stockWords(), word) })
	own := slices.DeleteFunc(slices.Clone(words), func(word terms.Term) bool {
		return slices.ContainsFunc(x.Touched(commit), func(path int32) bool { return terms.Has(x.PathWords(path), word) })
	})
	if len(own) < 2 {
		return nil
	}
	return words
}

// SaysRevert reports whether a commit's message speaks of taking something back.
func SaysRevert(x *history.Index, commit int) bool {
	return terms.Shared(x.Words(commit), revertWords()) > 0
}

var revertWords = sync.OnceValue(func() []terms.Term { return terms.Of("revert undo rollback backout") })

// Undoes reports whether the commit takes back an earlier one. It does not look at the graph.
func (c *Candidate) Undoes(x *history.Index, earlier *Candidate) bool {
	lines, undoing := c.Digest.Lines(), earlier.Digest.Undoing()
	declared := SaysRevert(x, c.Commit)
	if len(lines) == 0 || len(undoing) == 0 {
		return declared && strings.Contains(x.Message(c.Commit), "reverts commit "+x.ID(earlier.Commit))
	}
	// A line that the commit takes out and puts in again has only moved.
	kept := earlier.Digest.Lines()
	moved := terms.Shared(lines, kept) - terms.Shared(undoing, kept)
	undone := Share(terms.Shared(lines, undoing)-max(0, moved), len(undoing))
	// Without a word of it, a commit that also writes much else has more likely rewritten the code.
	return declared && undone >= 0.5 || undone >= 0.9 && terms.Overlap(lines, undoing) >= 0.7
}

// Repeats reports whether the commit changes the lines of an earlier one, as when a reverted change lands again.
func (c *Candidate) Repeats(earlier *Candidate) bool {
	return Share(terms.Shared(c.Digest.Lines(), earlier.Digest.Lines()), len(earlier.Digest.Lines())) >= 0.8
}

func speaksOfRepair(words []terms.Term) bool {
	marks := terms.MarksOf(words...)
	return marks.Has(terms.Fault) || marks.Has(terms.Harden)
}

var tidyWords = sync.OnceValue(func() []terms.Term {
	return terms.Of("refactor rename cleanup tidy typo docs style reformat lint polish")
})

// onlyTidies reports whether a commit's subject opens with a word of housekeeping, and its message speaks of no repair.
func onlyTidies(x *history.Index, commit int) bool {
	opening := terms.Append(nil, x.Subject(commit))
	return terms.Shared(terms.Set(opening[:min(len(opening), 2)]), tidyWords()) > 0 && !speaksOfRepair(x.Words(commit))
}
