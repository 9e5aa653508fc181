// Package workspace tries patches on a project's source, in memory. It never writes to the source.
package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/internal/filename"
	"qtr/internal/git"
	"qtr/internal/text"
)

// maxFileBytes is the size of the largest source file that a patch is tried on.
const maxFileBytes = 16 << 20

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
	tree := &Tree{dir: dir, isClone: has(".git")}
	if bare := has("HEAD") && has("objects") && has("refs"); bare {
		tree.isClone = true
		return tree, nil
	}
	tree.working = newSnapshot(sync.OnceValues(tree.listFolder), tree.readFromFolder)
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
	list := func() (index, error) {
		paths, err := repo.Paths(ctx, id)
		return newIndex(paths), err
	}
	return newSnapshot(sync.OnceValues(list), func(path string) ([]byte, error) { return repo.File(ctx, id, path) }), nil
}

// Try is [Snapshot.Try] at a commit, which may be empty.
func (t *Tree) Try(ctx context.Context, commit string, p *patch.Patch) (*patch.Patch, error) {
	snapshot, err := t.At(ctx, commit)
	if err != nil {
		return nil, err
	}
	return snapshot.Try(ctx, p)
}

func (t *Tree) listFolder() (index, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(t.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == ".":
			return err
		case entry.IsDir() && (err != nil || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
			paths = append(paths, path)
		}
		return nil
	})
	return newIndex(paths), err
}

// readFromFolder reads a link as git does, as the text of its target, so no patch can quote a file outside the folder.
func (t *Tree) readFromFolder(path string) ([]byte, error) {
	full := filepath.Join(t.dir, filepath.FromSlash(path))
	if target, err := os.Readlink(full); err == nil {
		return []byte(target), nil
	}
	file, err := os.Open(full)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, maxFileBytes)
}

func cleanPath(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(filepath.Clean(strings.ReplaceAll(path, `\`, "/"))), "./")
}
