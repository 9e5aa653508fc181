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
	type item struct {
		*Ranked
		// byID is the place in the order of IDs, and first that of the first candidate with the same change.
		tier, byID, first int
	}
	items, unsorted := make([]item, len(ranked)), slices.Clone(ranked)
	for i := range items {
		items[i] = item{Ranked: &unsorted[i], tier: unsorted[i].tier()}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(a.ID, b.ID), a.Index-b.Index) })
	firstOf := map[string]int{}
	for i := range items {
		it := &items[i]
		if it.byID, it.first = i, i; it.Err != nil {
			continue
		}
		if first, seen := firstOf[changes[it.Index]]; seen {
			it.first, it.SameAs = first, items[first].ID
		} else {
			firstOf[changes[it.Index]] = i
		}
	}
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(a.tier-b.tier, cmp.Compare(b.Score, a.Score), a.first-b.first, a.byID-b.byID)
	})
	rank := 0
	for i, it := range items {
		if i == 0 || it.first != items[i-1].first {
			rank++
		}
		if ranked[i] = *it.Ranked; it.Err == nil {
			ranked[i].Rank = rank
		}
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
