package locate

import (
	"fmt"
	"slices"
	"strings"

	"qtr/locate/feature"
	"qtr/locate/history"
)

// chooseFixes marks the changes that are linked or likely, less those that the history speaks against. It returns warnings.
func (r ranking) chooseFixes(changes []*change) (warnings []string) {
	hasRange := len(r.Windows) > 0 && r.Windows[0].Role <= feature.LastAffected
	for _, c := range changes {
		head, linked, likely := c.members[0], r.isLinked(c.head), r.isLikely(c.head)
		c.isFix = linked || likely
		// Advisories also link the commit that brought the flaw in. And if the tags stop short of the fixed release, all are affected.
		doubted := !likely || !linked && head.Untagged == 1 && head.NamesAdvisory == 0
		if c.isFix && doubted && hasRange && head.AlreadyAffected == 1 {
			c.isFix = false
			warnings = append(warnings, fmt.Sprintf("%s is not taken for the fix, since the releases that the advisory gives as affected hold it", r.short(head.Commit)))
		}
	}
	for _, c := range changes {
		if c.isFix {
			r.weighRevert(c, changes)
		}
	}
	for i, c := range changes {
		if c.isFix && slices.ContainsFunc(changes[:i], func(better *change) bool { return better.isFix && r.addsNothing(c, better) }) {
			c.isFix = false
		}
	}
	return warnings
}

// weighRevert settles a likely change that undoes another. A revert shares the words of what it undoes,
// so they do not tell whether it took a flaw out or a fix.
func (r ranking) weighRevert(c *change, changes []*change) {
	x, head := r.Index, c.members[0]
	for i, earlier := range r.Candidates {
		if earlier.Commit >= head.Commit || !head.Undoes(x, earlier) || feature.SaysRevert(x, earlier.Commit) || !x.Holds(head.Commit, earlier.Commit) {
			continue
		}
		shipped := x.Place(earlier.Commit).Release != x.Place(head.Commit).Release
		c.isFix = r.isLinked(c.head) || head.NamesAdvisory > earlier.NamesAdvisory ||
			shipped && !r.isLinked(i) && earlier.NamesAdvisory == 0 && (earlier.AlreadyAffected > 0 || !r.isLikely(i) && !(earlier.KinInWindow > 0))
		unsure := shipped && !r.isLinked(i) && !(earlier.KinInWindow > 0) && r.scores()[c.head] > r.scores()[i]
		for _, undone := range changes {
			if (c.isFix || unsure) && slices.Contains(undone.members, earlier) {
				undone.isFix = false
			}
		}
		return
	}
}

// addsNothing reports whether a change follows a better one without being a further part of it.
func (r ranking) addsNothing(c, better *change) bool {
	x, head := r.Index, c.members[0]
	follows := func(commit int) bool {
		return slices.ContainsFunc(better.members, func(member *feature.Candidate) bool { return x.Holds(commit, member.Commit) })
	}
	if parents := x.Parents(head.Commit); len(parents) > 1 && !follows(int(parents[0])) && follows(head.Commit) {
		return true // It only merges the better one into another branch.
	}
	if head.SourceFiles+head.SupportFiles == 0 && better.members[0].SourceFiles > 0 {
		return true // It is the release note or the test.
	}
	if r.isLinked(c.head) {
		return false
	}
	// To move the end of a range away from a better commit takes more than an even chance.
	const sure = 0.85
	return follows(head.Commit) && r.scores()[c.head] < sure || slices.ContainsFunc(r.FixedReleases, func(release feature.FixedRelease) bool {
		return release.Release != history.None && follows(x.Releases[release.Release].Commit) && x.Holds(head.Commit, x.Releases[release.Release].Commit)
	})
}

// An end is a commit of a fix, at which a range may end.
type end struct {
	commit int
	change *change
	after  history.Descendants
}

// holdsAt reports whether a commit has the end in its history, and none of its reverts.
func (e end) holdsAt(commit int) bool {
	return e.after.Has(commit) && !slices.ContainsFunc(e.change.reverts, func(v revert) bool { return v.of == e.commit && v.after.Has(commit) })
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
				result.Warnings = append(result.Warnings, fmt.Sprintf("%s reverts the fix %s, so the flaw is back from there", r.short(v.commit), r.short(e.commit)))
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
				result.Warnings = append(result.Warnings, fmt.Sprintf("%s was reverted by %s before any release, so it fixes nothing", r.short(commit), r.short(c.reverts[i].commit)))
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
		result.Warnings = append(result.Warnings, fmt.Sprintf("no fix found in %s, which the advisory gives as fixed", strings.Join(unfixed, ", ")))
	}
	if len(untagged) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("no tag found for %s, which the advisory gives as fixed", strings.Join(untagged, ", ")))
	}
}
