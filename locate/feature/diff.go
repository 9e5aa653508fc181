package feature

import (
	"context"
	"slices"

	"qtr/locate/history"
	"qtr/locate/terms"
)

// A Candidate is a commit with its features.
type Candidate struct {
	Commit int
	Features
	Digest *history.Digest
	// Windows has a bit for each of the query's firm windows that holds the commit, and KinWindows for its twins too.
	Windows, KinWindows uint32
	// Unreleased says that the repository has releases, and that no final one holds the commit or a twin.
	Unreleased bool
	// Tidies says that the commit calls itself housekeeping.
	Tidies bool
}

// Features are all that ranking 0 sees.
type Features struct {
	Indexed
	Diff
	Meaning
}

// Diff are the features that need a commit's diff.
type Diff struct {
	// The advisory's words by where they occur, each weighted by its rarity.
	InChanged, InAdded, InRemoved, InSection, InHunks, InTests, InNotes float32 `trend:"+"`
	// Anywhere is in the message, paths or diff. BestHunk is the one hunk that matches best, however long the diff.
	Anywhere, BestHunk, Density, RarestInCode float32 `trend:"+"`
	// The same over the best on the shortlist.
	ChangedShare, HunksShare, AnywhereShare, BestHunkShare, NotesShare, TestsShare float32 `trend:"+"`
	// The advisory's identifiers, likewise weighted.
	SymbolsChanged, SymbolsInSection, SymbolsAround, SymbolsInTests float32 `trend:"+"`
	AddsName, AddsTicket                                            float32 `trend:"+"`

	// The kind of edit, in source files.
	AddedLines, RemovedLines, Hunks, Growth, CommentShare, NewFiles, NewWords float32
	AddedTestLines, AddedNoteLines, AllAdded, AllRemoved                      float32
	Comparisons, Guards, Bails                                                float32
	// The share of hunks that bring in words of the weakness's usual repair, and the count of such words and of others.
	RepairHunks, RepairWords, SecurityWords, FaultWords, HardenWords float32 `trend:"+"`

	// The shares of the advisory's words, by weight, and of its identifiers that the commit has anywhere.
	// Unlike a share of the best on the shortlist, they stay low in a history that lacks the fix.
	WordsCovered, SymbolsCovered float32 `trend:"+"`
}

// MeasureDiffs reads the candidates' diffs and fills in their Digest and Diff.
func (q *Query) MeasureDiffs(ctx context.Context, candidates []*Candidate) error {
	commits := make([]int, len(candidates))
	for i, candidate := range candidates {
		commits[i] = candidate.Commit
	}
	digests, err := q.Index.Digests(ctx, commits)
	if err != nil {
		return err
	}
	// A word that every diff on the shortlist has tells them no more apart than a common one.
	places := make([][]place, len(candidates))
	uses := make([]int, len(q.Words))
	for i, digest := range digests {
		places[i] = q.findWords(commits[i], digest)
		for word, where := range places[i] {
			uses[word] += int(min(1, where))
		}
	}
	weights := make([]float32, len(q.Words))
	for word := range weights {
		weights[word] = rarity(uses[word], len(candidates)) * min(q.Weights[word], 8) / 8
	}
	var best Diff
	for i, c := range candidates {
		c.Digest = digests[i]
		q.measureWords(places[i], weights, &c.Diff)
		q.measureHunks(c.Digest, weights, &c.Diff)
		best.InChanged, best.InHunks, best.Anywhere = max(best.InChanged, c.InChanged), max(best.InHunks, c.InHunks), max(best.Anywhere, c.Anywhere)
		best.BestHunk, best.InNotes, best.InTests = max(best.BestHunk, c.BestHunk), max(best.InNotes, c.InNotes), max(best.InTests, c.InTests)
	}
	for _, c := range candidates {
		c.ChangedShare, c.HunksShare, c.AnywhereShare = Share(c.InChanged, best.InChanged), Share(c.InHunks, best.InHunks), Share(c.Anywhere, best.Anywhere)
		c.BestHunkShare, c.NotesShare, c.TestsShare = Share(c.BestHunk, best.BestHunk), Share(c.InNotes, best.InNotes), Share(c.InTests, best.InTests)
	}
	return nil
}

// A place is a set of the parts of a commit in which a word occurs. The first four are the sides of source hunks.
type place uint8

const (
	inAdded place = 1 << iota
	inRemoved
	inContext
	inSection
	inTests
	inNotes
	inHeading
)

