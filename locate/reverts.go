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

// findReverts looks for the commits that take a fix back. One that lands it again joins the change, and leaves any other.
func (r ranking) findReverts(ctx context.Context, c *change, changes []*change) error {
	if !c.isFix {
		return nil
	}
	x := r.Index
	var suspects []int
	for _, member := range c.members {
		suspects = append(suspects, r.suspects(member.Commit)...)
	}
	later, err := r.read(ctx, suspects)
	for _, next := range later {
		for _, member := range c.members {
			stands := end{member.Commit, c, history.Descendants{}}
			if next.Undoes(x, member) {
				if stands.after = x.Descendants(member.Commit); stands.holdsAt(next.Commit) {
					c.reverts = append(c.reverts, revert{next.Commit, member.Commit, x.Descendants(next.Commit)})
				}
			}
		}
		landsAgain := slices.ContainsFunc(c.members, next.Repeats) && slices.ContainsFunc(c.reverts, func(v revert) bool { return v.after.Has(next.Commit) })
		if landsAgain && !slices.Contains(c.commits(), next.Commit) {
			c.members = append(c.members, next)
			for _, other := range changes {
				if other != c && slices.Contains(other.commits(), next.Commit) {
					c.members = append(c.members, slices.DeleteFunc(other.members, func(m *feature.Candidate) bool { return m.Commit == next.Commit })...)
					other.members, other.isFix = nil, false
				}
			}
		}
	}
	return err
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
