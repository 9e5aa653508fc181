package locate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
)

// A ranking is a scored shortlist.
type ranking struct {
	*rank.Case
	ranker rank.Ranker
	stages []rank.Stage
	linked []int
}

// A change is a candidate, by its position on the shortlist, with all the commits that make it, its own first.
type change struct {
	head    int
	commits []int
}

func (r ranking) scores() []float64 { return r.stages[len(r.stages)-1].Scores }

func (r ranking) isLinked(candidate int) bool {
	return slices.Contains(r.linked, r.Candidates[candidate].Commit)
}

func (r ranking) isLikely(candidate int) bool {
	return r.isLinked(candidate) || r.scores()[candidate] >= likely
}

// changes groups the copies and returns the top changes and any further likely ones, the linked ones first.
func (r ranking) changes(top int) []change {
	order := rank.Order(r.scores())
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(feature.Flag(r.isLinked(j)), feature.Flag(r.isLinked(i))) })
	var changes []change
	taken := map[int]bool{}
	take := func(into *change, commit int) {
		for _, commit := range append([]int{commit}, r.Index.Twins(commit)...) {
			if !taken[commit] {
				taken[commit], into.commits = true, append(into.commits, commit)
			}
		}
	}
	for _, i := range order {
		candidate := r.Candidates[i]
		if taken[candidate.Commit] {
			continue
		}
		if same := slices.IndexFunc(changes, func(c change) bool { return candidate.Bond(r.Index, r.Candidates[c.head]).Copy() }); same >= 0 {
			take(&changes[same], candidate.Commit)
		} else if len(changes) < top || r.isLikely(i) {
			changes = append(changes, change{head: i})
			take(&changes[len(changes)-1], candidate.Commit)
		}
	}
	return changes
}

func (r ranking) describe(c change) Commit {
	x, head := r.Index, c.commits[0]
	commit := Commit{
		SHA: x.ID(head), Score: math.Round(r.scores()[c.head]*1e4) / 1e4, Subject: x.Subject(head), Linked: r.isLinked(c.head),
		Date: time.Unix(x.Facts(head).Committed, 0).UTC().Format(time.DateOnly), Reasons: r.reasons(c.head), Copies: []string{},
	}
	var releases []int32
	for _, member := range slices.Sorted(slices.Values(c.commits)) {
		if member != head {
			commit.Copies = append(commit.Copies, x.ID(member))
		}
		if release := x.Place(member).Release; release != history.None {
			if releases = append(releases, release); member == head {
				commit.Release = x.Releases[release].Tag
			}
		}
	}
	for _, release := range slices.Compact(slices.Sorted(slices.Values(releases))) {
		commit.Releases = append(commit.Releases, x.Releases[release].Tag)
	}
	return commit
}

// fixed ends the affected range on each line of history: at a change's first copy there, unless a further part of the fix follows.
func (r ranking) fixed(changes []change) []string {
	const maxCommits = 64
	var commits [][]int
	var owners []int
	for owner, c := range changes {
		for _, commit := range c.commits {
			if r.isLikely(c.head) && len(commits) < maxCommits {
				commits, owners = append(commits, []int{commit}), append(owners, owner)
			}
		}
	}
	reach := r.Index.Reach(commits...)
	precedes := func(i, j int) bool { return i != j && reach[commits[i][0]]>>j&1 != 0 }
	repeats := make([]bool, len(commits))
	for i := range commits {
		for j := range commits {
			repeats[i] = repeats[i] || owners[i] == owners[j] && precedes(j, i)
		}
	}
	fixed := []string{}
	for i := range commits {
		last := !repeats[i]
		for j := range commits {
			last = last && (repeats[j] || !precedes(i, j))
		}
		if last {
			fixed = append(fixed, r.Index.ID(commits[i][0]))
		}
	}
	return fixed
}

func (r ranking) warnings(absentLinks int) []string {
	var warnings []string
	if r.Advisory.Withdrawn {
		warnings = append(warnings, "the advisory has been withdrawn")
	}
	if absentLinks > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the commits that the advisory links are on no branch or tag of this repository", absentLinks))
	}
	partial := 0
	for _, candidate := range r.Candidates {
		if candidate.Digest.Partial {
			partial++
		}
	}
	if partial > 0 {
		warnings = append(warnings, fmt.Sprintf("the clone lacks file contents, so %d of the %d shortlisted commits were judged without their whole diff", partial, len(r.Candidates)))
	}
	if len(r.Unanswered) > 0 {
		warnings = append(warnings, fmt.Sprintf("the LLM left %d questions unanswered, which count for nothing: %v", len(r.Unanswered), r.Unanswered[0]))
	}
	return warnings
}
