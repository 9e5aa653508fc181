package candidate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"qtr/internal/filename"
	"qtr/internal/git"
	"qtr/internal/workspace"
)

// A Project is the source that candidates were written for. It reads each thing once, so open one for each batch.
type Project struct {
	Tree *workspace.Tree
	// dir is the folder's path without links, and base the commit that the user named, if any.
	dir, base string

	repo      func() (*git.Repo, error)
	worktrees func() ([]string, error)
	// trunk names the base or, without one, the repository's default branch.
	trunk func() (string, error)
	// fork is the commit at which the checkout left the base.
	fork func() (string, error)
}

// OpenProject opens a folder of source. A base, if it is not empty, is a revision of the git clone there.
func OpenProject(ctx context.Context, dir, base string) (*Project, error) {
	tree, err := workspace.Open(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Tree: tree, dir: filename.Real(dir), repo: sync.OnceValues(func() (*git.Repo, error) { return git.Open(ctx, dir) })}
	p.worktrees = ofRepo(p, func(repo *git.Repo) ([]string, error) { return repo.Worktrees(ctx) })
	p.fork = ofRepo(p, func(repo *git.Repo) (string, error) { return repo.MergeBase(ctx, p.base, "HEAD") })
	p.trunk = ofRepo(p, func(repo *git.Repo) (string, error) {
		if base != "" {
			return base, nil
		}
		if name := repo.DefaultBranch(ctx); name != "" {
			return name, nil
		}
		return "", errors.New("the repository has no branch main or master; name the base")
	})
	if base != "" {
		_, p.base, err = p.trunkCommit(ctx)
	}
	return p, err
}

// ofRepo asks the project's repository something, once.
func ofRepo[T any](p *Project, ask func(*git.Repo) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (none T, _ error) {
		repo, err := p.repo()
		if err != nil {
			return none, err
		}
		return ask(repo)
	})
}

// trunkCommit returns the repository, and the commit that branches are compared with.
func (p *Project) trunkCommit(ctx context.Context) (*git.Repo, string, error) {
	name, err := p.trunk()
	if err != nil {
		return nil, "", err
	}
	repo, _ := p.repo() // It has given the name.
	if p.base != "" {
		return repo, p.base, nil
	}
	id, err := repo.Branch(ctx, name)
	return repo, id, err
}

// Checkout returns the root of the working tree that the project was opened in.
func (p *Project) Checkout() (string, error) {
	repo, err := p.repo()
	if err != nil {
		return "", err
	}
	if repo.Root == "" {
		return "", errors.New("the repository has no working tree; name a ref")
	}
	return repo.Root, nil
}

// isWorktree reports whether a folder, given without links, is one candidate and not a folder of them.
// Without a base only the project's other worktrees are, since a clone may well hold patch files.
func (p *Project) isWorktree(root string) bool {
	repo, err := p.repo()
	if err != nil || p.base != "" {
		return err == nil
	}
	roots, _ := p.worktrees() // If git cannot list them, the folder is read as any other.
	return root != repo.Root && slices.Contains(roots, root)
}
