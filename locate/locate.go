package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"qtr/data/advisory"
	"qtr/internal/parallel"
	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
)

// The default and the limit of Options.Top.
const (
	DefaultTop = 10
	MaxTop     = 200
)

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
	// Fixed are the commits, one for each line of history, after which all parts of the fix are in. It is empty if no fix was found.
	Fixed []string `json:"fixed"`
	// Reintroduced are the commits that revert one of those on a branch, or after a release.
	Reintroduced []string `json:"reintroduced,omitempty"`
	// FixedReleases has an entry for each version that the advisory gives as fixed.
	FixedReleases []FixedRelease `json:"fixed_releases"`
	Model         string         `json:"model"`
	Warnings      []string       `json:"warnings,omitempty"`
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// A FixedRelease is a version that the advisory gives as fixed.
type FixedRelease struct {
	Version string `json:"version"`
	// Tag is empty if no tag names the version, and Commit if no fix was found in it.
	Tag    string `json:"tag,omitempty"`
	Commit string `json:"commit,omitempty"`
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
	// RevertedBy is the commit that took this one back. It is searched for only if this one is linked or likely.
	RevertedBy string `json:"reverted_by,omitempty"`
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
	var c *rank.Case
	err := parallel.Do(ctx,
		func(ctx context.Context) error { return m.embedder.Warm(ctx, a) },
		func(ctx context.Context) (err error) {
			c, err = m.sieve.Sift(ctx, feature.NewSearch(x, a), scope, m.embedder)
			return err
		})
	if err != nil {
		return nil, err
	}
	stages, err := m.ranker.Rank(ctx, c, options.Judge)
	if err != nil {
		return nil, err
	}
	result, err := Answer(ctx, c, m.ranker, stages, linked, top)
	if err != nil {
		return nil, err
	}
	if absent > 0 {
		warnings = append(slices.Clip(warnings), fmt.Sprintf("%d of the commits that the advisory links are on no branch or tag of this repository", absent))
	}
	result.Model, result.Warnings = m.Name, slices.Concat(warnings, result.Warnings)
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
