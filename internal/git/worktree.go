package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qtr/internal/filename"
	"qtr/internal/text"
)

// Worktrees returns the roots of the repository's working trees, the main one included.
func (r *Repo) Worktrees(ctx context.Context) ([]string, error) {
	out, err := r.Output(ctx, nil, "worktree", "list", "--porcelain")
	var roots []string
	for line := range strings.Lines(string(out)) {
		if root, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); ok && filename.Exists(root, ".git") {
			roots = append(roots, filename.Real(root))
		}
	}
	// Git misplaces the main tree of a submodule.
	if r.Root != "" && !slices.Contains(roots, r.Root) {
		roots = append(roots, r.Root)
	}
	return roots, err
}

// WorkingChange returns what the working tree changes since its merge base with the commit base: commits,
// uncommitted edits, and new files that git does not ignore. New files in the paths of leaveOut do not count.
func (r *Repo) WorkingChange(ctx context.Context, base string, leaveOut []string) (*Change, error) {
	if r.Root == "" {
		return nil, fmt.Errorf("%s has no working tree", r.GitDir)
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	fork, err := r.MergeBase(ctx, base, head)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "qtr-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch, err := r.scratchCopy(ctx, dir)
	if err != nil {
		return nil, err
	}
	tree, err := scratch.stageAll(ctx, leaveOut)
	if err != nil {
		return nil, err
	}
	diff, err := scratch.diffTrees(ctx, fork, tree)
	if err != nil {
		return nil, err
	}
	return &Change{fork, diff}, nil
}

// scratchCopy returns the repository with its index and its new objects in dir, and with its filters turned off.
func (r *Repo) scratchCopy(ctx context.Context, dir string) (*Repo, error) {
	objects, err := r.Output(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(filepath.Join(dir, "info"), 0o700); err != nil {
		return nil, err
	}
	index := filepath.Join(dir, "index")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "info", "alternates"), objects, 0o600), copyIndex(filepath.Join(r.GitDir, "index"), index)); err != nil {
		return nil, err
	}
	settings := [][2]string{{"core.splitIndex", "false"}, {"core.safecrlf", "false"}, {"core.looseCompression", "0"}}
	filters, _ := r.Output(ctx, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`) // Git fails where there is none.
	for _, key := range splitNull(filters) {
		settings = append(settings, [2]string{key, ""})
	}
	env := []string{"GIT_INDEX_FILE=" + index, "GIT_OBJECT_DIRECTORY=" + dir, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, pair := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, pair[1]))
	}
	return r.in(r.Root, env...), nil
}

// copyIndex keeps the file's time, by which git knows the entries that it cannot trust to be unchanged.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// stageAll puts the working tree in the index, and returns the id of its tree.
func (r *Repo) stageAll(ctx context.Context, leaveOut []string) (string, error) {
	changed, err := r.Output(ctx, nil, "ls-files", "-z", "--modified")
	if err != nil {
		return "", err
	}
	untracked, err := r.Output(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	var size int64
	for _, path := range splitNull(untracked) {
		holds := func(dir string) bool {
			within, err := filepath.Rel(dir, filepath.Join(r.Root, path))
			return err == nil && filepath.IsLocal(within)
		}
		// Git lists a repository or worktree inside this one as a folder.
		info, err := os.Lstat(filepath.Join(r.Root, path))
		if err != nil || info.IsDir() || slices.ContainsFunc(leaveOut, holds) {
			continue
		}
		if size += info.Size(); size > maxOutput {
			return "", fmt.Errorf("its new files, such as %s, are %w; have git ignore those that are no part of the change", path, &text.LimitError{Limit: maxOutput})
		}
		changed = append(changed, path+"\x00"...)
	}
	if _, err := r.Output(ctx, bytes.NewReader(changed), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := r.Output(ctx, nil, "write-tree", "--missing-ok")
	return strings.TrimSpace(string(tree)), err
}

func splitNull(list []byte) []string {
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
}
