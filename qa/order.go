package qa

import (
	"cmp"
	"slices"
)

// Order sorts results best first and numbers them. Candidates that make the same change, as
// SameAs tells, stay together and share a rank. Ties go by ID, never by the order of the input.
func Order(ranked []Ranked) {
	first := func(r *Ranked) string { return cmp.Or(r.SameAs, r.ID) }
	slices.SortFunc(ranked, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(first(&a), first(&b)), cmp.Compare(a.ID, b.ID))
	})
	rank := 0
	for i := range ranked {
		if i == 0 || first(&ranked[i]) != first(&ranked[i-1]) {
			rank++
		}
		ranked[i].Rank = rank
	}
}
