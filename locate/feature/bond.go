package feature

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"qtr/locate/history"
	"qtr/locate/terms"
)

// A Bond is what ties one commit to another.
type Bond struct {
	// Twin is 1 for the index's twins. Lines is the overlap of the changed lines, and Contained the share of the smaller change that the larger has.
	Twin, Lines, Contained float32
	// Message, Paths and Tickets are the overlaps of the messages' words, of the source files' names and of the ids.
	Message, Paths, Tickets float32
	// Adjacent is 1 for parent and child, and Branch for commits of one small merge, or one of them and the merge.
	Adjacent, Branch, Author float32
	// Days lie between the two, by whichever of their dates are closer.
	Days float32
	// Cites is 1 if one message names the other commit.
	Cites float32
	// Edit is the overlap of the words that the diffs bring in and take out. SharedTicket is 1 if the messages have an id in common.
	Edit, SharedTicket float32
}

// isPullRequest reports whether a merge is small enough to say something of each of its commits.
func isPullRequest(x *history.Index, merge int) bool {
	return merge != history.None && x.Place(merge).Brought <= 12
}

// BondOf measures the ties that the index shows between two commits; it leaves out Lines, Contained and Edit.
func BondOf(x *history.Index, a, b int) Bond {
	factsA, factsB := x.Facts(a), x.Facts(b)
	mergeA, mergeB := int(x.Place(a).MergedBy), int(x.Place(b).MergedBy)
	small := func(merge int) bool { return isPullRequest(x, merge) }
	return Bond{
		Twin:     Flag(slices.Contains(x.Twins(a), b)),
		Message:  terms.Overlap(x.Words(a), x.Words(b)),
		Paths:    terms.Overlap(sourceNames(x, a), sourceNames(x, b)),
		Tickets:  terms.Overlap(x.Tickets(a), x.Tickets(b)),
		Adjacent: Flag(slices.Contains(x.Parents(max(a, b)), int32(min(a, b)))),
		Branch:   Flag(small(mergeA) && (mergeA == mergeB || mergeA == b) || small(mergeB) && mergeB == a),
		Author:   Flag(factsA.Author == factsB.Author),
		Days:     min(abs(days(factsA.Committed, factsB.Committed)), abs(days(factsA.Authored, factsB.Authored))),
		Cites:    Flag(cites(x, a, b) || cites(x, b, a)),

		SharedTicket: Flag(terms.Shared(x.Tickets(a), x.Tickets(b)) > 0),
	}
}

// Bond measures all ties to another candidate.
func (c *Candidate) Bond(x *history.Index, other *Candidate) Bond {
	bond := BondOf(x, c.Commit, other.Commit)
	mine, theirs := c.Digest.Lines(), other.Digest.Lines()
	shared := terms.Shared(mine, theirs)
	bond.Lines, bond.Contained = Share(shared, len(mine)+len(theirs)-shared), Share(shared, min(len(mine), len(theirs)))
	bond.Edit = terms.Overlap(c.Digest.Edit(), other.Digest.Edit())
	return bond
}

// Alike reports whether the two commits are probably copies. That serves to rank them; an answer needs a [Change].
func (b Bond) Alike() bool {
	return b.Twin > 0 || b.Paths > 0 && (b.Lines >= 0.8 || b.Lines >= 0.5 && max(b.Message, b.Cites) >= 0.5)
}

// Closeness is 1 for commits of the same moment, and half after three days.
func (b Bond) Closeness() float32 { return 1 / (1 + b.Days/3) }

func sourceNames(x *history.Index, commit int) []terms.Term {
	var names []terms.Term
	for _, touched := range x.Touched(commit) {
		if x.PathKind(touched) == history.Source {
			names = append(names, terms.Hash(path.Base(x.Path(touched))))
		}
	}
	return terms.Set(names)
}

func cites(x *history.Index, citing, cited int) bool {
	revision := x.Facts(cited).Revision
	return strings.Contains(x.Message(citing), x.ID(cited)[:7]) || revision > 9999 && strings.Contains(x.Message(citing), strconv.Itoa(int(revision)))
}
