package locate

import (
	"cmp"
	"context"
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
	members feature.Change
	// isFix says that the change is taken for the fix or a part of it.
	isFix bool
	// reverts are the commits that take a member back. They are searched for only if isFix.
	reverts []revert
}

func (c *change) commits() []int {
	var commits []int
	for _, member := range c.members {
		commits = append(commits, member.Commit)
	}
	return commits
}

// Answer turns a ranker's stages into a result that lists the top changes. The commits that the advisory links come first.
func Answer(ctx context.Context, c *rank.Case, ranker rank.Ranker, stages []rank.Stage, linked []int, top int) (*Result, error) {
	r := ranking{c, ranker, stages, linked}
	changes, err := r.changes(ctx, top)
	if err != nil {
		return nil, err
	}
	result := &Result{Advisory: c.Advisory.ID, Warnings: r.warnings()}
	if err := r.chooseFixes(ctx, changes, result); err != nil {
		return nil, err
	}
	r.endRanges(changes, result)
	for _, change := range changes {
		if len(result.Commits) < top && len(change.members) > 0 {
			result.Commits = append(result.Commits, r.describe(change))
		}
	}
	return result, nil
}

func (r ranking) scores() []float64 { return r.stages[len(r.stages)-1].Scores }

func (r ranking) isLinked(candidate int) bool {
	return slices.Contains(r.linked, r.Candidates[candidate].Commit)
}

// isLikely needs a probability, which only qtr's own ranker gives.
func (r ranking) isLikely(candidate int) bool {
	staged, calibrated := r.ranker.(*rank.Staged)
	return calibrated && staged.IsLikely(r.Candidates[candidate], r.scores()[candidate])
}

// changes groups the copies and returns the top changes and any further likely ones, the linked ones first.
func (r ranking) changes(ctx context.Context, top int) ([]*change, error) {
	order := rank.Order(r.scores())
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(feature.Flag(r.isLinked(j)), feature.Flag(r.isLinked(i))) })
	var changes []*change
	join := func(candidate *feature.Candidate) bool {
		i := slices.IndexFunc(changes, func(c *change) bool { return c.members.Accepts(r.Index, candidate) })
		if i >= 0 {
			changes[i].members = append(changes[i].members, candidate)
		}
		return i >= 0
	}
	for _, i := range order {
		if !join(r.Candidates[i]) && (len(changes) < top || r.isLinked(i) || r.isLikely(i)) {
			changes = append(changes, &change{head: i, members: feature.Change{r.Candidates[i]}})
		}
	}
	var unlisted []int
	for _, change := range changes {
		for _, member := range change.members {
			unlisted = append(unlisted, slices.DeleteFunc(r.Index.Twins(member.Commit), r.isListed)...)
		}
	}
	twins, err := r.read(ctx, unlisted)
	for _, twin := range twins {
		join(twin)
	}
	return changes, err
}

func (r ranking) isListed(commit int) bool {
	return slices.ContainsFunc(r.Candidates, func(c *feature.Candidate) bool { return c.Commit == commit })
}

// read gives commits with their digests and no features, in the order of history.
func (r ranking) read(ctx context.Context, commits []int) ([]*feature.Candidate, error) {
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	digests, err := r.Index.Digests(ctx, commits)
	if err != nil {
		return nil, err
	}
	read := make([]*feature.Candidate, len(commits))
	for i, commit := range commits {
		read[i] = &feature.Candidate{Commit: commit, Digest: digests[i]}
	}
	return read, nil
}

func (r ranking) describe(c *change) Commit {
	x, head := r.Index, r.Candidates[c.head].Commit
	commit := Commit{
		SHA: x.ID(head), Score: math.Round(r.scores()[c.head]*1e4) / 1e4, Subject: x.Subject(head), Linked: r.isLinked(c.head),
		Date: time.Unix(x.Facts(head).Committed, 0).UTC().Format(time.DateOnly), Reasons: r.reasons(c.head), Copies: []string{},
		Releases: x.FirstReleases(c.commits()),
	}
	for _, member := range slices.Sorted(slices.Values(c.commits()[1:])) {
		commit.Copies = append(commit.Copies, x.ID(member))
	}
	if release := x.Place(head).Release; release != history.None {
		commit.Release = x.Releases[release].Tag
	}
	if i := slices.IndexFunc(c.reverts, func(v revert) bool { return v.of == head }); i >= 0 {
		commit.RevertedBy = x.ID(c.reverts[i].commit)
	}
	return commit
}

// short is a commit's hash as messages give it.
func (r ranking) short(commit int) string { return r.Index.ID(commit)[:12] }

func (r ranking) warnings() []string {
	var warnings []string
	if r.Advisory.Withdrawn {
		warnings = append(warnings, "the advisory has been withdrawn")
	}
	if _, calibrated := r.ranker.(*rank.Staged); !calibrated {
		warnings = append(warnings, "this ranker's scores only order the commits, so only a linked commit is given as fixed")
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
