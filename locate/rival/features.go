// Package rival holds the published rankers that qtr is measured against, rebuilt from their papers.
// Each orders qtr's shortlist, since they need the diff of every commit that they score.
package rival

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
	"qtr/locate/terms"
)

// matches compares one kind of item in a commit and an advisory.
type matches struct{ Count, Share, Unmatched float32 }

func newMatches(count, inCommit, inAdvisory int) matches {
	return matches{float32(count), feature.Share(count, inCommit), float32(max(0, inAdvisory-count))}
}

// sharedWords describes the words that a text shares with the advisory, and how often it has them.
type sharedWords struct{ Count, Share, Max, Sum, Mean, Variance float32 }

func newSharedWords(q *feature.Query, words []terms.Term) sharedWords {
	counts := make([]float32, len(q.Words))
	for _, word := range words {
		if i := q.Position(word); i >= 0 {
			counts[i]++
		}
	}
	var s sharedWords
	var squares float32
	for _, count := range counts {
		s.Count, s.Max, s.Sum, squares = s.Count+min(1, count), max(s.Max, count), s.Sum+count, squares+count*count
	}
	s.Share, s.Mean = feature.Share(s.Count, float32(len(counts))), feature.Share(s.Sum, s.Count)
	s.Variance = max(0, feature.Share(squares, s.Count)-s.Mean*s.Mean)
	return s
}

// common are the features that PatchScout and VCMatch both have.
type common struct {
	NamesCVE, SharesBug float32
	Functions, Files    matches
	Message, Diff       sharedWords
}

// patchScoutRow has PatchScout's features, but for the patch likelihood, which is learnt.
type patchScoutRow struct {
	common
	TypeRelevance float32
}

// vcMatchRow has VCMatch's 37 handcrafted features.
type vcMatchRow struct {
	common
	Paths                              matches
	Added, Removed, Changed            float32
	Issues, URLs, Bugs, CVEs           float32
	Days, TypeWords, TypeShare, Cosine float32
	SameType, CauseOfImpact, OtherType float32
}

// fixFinderRow has FixFinder's features, but for the links to commits, which qtr handles before any ranker.
type fixFinderRow struct {
	NamesCVE, NamesOtherCVE, Hunks, Files, HunkSize, Issues, SharesIssue float32
	PathSimilarity, MessageSimilarity, DiffSimilarity, Distance          float32
}

func known(value float32) float32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return value
}

// diffWords has each word of the changed lines once for each hunk and side.
func diffWords(digest *history.Digest) []terms.Term {
	var words []terms.Term
	for hunk := range digest.Hunks() {
		words = append(append(words, digest.Words(hunk, history.Added)...), digest.Words(hunk, history.Removed)...)
	}
	return words
}

// cosine compares the advisory's words, weighted by rarity, with a set of words.
func cosine(q *feature.Query, set []terms.Term) float32 {
	var squares float32
	for _, weight := range q.Weights {
		squares += weight * weight
	}
	return feature.Share(q.Weigh(set), float32(math.Sqrt(float64(squares)*float64(len(set)))))
}

func newCommon(q *feature.Query, c *feature.Candidate) common {
	var functions []terms.Term
	for hunk := range c.Digest.Hunks() {
		functions = append(functions, c.Digest.Words(hunk, history.Section)...)
	}
	return common{
		NamesCVE: c.NamesAdvisory, SharesBug: feature.Flag(c.SharesTicket > 0),
		Functions: newMatches(terms.Shared(terms.Set(functions), q.Symbols), len(c.Digest.Hunks()), len(q.Symbols)),
		Files:     namedFiles(q, c, 1),
		Message:   newSharedWords(q, terms.Append(nil, q.Index.Message(c.Commit))),
		Diff:      newSharedWords(q, diffWords(c.Digest)),
	}
}

