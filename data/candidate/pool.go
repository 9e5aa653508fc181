package candidate

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/internal/workspace"
)

// ShareBase moves the patches of one bug to their commonest base, if that leaves the files that they touch as they were.
// Branches that left the trunk at different commits can then be compared. Tests see the other files too,
// so patches whose tests are to be run must not be moved.
func ShareBase(ctx context.Context, all []Parsed) {
	var placed []*Parsed
	for i := range all {
		if all[i].Err == nil && all[i].Source != nil {
			placed = append(placed, &all[i])
		}
	}
	groups := GroupBy(placed, func(p *Parsed) string { return p.Base })
	if len(groups) < 2 {
		return
	}
	slices.SortFunc(groups, func(a, b []*Parsed) int { return cmp.Or(len(b)-len(a), strings.Compare(a[0].Base, b[0].Base)) })
	common := groups[0][0]
	shared, err := common.Source.At(ctx, common.Base)
	if err != nil {
		return // The trial reports it.
	}
	for _, group := range groups[1:] {
		own, err := common.Source.At(ctx, group[0].Base)
		for _, p := range group {
			if err == nil && touchesSameFiles(ctx, p.Patch, own, shared) {
				p.Base = common.Base
			}
		}
	}
}

func touchesSameFiles(ctx context.Context, change *patch.Patch, a, b *workspace.Snapshot) bool {
	onA, errA := a.Apply(ctx, change)
	onB, errB := b.Apply(ctx, change)
	return errA == nil && errB == nil && slices.EqualFunc(onA.Files, onB.Files, func(x, y workspace.File) bool {
		return x.Path == y.Path && bytes.Equal(x.Before, y.Before)
	})
}
