package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"qtr/data/advisory"
	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
)

// The default and the limit of Options.Top.
const (
	DefaultTop = 10
	MaxTop     = 200
)

// likely is the score from which a commit is taken for a fix.
const likely = 0.5

// Options are the settings of one search.
type Options struct {
	// Top is how many changes to return; 0 means DefaultTop.
	Top int
	// Judge, if set, has an LLM read the best commits.
	Judge *rank.Judge
}

// A Result lists the changes that may fix an advisory, best first.
type Result struct {
	Advisory string   `json:"advisory"`
	Commits  []Commit `json:"commits"`
	// Fixed are the commits, one for each line of history, after which all of the likely fixes are in.
	Fixed    []string `json:"fixed"`
	Model    string   `json:"model"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Commit is one change, with its backports.
type Commit struct {
	SHA string `json:"sha"`
	// Score is the default model's probability that the commit is a fix. A rival's only orders the commits.
	Score   float64 `json:"score"`
	Subject string  `json:"subject"`
	Date    string  `json:"date"`
	// Linked says that the advisory itself links the commit, which is then put first.
	Linked  bool     `json:"linked"`
	Reasons []Reason `json:"reasons"`
	// Copies are the hashes of the backports, and of a merge that makes the same change.
	Copies []string `json:"copies"`
	// Release is the first release that holds the commit, and Releases has that of each copy too, lowest first.
	Release  string   `json:"release,omitempty"`
	Releases []string `json:"releases,omitempty"`
}

// Locate ranks a repository's commits for an advisory.
func (m *Model) Locate(ctx context.Context, repo *Repository, a *advisory.Advisory, options Options) (*Result, error) {
	top := cmp.Or(options.Top, DefaultTop)
	if top < 0 || top > MaxTop {
		return nil, fmt.Errorf("ask for 1 to %d commits", MaxTop)
	}
	if a.Description == "" {
		return nil, errors.New("the advisory has no description")
	}
	x, warnings := repo.current()
	linked, absent := linkedCommits(x, a)
	scope := rank.Scope{Size: max(rank.Shortlist, 3*top), Required: linked}
	if options.Judge != nil {
		scope.Size = max(scope.Size, options.Judge.Verdicts)
	}
	c, err := m.sieve.Sift(ctx, feature.NewSearch(x, a), scope, m.embedder)
	if err != nil {
		return nil, err
	}
	stages, err := m.ranker.Rank(ctx, c, options.Judge)
	if err != nil {
		return nil, err
	}
	r := ranking{c, m.ranker, stages, linked}
	changes := r.changes(top)
	result := &Result{Advisory: a.ID, Model: m.Name, Fixed: r.fixed(changes), Warnings: slices.Concat(warnings, r.warnings(absent))}
	for _, change := range changes[:min(top, len(changes))] {
		result.Commits = append(result.Commits, r.describe(change))
	}
	return result, nil
}

// linkedCommits finds the commits that an advisory links, and counts the links that lead elsewhere.
func linkedCommits(x *history.Index, a *advisory.Advisory) (linked []int, absent int) {
	const maxLinks = 100
	hashes, revisions := a.LinkedCommits()
	for _, id := range a.FixedCommits {
		// Many records end a git range at the tag of the fixed release, which tells the version and not the fix.
		if x.ReleaseAt(id) == nil {
			hashes = append(hashes, id)
		}
	}
	hashes = slices.Compact(slices.Sorted(slices.Values(hashes)))
	for _, id := range hashes[:min(len(hashes), maxLinks)] {
		if commit := x.Find(id); commit != history.None {
			linked = append(linked, commit)
		} else {
			absent++
		}
	}
	revisions = revisions[:min(len(revisions), maxLinks)]
	for commit := 0; commit < x.Len() && len(revisions) > 0; commit++ {
		if revision := int(x.Facts(commit).Revision); revision != 0 && slices.Contains(revisions, revision) {
			linked = append(linked, commit)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(linked))), absent
}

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

func (r ranking) isLikely(candidate int) bool { return r.isLinked(candidate) || r.scores()[candidate] >= likely }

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