// namedFiles counts the commit's files that the advisory names at least as exactly as level.
func namedFiles(q *feature.Query, c *feature.Candidate, level int) matches {
	count := 0
	for _, touched := range q.Index.Touched(c.Commit) {
		if q.NamesFile(q.Index.Path(touched)) >= level {
			count++
		}
	}
	return newMatches(count, int(c.Files), len(q.Files))
}

// types gives the shares of the message's kinds of weakness that the advisory has too, that may explain its impact, and that are neither.
func types(q *feature.Query, c *feature.Candidate) (same, cause, other float32) {
	own := terms.MarksOf(q.Index.Words(c.Commit)...).Weaknesses()
	same = feature.Share(bits.OnesCount64(uint64(own&q.Weaknesses)), bits.OnesCount64(uint64(own)))
	if own != 0 {
		prose := strings.ToLower(q.Prose)
		impact := slices.ContainsFunc([]string{"denial of service", "crash", "execut"}, func(p string) bool { return strings.Contains(prose, p) })
		cause = (1 - same) * feature.Flag(impact && c.Fault > 0)
		other = 1 - same - cause
	}
	return same, cause, other
}

func newPatchScoutRow(q *feature.Query, c *feature.Candidate) *patchScoutRow {
	same, cause, _ := types(q, c)
	return &patchScoutRow{common: newCommon(q, c), TypeRelevance: same + cause/2}
}

func newVCMatchRow(q *feature.Query, c *feature.Candidate) *vcMatchRow {
	message := strings.ToLower(q.Index.Message(c.Commit))
	typeWords := terms.Of(strings.Join(q.Weaknesses.Names(), " "))
	shared := terms.Shared(typeWords, q.Index.Words(c.Commit))
	row := &vcMatchRow{
		common: newCommon(q, c), Paths: namedFiles(q, c, 3),
		Added: c.AllAdded, Removed: c.AllRemoved, Changed: c.AllAdded + c.AllRemoved,
		Issues: c.Tickets, URLs: float32(strings.Count(message, "://")), Bugs: float32(strings.Count(message, "bug")), CVEs: c.NamesAdvisory + c.NamesOthers,
		Days: max(known(c.Committed), -known(c.Committed)), TypeWords: float32(shared), TypeShare: feature.Share(shared, len(typeWords)),
		Cosine: cosine(q, terms.Set(append(diffWords(c.Digest), q.Index.Words(c.Commit)...))),
	}
	row.SameType, row.CauseOfImpact, row.OtherType = types(q, c)
	return row
}

func newFixFinderRow(q *feature.Query, c *feature.Candidate) *fixFinderRow {
	var names []terms.Term
	for _, touched := range q.Index.Touched(c.Commit) {
		names = append(names, q.Index.PathWords(touched)...)
	}
	hunks := float32(len(c.Digest.Hunks()))
	return &fixFinderRow{
		NamesCVE: c.NamesAdvisory, NamesOtherCVE: min(1, c.NamesOthers), Hunks: hunks, Files: c.Files, HunkSize: feature.Share(c.AllAdded+c.AllRemoved, hunks),
		Issues: min(1, c.Tickets), SharesIssue: feature.Flag(c.SharesTicket > 0),
		PathSimilarity: cosine(q, terms.Set(names)), MessageSimilarity: cosine(q, q.Index.Words(c.Commit)), DiffSimilarity: cosine(q, terms.Set(diffWords(c.Digest))),
		Distance: max(known(c.CommitsBefore), -known(c.CommitsBefore)),
	}
}

// rowsOf measures each candidate, once for a case.
func rowsOf[T any](c *rank.Case, name string, measure func(*feature.Query, *feature.Candidate) *T) [][]float32 {
	if c.Derived[name] == nil {
		rows := make([][]float32, len(c.Candidates))
		for i, candidate := range c.Candidates {
			rows[i] = feature.Row(measure(c.Query, candidate))
		}
		remember(c, name, rows)
	}
	return c.Derived[name]
}

func remember(c *rank.Case, name string, rows [][]float32) {
	if c.Derived == nil {
		c.Derived = map[string][][]float32{}
	}
	c.Derived[name] = rows
}
