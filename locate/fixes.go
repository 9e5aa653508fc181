package locate

import (
	"context"
	"slices"

	"qtr/locate/feature"
	"qtr/locate/history"
)

// chooseFixes marks the changes that are linked or likely, less those that the history speaks against, and finds their reverts.
func (r ranking) chooseFixes(ctx context.Context, changes []*change, result *Result) error {
	hasRange := len(r.Windows) > 0 && r.Windows[0].Role <= feature.LastAffected
	for _, c := range changes {
		head, linked, likely := c.members[0], r.isLinked(c.head), r.isLikely(c.head)
		c.isFix = linked || likely
		// Advisories also link the commit that brought the flaw in. And if the tags stop short of the fixed release, all are affected.
		doubted := !likely || !linked && head.Untagged == 1 && head.LastRelease != 0 && head.NamesAdvisory == 0
		if c.isFix && doubted && hasRange && head.AlreadyAffected == 1 {
			c.isFix = false
			result.warn("%s is not taken for the fix, since the releases that the advisory gives as affected hold it", r.short(head.Commit))
		}
	}
	for _, c := range changes {
		if c.isFix {
			r.weighRevert(c, changes)
		}
	}
	for i, c := range changes {
		c.isFix = c.isFix && !slices.ContainsFunc(changes[:i], func(better *change) bool { return better.isFix && r.addsNothing(c, better) })
		if !c.isFix {
			continue
		}
		if err := r.findReverts(ctx, c, changes); err != nil {
			return err
		}
	}
	r.shareReverts(changes)
	return nil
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
		return slices.ContainsFunc(better.commits(), func(member int) bool { return x.Holds(commit, member) && !better.isRevertedAt(member, commit) })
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
