package candidate

import (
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
	change, err := g.Project.refChange(g.ctx, ref, g.Ignore)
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

// refChange takes a ref for a revision if it is one, and else for the path or the folder's name of a worktree.
// It reads no folder but those that git lists.
func (p *Project) refChange(ctx context.Context, ref string, leaveOut []string) (*git.Change, error) {
	repo, base, err := p.trunkCommit(ctx)
	if err != nil {
		return nil, err
	}
	tip, err := repo.Branch(ctx, ref)
	if err == nil {
		return repo.BranchChange(ctx, base, tip)
	}
	roots, _ := p.worktrees() // The error to report is the first.
	roots = slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
		if filepath.IsAbs(ref) {
			return filename.Real(ref) != root
		}
		return ref != filepath.Base(root) && filename.Real(filepath.Join(repo.Root, ref)) != root
	})
	switch len(roots) {
	case 0:
		return nil, fmt.Errorf("%w, and no worktree of that name", err)
	case 1:
		return p.workingChange(ctx, roots[0], leaveOut)
	}
	return nil, fmt.Errorf("%d worktrees are called %s; give the whole path", len(roots), ref)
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
