package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Commit is a commit without its change. Its text is valid UTF-8.
type Commit struct {
	ID      string
	Parents []string
	// Author and Committer are e-mail addresses.
	Author, Committer   string
	Authored, Committed time.Time
	Message             string
}

// Subject returns the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return strings.TrimSpace(subject)
}

// Resolve returns the full id of the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	out, err := r.Output(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch {
	case !errors.As(err, new(*Error)):
		return strings.TrimSpace(string(out)), err
	case r.Shallow:
		return "", fmt.Errorf("%s, a shallow clone, has no commit %.200q", cmp.Or(r.Root, r.GitDir), revision)
	}
	return "", fmt.Errorf("%s has no commit %.200q", cmp.Or(r.Root, r.GitDir), revision)
}

// Commit reads the commit that a revision names.
func (r *Repo) Commit(ctx context.Context, revision string) (*Commit, error) {
	id, err := r.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	var found *Commit
	err = r.Log(ctx, []string{id}, func(commit *Commit) error {
		found = commit
		return nil
	}, "--max-count=1")
	return found, err
}

// Log visits, newest first, the commits that the revisions reach; "^ID" leaves out what ID reaches.
// The options are those of git rev-list, such as --no-merges or --branches, and must not come from users.
func (r *Repo) Log(ctx context.Context, revisions []string, visit func(*Commit) error, options ...string) error {
	var input strings.Builder
	for _, revision := range revisions {
		if revision == "" || revision[0] == '-' || strings.ContainsAny(revision, "\r\n") {
			return fmt.Errorf("%q is not a revision", revision)
		}
		input.WriteString(revision + "\n")
	}
	args := slices.Concat([]string{"rev-list", "--format=%P%n%ae%n%ce%n%at%n%ct%n%B%x00"}, options, []string{"--stdin"})
	return r.Stream(ctx, strings.NewReader(input.String()), func(out io.Reader) error {
		records := bufio.NewReaderSize(out, 1<<16)
		for {
			record, err := records.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			commit, err := parseCommit(record[:len(record)-1])
			if err != nil {
				return err
			}
			if err := visit(commit); err != nil {
				return err
			}
		}
	}, args...)
}

func parseCommit(record string) (*Commit, error) {
	fields := strings.SplitN(strings.ToValidUTF8(strings.TrimPrefix(record, "\n"), "\uFFFD"), "\n", 7)
	if len(fields) < 7 {
		return nil, fmt.Errorf("git rev-list wrote the unknown record %.60q", record)
	}
	return &Commit{
		ID:        strings.TrimPrefix(fields[0], "commit "),
		Parents:   strings.Fields(fields[1]),
		Author:    fields[2],
		Committer: fields[3],
		Authored:  unixTime(fields[4]),
		Committed: unixTime(fields[5]),
		Message:   strings.TrimSpace(fields[6]),
	}, nil
}

func unixTime(field string) time.Time {
	seconds, _ := strconv.ParseInt(field, 10, 64) // Git too reads a broken date as 1970.
	return time.Unix(seconds, 0).UTC()
}

// ErrShallow reports history that a shallow clone lacks.
var ErrShallow = errors.New("the clone is shallow; fetch more with 'git fetch --unshallow' (in GitHub Actions, set fetch-depth: 0)")

// Parent returns a commit's first parent, or "" for the first commit of a history.
// Git hides the parents at a shallow clone's edge; one that is not in the clone gives ErrShallow.
func (r *Repo) Parent(ctx context.Context, commit *Commit) (string, error) {
	if len(commit.Parents) > 0 {
		return commit.Parents[0], nil
	}
	object, err := r.Output(ctx, nil, "cat-file", "commit", commit.ID)
	if err != nil {
		return "", err
	}
	_, afterTree, _ := strings.Cut(string(object), "\n")
	line, _, _ := strings.Cut(afterTree, "\n")
	parent, hidden := strings.CutPrefix(line, "parent ")
	if !hidden {
		return "", nil
	}
	if _, err := r.Resolve(ctx, parent); err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("the parent of commit %.12s is missing: %w", commit.ID, ErrShallow))
	}
	return parent, nil
}

// Diff returns the unified diff of a commit against its first parent, with renames found.
func (r *Repo) Diff(ctx context.Context, commit *Commit) ([]byte, error) {
	parent, err := r.Parent(ctx, commit)
	if err != nil {
		return nil, err
	}
	return r.diffTrees(ctx, cmp.Or(parent, "--root"), commit.ID)
}

// diffTrees reads no index, whose attributes could pass a text file off as binary.
func (r *Repo) diffTrees(ctx context.Context, from, to string) ([]byte, error) {
	plain := r.in(r.GitDir, "GIT_INDEX_FILE="+filepath.Join(r.GitDir, "no-index"))
	return plain.Output(ctx, nil, "diff-tree", "-r", "-p", "-M", "--no-commit-id", "--no-ext-diff", "--no-textconv", from, to)
}

// File returns the contents of a path, from the repository's root, at a revision.
// If the revision has no such file, the error matches fs.ErrNotExist.
func (r *Repo) File(ctx context.Context, revision, path string) ([]byte, error) {
	id, err := r.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	data, err := r.Output(ctx, nil, "cat-file", "blob", id+":"+path)
	if errors.As(err, new(*Error)) && !errors.Is(err, ErrPartial) {
		return nil, fmt.Errorf("%s at %s: %w", path, revision, fs.ErrNotExist)
	}
	return data, err
}

// Paths lists the files of a revision, from the repository's root.
func (r *Repo) Paths(ctx context.Context, revision string) ([]string, error) {
	id, err := r.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	out, err := r.Output(ctx, nil, "ls-tree", "-r", "-z", "--name-only", "--full-tree", id)
	return splitNull(out), err
}
