package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Change is all that a branch or a working tree changes since it left another branch.
type Change struct {
	// Base is the merge base, to which Diff applies.
	Base string
	Diff []byte
}

// Branch is Resolve, but also finds a branch that only the remote "origin" has, as in a fresh clone.
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	id, err := r.Resolve(ctx, name)
	if err != nil {
		if id, remoteErr := r.Resolve(ctx, "refs/remotes/origin/"+name); remoteErr == nil {
			return id, nil
		}
	}
	return id, err
}

// IsBranch reports whether a revision is the name of a local or remote branch.
func (r *Repo) IsBranch(ctx context.Context, revision string) bool {
	return slices.ContainsFunc([]string{"refs/heads/", "refs/remotes/"}, func(prefix string) bool {
		_, err := r.Output(ctx, nil, "show-ref", "--verify", "--quiet", prefix+strings.TrimPrefix(revision, prefix))
		return err == nil
	})
}

// DefaultBranch names the branch that others are merged into: origin's default, main or master. It is "" if there is none.
func (r *Repo) DefaultBranch(ctx context.Context) string {
	out, _ := r.Output(ctx, nil, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") // Git fails where there is none.
	for _, name := range []string{strings.TrimPrefix(strings.TrimSpace(string(out)), "refs/remotes/origin/"), "main", "master"} {
		if name != "" && (r.IsBranch(ctx, name) || r.IsBranch(ctx, "origin/"+name)) {
			return name
		}
	}
	return ""
}

// Ahead counts the commits of a branch that the default branch, trunk, lacks. It is 0 for any other revision.
func (r *Repo) Ahead(ctx context.Context, revision string) (trunk string, commits int) {
	if !r.IsBranch(ctx, revision) {
		return "", 0
	}
	trunk = r.DefaultBranch(ctx)
	if base, err := r.Branch(ctx, trunk); err == nil {
		_ = r.Log(ctx, []string{revision, "^" + base}, func(*Commit) error { commits++; return nil }) // The count is only advice.
	}
	return trunk, commits
}

// MergeBase returns the newest commit that two commits both descend from. Each is an id, or HEAD.
func (r *Repo) MergeBase(ctx context.Context, base, tip string) (string, error) {
	out, err := r.Output(ctx, nil, "merge-base", base, tip)
	switch {
	case !errors.As(err, new(*Error)):
		return strings.TrimSpace(string(out)), err
	case r.Shallow:
		return "", fmt.Errorf("no commit is shared with the base: %w", ErrShallow)
	}
	return "", errors.New("no commit is shared with the base")
}

// BranchChange returns what the commit tip changes since its merge base with the commit base.
func (r *Repo) BranchChange(ctx context.Context, base, tip string) (*Change, error) {
	fork, err := r.MergeBase(ctx, base, tip)
	if err != nil {
		return nil, err
	}
	diff, err := r.diffTrees(ctx, fork, tip)
	return &Change{fork, diff}, err
}

// Before lists, newest first, the parents of the last commits up to HEAD that changed any of the paths.
func (r *Repo) Before(ctx context.Context, paths []string, commits int) ([]string, error) {
	args := []string{"rev-list", "--full-history", fmt.Sprint("--max-count=", commits), "HEAD", "--"}
	for _, path := range paths {
		args = append(args, ":(literal)"+path)
	}
	out, err := r.Output(ctx, nil, args...)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	var parents []string
	err = r.Log(ctx, strings.Fields(string(out)), func(commit *Commit) error {
		parents = append(parents, commit.Parents...)
		return nil
	}, "--no-walk=unsorted")
	return parents, err
}
