package locate

import (
	"math"
	"math/rand/v2"

	"qtr/locate/history"
	"qtr/locate/rank"
)

// A Cut says where a task's history ends. A ranker that has only seen whole histories finds a fix in any.
type Cut string

// The cuts. Each leaves one branch, with the tags that lie on it.
const (
	// Uncut keeps every branch and tag.
	Uncut Cut = ""
	// BeforeFix ends just before the first fix or copy of it.
	BeforeFix Cut = "before"
	// AtFix ends with the first fix.
	AtFix Cut = "after"
	// BeforeRelease ends anywhere between the first fix and its release.
	BeforeRelease Cut = "unreleased"
	// AtRelease ends with the release of the first fix.
	AtRelease Cut = "released"
)

// tip returns the last commit of the cut history, or None if there is no such cut.
func (c Cut) tip(x *history.Index, labels map[int]rank.Label, random *rand.Rand) int {
	first, fix := x.Len(), x.Len()
	for commit, label := range labels {
		if first = min(first, commit); label == rank.Fix {
			fix = min(fix, commit)
		}
	}
	release := x.Place(fix).Release
	switch {
	case c == BeforeFix && len(x.Parents(first)) > 0:
		return int(x.Parents(first)[0])
	case c == AtFix:
		return fix
	case c == AtRelease && release != history.None:
		return x.Releases[release].Commit
	case c == BeforeRelease:
		var later []int
		after := x.Descendants(fix)
		for commit := fix; commit < x.Len(); commit++ {
			if after.Has(commit) && x.Place(commit).Release == release && (commit == fix || release == history.None || commit != x.Releases[release].Commit) {
				later = append(later, commit)
			}
		}
		// One commit more, ten and a hundred are about as likely.
		return later[int(math.Pow(float64(len(later)+1), random.Float64()))-1]
	}
	return history.None
}
