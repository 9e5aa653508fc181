package candidate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/internal/git"
	"qtr/internal/workspace"
)

// searchedCommits is how far back a patch that is already applied is looked for, in commits that changed its files.
const searchedCommits = 50

// A placer finds the state of a project that each patch of one bug was made against. It is safe for concurrent use.
type placer struct {
	*Project
	// bugBase is the commit that the bug's report names, if any.
	bugBase   string
	snapshots memo[*workspace.Snapshot]
	ancestors memo[[]string]
}

// A memo computes the value of each key once.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (T, error))()
}

// at returns the source at a commit or, for "", as it is now.
func (p *placer) at(ctx context.Context, commit string) (*workspace.Snapshot, error) {
	return p.snapshots.get(commit, func() (*workspace.Snapshot, error) { return p.Tree.At(ctx, commit) })
}

// stated returns the commit that the candidate, the user or the report gives as the base.
func (p *placer) stated(c *Candidate) string { return cmp.Or(c.Base, p.base, p.bugBase) }

// A placement is the commit to try a patch on, with a warning if that is not the obvious one, or the reason why there is none.
type placement struct {
	base, warning string
	err           error
}

func (p *placer) place(ctx context.Context, c *Candidate, change *patch.Patch) placement {
	base := p.stated(c)
	// Nothing says exactly where such a patch starts.
	guessed := c.Base == "" && c.Form != Whole && (p.base != "" || p.bugBase == "")
	if !guessed && p.Tree.IsClone() {
		return placement{base: base}
	}
	source, err := p.at(ctx, base)
	switch {
	case err != nil: // The trial reports it.
	case base != "" && source.Commit() == "":
		return placement{warning: "the source is not a git clone that has base_commit, so the patch was tried on the files as they are"}
	case guessed && base != "":
		// A diff of the checked-out branch starts where that left the base, which may have moved on.
		if fork, err := p.fork(); err == nil && fork != base && !source.Fits(ctx, change) && p.awaits(ctx, fork, change) {
			return placement{base: fork}
		}
	case guessed && holds(ctx, source, change):
		return p.before(ctx, change)
	}
	return placement{base: base}
}

// holds reports whether a patch is already applied.
func holds(ctx context.Context, source *workspace.Snapshot, change *patch.Patch) bool {
	return source.Fits(ctx, change.Reverse()) && (addsAtEdges(change) || !source.Fits(ctx, change))
}

// addsAtEdges recognises a patch that fits twice over, as it only adds lines at the start or the end of files.
func addsAtEdges(change *patch.Patch) bool {
	for _, file := range change.Files {
		for _, hunk := range file.Hunks {
			if n := len(hunk.Lines); n == 0 || (hunk.Lines[0].Op == patch.Context) == (hunk.Lines[n-1].Op == patch.Context) {
				return false
			}
		}
	}
	return change.Counts().Removed == 0
}

// awaits reports whether a patch fits a commit that does not hold it yet.
func (p *placer) awaits(ctx context.Context, commit string, change *patch.Patch) bool {
	source, err := p.at(ctx, commit)
	return err == nil && source.Fits(ctx, change) && !holds(ctx, source, change)
}

// before finds the newest commit that lacks a patch which the checkout holds, as it holds the output of "git diff main...".
func (p *placer) before(ctx context.Context, change *patch.Patch) placement {
	repo, err := p.repo()
	if err != nil {
		return placement{}
	}
	if p.awaits(ctx, "HEAD", change) {
		return placement{base: "HEAD"}
	}
	var paths []string
	for _, file := range change.Files {
		paths = append(paths, file.Path())
	}
	commits, _ := p.ancestors.get(strings.Join(paths, "\x00"), func() ([]string, error) { // Without any, the trial says that the patch is applied.
		return repo.Before(ctx, paths, searchedCommits)
	})
	at := slices.IndexFunc(commits, func(commit string) bool { return p.awaits(ctx, commit, change) })
	if at < 0 && repo.Shallow {
		return placement{err: fmt.Errorf("the patch is written backwards or already applied, and no commit is at hand that lacks it: %w", git.ErrShallow)}
	} else if at < 0 {
		return placement{}
	}
	return placement{base: commits[at], warning: fmt.Sprintf("the patch is already applied in the source, so it was tried on commit %.12s; if it runs from fixed to buggy, reverse it", commits[at])}
}