func (q *Query) findWords(commit int, digest *history.Digest) []place {
	places := make([]place, len(q.Words))
	mark := func(set []terms.Term, where place) {
		for _, term := range set {
			if i := q.Position(term); i >= 0 {
				places[i] |= where
			}
		}
	}
	mark(q.Index.Words(commit), inHeading)
	for _, path := range q.Index.Touched(commit) {
		mark(q.Index.PathWords(path), inHeading)
	}
	for i, hunk := range digest.Hunks() {
		switch hunk.Kind {
		case history.Source:
			for side := range history.Sides {
				mark(digest.Words(i, side), 1<<side)
			}
		case history.Test:
			mark(digest.Words(i, history.Added), inTests)
		default:
			mark(digest.Words(i, history.Added), inNotes)
		}
	}
	return places
}

func (q *Query) measureWords(places []place, weights []float32, f *Diff) {
	const changed, hunks = inAdded | inRemoved, inAdded | inRemoved | inContext | inSection
	if len(q.Symbols) == 0 {
		f.SymbolsCovered = unknown
	}
	for word, where := range places {
		if where == 0 {
			continue
		}
		f.WordsCovered += q.Weights[word] / q.allWeight
		in := func(parts place) float32 { return weights[word] * Flag(where&parts != 0) }
		f.InChanged, f.InAdded, f.InRemoved = f.InChanged+in(changed), f.InAdded+in(inAdded), f.InRemoved+in(inRemoved)
		f.InSection, f.InHunks = f.InSection+in(inSection), f.InHunks+in(hunks)
		f.InTests, f.InNotes, f.Anywhere = f.InTests+in(inTests), f.InNotes+in(inNotes), f.Anywhere+weights[word]
		f.RarestInCode = max(f.RarestInCode, in(hunks))
		if terms.Has(q.Symbols, q.Words[word]) {
			f.SymbolsCovered += 1 / float32(len(q.Symbols))
			f.SymbolsChanged, f.SymbolsInSection = f.SymbolsChanged+in(changed), f.SymbolsInSection+in(inSection)
			f.SymbolsAround, f.SymbolsInTests = f.SymbolsAround+in(hunks), f.SymbolsInTests+in(inTests|inNotes)
		}
	}
}

func (q *Query) measureHunks(digest *history.Digest, weights []float32, f *Diff) {
	f.AddsName, f.AddsTicket = Flag(terms.Shared(digest.Tickets(), q.Names) > 0), Flag(terms.Shared(digest.Tickets(), q.Tickets) > 0)
	var fresh, allFresh []terms.Term
	var comments, size float32
	for i, hunk := range digest.Hunks() {
		added, removed := digest.Words(i, history.Added), digest.Words(i, history.Removed)
		f.AllAdded, f.AllRemoved = f.AllAdded+float32(hunk.Added), f.AllRemoved+float32(hunk.Removed)
		f.AddedTestLines += float32(hunk.Added) * Flag(hunk.Kind == history.Test)
		f.AddedNoteLines += float32(hunk.Added) * Flag(hunk.Kind == history.Notes)
		if hunk.Kind != history.Source {
			continue
		}
		f.Hunks++
		f.AddedLines, f.RemovedLines = f.AddedLines+float32(hunk.Added), f.RemovedLines+float32(hunk.Removed)
		f.NewFiles += Flag(hunk.NewFile)
		f.Comparisons += float32(hunk.Comparisons)
		comments += float32(hunk.Comments)
		size += float32(len(added) + len(removed))

		fresh = slices.DeleteFunc(append(fresh[:0], added...), func(term terms.Term) bool { return terms.Has(removed, term) })
		allFresh = append(allFresh, fresh...)
		marks := terms.MarksOf(fresh...)
		f.Guards, f.Bails, f.RepairHunks = f.Guards+Flag(marks.Has(terms.Guard)), f.Bails+Flag(marks.Has(terms.Bail)), f.RepairHunks+Flag(marks&q.Weaknesses != 0)
		score := q.weigh(fresh, weights) + q.weigh(removed, weights) + q.weigh(digest.Words(i, history.Section), weights) + q.weigh(digest.Words(i, history.Context), weights)/2
		f.BestHunk = max(f.BestHunk, score/(1+float32(len(fresh)+len(removed))/150))
	}
	allFresh = terms.Set(allFresh)
	f.NewWords, f.RepairWords = float32(len(allFresh)), float32(terms.Marked(allFresh, q.Weaknesses))
	f.SecurityWords, f.FaultWords = float32(terms.Marked(allFresh, 1<<terms.Security)), float32(terms.Marked(allFresh, 1<<terms.Fault))
	f.HardenWords = float32(terms.Marked(allFresh, 1<<terms.Harden))
	f.Guards, f.Bails, f.RepairHunks = Share(f.Guards, f.Hunks), Share(f.Bails, f.Hunks), Share(f.RepairHunks, f.Hunks)
	f.Growth, f.CommentShare = Share(f.AddedLines, f.AddedLines+f.RemovedLines), Share(comments, f.AddedLines+f.RemovedLines)
	f.Density = f.InHunks / log(10+size)
}
