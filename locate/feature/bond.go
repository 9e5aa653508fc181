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
	// Twin is 1 for evident copies. Lines is the overlap of the changed lines, and Contained the share of the smaller change that the larger has.
	Twin, Lines, Contained float32
	// Message, Paths and Tickets are the overlaps of the messages' words, of the source files' names and of the ids.
	Message, Paths, Tickets float32
	// Adjacent is 1 for parent and child, and Branch for commits of one small merge, or one of them and the merge.
	Adjacent, Branch, Author float32
	// Days lie between the two, by whichever of their dates are closer.
	Days float32
	// Cites is 1 if one message names the other commit.
	Cites float32
}

// BondOf measures the ties that the index shows between two commits; it leaves out Lines and Contained.
func BondOf(x *history.Index, a, b int) Bond {
	factsA, factsB := x.Facts(a), x.Facts(b)
	mergeA, mergeB := int(x.Place(a).MergedBy), int(x.Place(b).MergedBy)
	small := func(merge int) bool { return merge != history.None && x.Place(merge).Brought <= 12 }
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
	}
}

// Bond measures all ties to another candidate.
func (c *Candidate) Bond(x *history.Index, other *Candidate) Bond {
	bond := BondOf(x, c.Commit, other.Commit)
	mine, theirs := c.Digest.Lines(), other.Digest.Lines()
	shared := terms.Shared(mine, theirs)
	bond.Lines, bond.Contained = Share(shared, len(mine)+len(theirs)-shared), Share(shared, min(len(mine), len(theirs)))
	return bond
}

// Copy reports whether the two commits make the same change, as a backport does.
func (b Bond) Copy() bool {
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
