// Package workspace tries patches on a project's source, in memory. It never writes to the source.
package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"qtr/internal/filename"
	"qtr/internal/git"
)

// A Tree is a folder of source, which may be a git clone. It is safe for concurrent use.
type Tree struct {
	dir     string
	isClone bool
	working *Snapshot
}

// Open checks that dir is a folder.
func Open(dir string) (*Tree, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; give the folder of the project's source", dir)
	}
	has := func(name string) bool { return filename.Exists(dir, name) }
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	tree := &Tree{dir: absolute, isClone: has(".git")}
	if bare := has("HEAD") && has("objects") && has("refs"); bare {
		tree.isClone = true
		return tree, nil
	}
	tree.working = newSnapshot(absolute, "", folderStore(absolute))
	return tree, nil
}

// IsClone reports whether the folder is a git repository, and so has commits to go back to.
func (t *Tree) IsClone() bool { return t.isClone }

// At returns the source as of a commit. Without a commit it is the files as they
// are now; so it is, too, for a plain folder in which the commit cannot be found.
func (t *Tree) At(ctx context.Context, commit string) (*Snapshot, error) {
	if commit == "" {
		if t.working != nil {
			return t.working, nil
		}
		commit = "HEAD"
	}
	repo, err := git.Open(ctx, t.dir)
	var id string
	if err == nil {
		if id, err = repo.Resolve(ctx, commit); err != nil {
			err = fmt.Errorf("%w, the bug's base_commit; fetch it, or give the clone that has it", err)
		}
	}
	switch {
	case err != nil && !t.isClone && ctx.Err() == nil:
		return t.working, nil
	case err != nil:
		return nil, err
	}
	return newSnapshot(t.dir, id, commitStore{repo, id}), nil
}
