package locate

import (
	"slices"
	"strings"

	"qtr/locate/history"
)

// An end is a commit of a fix, at which a range may end.
type end struct {
	commit int
	change *change
	after  history.Descendants
}

// holdsAt reports whether a commit has the end in its history, and none of its reverts.
func (e end) holdsAt(commit int) bool {
	return e.after.Has(commit) && !e.change.isRevertedAt(e.commit, commit)
}

// endRanges ends the affected range on each line of history: at a change's first copy there, unless a further part of the fix follows.
func (r ranking) endRanges(changes []*change, result *Result) {
	x := r.Index
	ends := r.standingEnds(changes, result)
	// A line that lacks a surer part of the fix is not fixed.
	complete := slices.DeleteFunc(slices.Clone(ends), func(e end) bool {
		return slices.ContainsFunc(ends, func(later end) bool {
			return slices.Index(changes, later.change) < slices.Index(changes, e.change) &&
				slices.ContainsFunc(ends, func(part end) bool { return part.change == e.change && part.holdsAt(later.commit) })
		})
	})
	first := slices.DeleteFunc(slices.Clone(complete), func(e end) bool {
		return slices.ContainsFunc(complete, func(earlier end) bool {
			return earlier.change == e.change && earlier.commit != e.commit && earlier.holdsAt(e.commit)
		})
	})
	result.Fixed = []string{}
	for _, e := range first {
		if slices.ContainsFunc(first, func(later end) bool { return later.commit != e.commit && e.holdsAt(later.commit) }) {
			continue
		}
		result.Fixed = append(result.Fixed, x.ID(e.commit))
		for _, v := range e.change.reverts {
			if e.after.Has(v.commit) && !slices.Contains(result.Reintroduced, x.ID(v.commit)) {
				result.Reintroduced = append(result.Reintroduced, x.ID(v.commit))
				result.warn("%s reverts the fix %s, so the flaw is back from there", r.short(v.commit), r.short(e.commit))
			}
		}
	}
	r.matchReleases(first, result)
}

// standingEnds lists the commits of the fixes, but for those that were reverted before anything held them.
func (r ranking) standingEnds(changes []*change, result *Result) []end {
	const maxEnds = 128
	x := r.Index
	shipped := []int{x.Head()}
	for _, release := range x.Releases {
		if release.Final() {
			shipped = append(shipped, release.Commit)
		}
	}
	var ends []end
	for _, c := range changes {
		for _, commit := range c.commits() {
			if !c.isFix || len(ends) == maxEnds {
				break
			}
			e := end{commit, c, x.Descendants(commit)}
			holders := shipped
			if !slices.ContainsFunc(shipped, e.after.Has) {
				holders = x.Tips()
			}
			if i := slices.IndexFunc(c.reverts, func(v revert) bool { return v.of == commit }); i >= 0 && !slices.ContainsFunc(holders, e.holdsAt) {
				result.warn("%s fixes nothing: %s reverted the fix before any release", r.short(commit), r.short(c.reverts[i].commit))
			} else {
				ends = append(ends, e)
			}
		}
	}
	return ends
}

// matchReleases gives each release that the advisory names its last commit of the fix, or says that it has none.
func (r ranking) matchReleases(ends []end, result *Result) {
	x := r.Index
	result.FixedReleases = []FixedRelease{}
	var untagged, unfixed []string
	for _, named := range r.FixedReleases {
		release := FixedRelease{Version: named.Name}
		if named.Release == history.None {
			untagged = append(untagged, named.Name)
		} else {
			release.Tag = x.Releases[named.Release].Tag
			last := history.None
			for _, e := range ends {
				if e.holdsAt(x.Releases[named.Release].Commit) {
					last = max(last, e.commit)
				}
			}
			if last == history.None {
				unfixed = append(unfixed, named.Name)
			} else {
				release.Commit = x.ID(last)
			}
		}
		result.FixedReleases = append(result.FixedReleases, release)
	}
	if len(unfixed) > 0 {
		result.warn("no fix found in %s, which the advisory gives as fixed", strings.Join(unfixed, ", "))
	}
	if len(untagged) > 0 {
		result.warn("no tag found for %s, which the advisory gives as fixed", strings.Join(untagged, ", "))
	}
}
