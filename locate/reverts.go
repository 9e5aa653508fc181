package locate

import (
	"context"
	"slices"
	"strings"

	"qtr/locate/feature"
	"qtr/locate/history"
)

// A revert is a commit that takes back another.
type revert struct {
	commit, of int
	after      history.Descendants
}

// isRevertedAt reports whether a commit's history has a revert of a member.
func (c *change) isRevertedAt(member, commit int) bool {
	return slices.ContainsFunc(c.reverts, func(v revert) bool { return v.of == member && v.after.Has(commit) })
}

// findReverts looks for the commits that take a fix back. One that lands it again joins the change.
func (r ranking) findReverts(ctx context.Context, c *change, changes []*change) error {
	x := r.Index
	var suspects []int
	for _, member := range c.commits() {
		suspects = append(suspects, r.suspects(member)...)
	}
	later, err := r.read(ctx, suspects)
	for _, next := range later {
		for _, member := range c.members {
			if next.Undoes(x, member) && x.Holds(next.Commit, member.Commit) && !c.isRevertedAt(member.Commit, next.Commit) {
				c.reverts = append(c.reverts, revert{next.Commit, member.Commit, x.Descendants(next.Commit)})
			}
		}
		landsAgain := slices.ContainsFunc(c.members, next.Repeats) && slices.ContainsFunc(c.reverts, func(v revert) bool { return v.after.Has(next.Commit) })
		if !landsAgain || slices.Contains(c.commits(), next.Commit) {
			continue
		}
		switch other := slices.IndexFunc(changes, func(other *change) bool { return slices.Contains(other.commits(), next.Commit) }); {
		case other < 0:
			c.members = append(c.members, next)
		case other > slices.Index(changes, c):
			c.members = append(c.members, changes[other].members...)
			changes[other].members, changes[other].isFix = nil, false
		}
	}
	return err
}

// shareReverts lets a lasting revert of a linked or surer part of a fix count against the other parts before it.
func (r ranking) shareReverts(changes []*change) {
	for i, reverted := range changes {
		for _, v := range slices.Clone(reverted.reverts) {
			if slices.ContainsFunc(reverted.commits(), v.after.Has) {
				continue
			}
			for j, c := range changes {
				for _, member := range c.commits() {
					if c.isFix && (j > i || j < i && r.isLinked(reverted.head)) && r.Index.Holds(v.commit, member) && !c.isRevertedAt(member, v.commit) && member != v.commit {
						c.reverts = append(c.reverts, revert{v.commit, member, v.after})
					}
				}
			}
		}
	}
}

// suspects picks, by the index, the later commits on a commit's files whose diffs may undo or repeat it: those on the shortlist,
// reverts that refer to it and, before the next release, any revert and the first few that touch all of the files.
func (r ranking) suspects(commit int) []int {
	const maxDeclared, maxSilent = 24, 12
	x := r.Index
	own := slices.DeleteFunc(slices.Clone(x.Touched(commit)), func(touched int32) bool { return x.PathKind(touched) != history.Source })
	if len(own) == 0 {
		own = x.Touched(commit)
	}
	refersToIt := func(next int) bool {
		b := feature.BondOf(x, commit, next)
		return b.Cites+b.SharedTicket > 0 || b.Message >= 0.2 || strings.Contains(x.Message(next), x.Subject(commit))
	}
	after := x.Descendants(commit)
	var suspects []int
	declared, silent := 0, 0
	for next := commit + 1; next < x.Len(); next++ {
		if !after.Has(next) || len(x.Parents(next)) > 1 {
			continue
		}
		shared := 0
		for _, touched := range x.Touched(next) {
			if slices.Contains(own, touched) {
				shared++
			}
		}
		sameRelease := x.Place(next).Release == x.Place(commit).Release
		switch {
		case shared == 0:
			continue
		case r.isListed(next):
		case declared < maxDeclared && feature.SaysRevert(x, next) && (sameRelease || refersToIt(next)):
			declared++
		case silent < maxSilent && sameRelease && shared == len(own) && x.Facts(next).Files <= x.Facts(commit).Files+2:
			silent++
		default:
			continue
		}
		suspects = append(suspects, next)
	}
	return suspects
}
