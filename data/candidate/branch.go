package candidate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"qtr/internal/filename"
	"qtr/internal/git"
)

func branchCandidate(name string) *Candidate {
	return &Candidate{ID: name, Form: Branch, Source: name, Name: pathElement(name) + ".diff"}
}

func (g *gatherer) addRefs() error {
	for i, ref := range g.Refs {
		if slices.Index(g.Refs, ref) < i {
			continue
		}
		if err := g.addRef(branchCandidate(ref), ref); err != nil {
			return err
		}
	}
	return nil
}

// addRef adds what a branch, a commit or a worktree of the project changes.
func (g *gatherer) addRef(c *Candidate, ref string) error {
	c.Form = Branch
	if g.Project == nil {
		c.Err = errors.New("a ref needs the repository that holds it")
		return g.add(c, nil)
	}
	change, warning, err := g.Project.refChange(g.ctx, ref, g.Ignore)
	c.warning = warning
	return g.addChange(c, change, err)
}

// addWorktree adds a folder as one candidate, if it is a working tree of the project.
func (g *gatherer) addWorktree(dir string) (added bool, _ error) {
	if g.Project == nil || g.Uploads != nil || !filename.Exists(dir, ".git") {
		return false, nil
	}
	root := filename.Real(dir)
	if g.seen[root] || !g.Project.isWorktree(root) {
		return g.seen[root], nil
	}
	g.seen[root] = true
	c := branchCandidate(filepath.Clean(dir))
	c.path, c.Name = root, pathElement(filepath.Base(root))+".diff"
	change, err := g.Project.workingChange(g.ctx, root, g.Ignore)
	return true, g.addChange(c, change, err)
}

func (g *gatherer) addChange(c *Candidate, change *git.Change, err error) error {
	switch {
	case err != nil:
		c.Err = err
	case g.Reverse:
		c.Err = errors.New("a branch cannot be reversed")
	case len(change.Diff) == 0:
		trunk, _ := g.Project.trunk() // It has given the change.
		c.Err = fmt.Errorf("it changes nothing since its merge base with %s", trunk)
	default:
		c.Base = change.Base
		return g.add(c, change.Diff)
	}
	return g.add(c, nil)
}

// refChange takes a ref for a revision if it is one, and else for a worktree.
func (p *Project) refChange(ctx context.Context, ref string, leaveOut []string) (_ *git.Change, warning string, _ error) {
	repo, base, err := p.trunkCommit(ctx)
	if err != nil {
		return nil, "", err
	}
	roots := p.worktreesCalled(repo, ref)
	tip, err := repo.Branch(ctx, ref)
	switch {
	case err != nil && len(roots) == 0:
		return nil, "", fmt.Errorf("%w, and no worktree of that name", err)
	case err != nil && len(roots) > 1:
		return nil, "", fmt.Errorf("%d worktrees are called %s; give the whole path", len(roots), ref)
	case err != nil:
		change, err := p.workingChange(ctx, roots[0], leaveOut)
		return change, "", err
	}
	change, err := repo.BranchChange(ctx, base, tip)
	if err != nil || len(roots) != 1 {
		return change, "", err
	}
	// Git names a new worktree's branch for its folder, so the ref may mean either.
	working, _ := p.workingChange(ctx, roots[0], leaveOut) // A worktree that cannot be read leaves the branch.
	switch {
	case working == nil || bytes.Equal(working.Diff, change.Diff):
	case len(change.Diff) == 0:
		change = working
	default:
		warning = fmt.Sprintf("%s was taken for the branch; for the worktree with its uncommitted work, give the path %s", ref, roots[0])
	}
	return change, warning, nil //nolint:nilerr // The error above is the worktree's, and the branch stands without it.
}

// worktreesCalled returns the worktrees that a path or a folder's name may mean. They are among those that git lists.
func (p *Project) worktreesCalled(repo *git.Repo, name string) []string {
	roots, _ := p.worktrees() // Then the name means none.
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(repo.Root, path)
	}
	path = filename.Real(path)
	return slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return root != path && filepath.Base(root) != name })
}

// workingChange reads a worktree of the project, or a clone of it.
func (p *Project) workingChange(ctx context.Context, root string, leaveOut []string) (*git.Change, error) {
	_, base, err := p.trunkCommit(ctx)
	if err != nil {
		return nil, err
	}
	worktree, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	if _, err := worktree.Resolve(ctx, base); err != nil {
		// A clone of its own lacks the newest commits of the base, so the base as it last fetched it must do.
		trunk, _ := p.trunk() // It has given the commit.
		if base, err = worktree.Resolve(ctx, "refs/remotes/origin/"+trunk); err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, path := range leaveOut {
		if path != "" {
			paths = append(paths, filename.Real(path))
		}
	}
	return worktree.WorkingChange(ctx, base, paths)
}
