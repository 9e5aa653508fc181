package qa

import (
	"cmp"
	"slices"
)

// Order sorts results best first, and sets their Rank and SameAs. changes[r.Index] identifies the change of a result r.
//
// Scores with and without a review are not alike, so unreviewed candidates come after those that a
// review kept and before those that it dropped. Flagged ones follow, and errors. Candidates that make
// the same change stay together and share a rank. Ties go by ID.
func Order(ranked []Ranked, changes []string) {
	slices.SortFunc(ranked, func(a, b Ranked) int { return cmp.Or(cmp.Compare(a.ID, b.ID), a.Index-b.Index) })
	// first is where each change first appears in the order of IDs.
	first := map[string]int{}
	for i := range ranked {
		r := &ranked[i]
		if r.Err != nil {
			continue
		}
		if at, seen := first[changes[r.Index]]; seen {
			r.SameAs = ranked[at].ID
		} else {
			first[changes[r.Index]] = i
		}
	}
	slices.SortStableFunc(ranked, func(a, b Ranked) int {
		return cmp.Or(a.tier()-b.tier(), cmp.Compare(b.Score, a.Score), first[changes[a.Index]]-first[changes[b.Index]])
	})
	rank := 0
	for i := 0; i < len(ranked) && ranked[i].Err == nil; i++ {
		if i == 0 || changes[ranked[i].Index] != changes[ranked[i-1].Index] {
			rank++
		}
		ranked[i].Rank = rank
	}
}

func (r *Ranked) tier() int {
	switch {
	case r.Err != nil:
		return 4
	case r.Flagged():
		return 3
	case !slices.Contains(r.Basis, ReviewBasis):
		return 1
	case r.Verdict == Drop:
		return 2
	}
	return 0
}
