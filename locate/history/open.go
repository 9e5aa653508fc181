package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"qtr/internal/cache"
	"qtr/internal/git"
	"qtr/internal/parallel"
)

// format changes whenever the cache's contents would, as with any change to package terms.
const format = "3"

const indexes cache.Store = "commits"

// Open returns the index of a repository, from the cache as far as that is current.
func Open(ctx context.Context, repo *git.Repo) (*Index, error) {
	x := newIndex(repo)
	var refs []byte
	err := parallel.Do(ctx,
		func(ctx context.Context) (err error) { refs, err = listRefs(ctx, repo); return err },
		func(context.Context) error {
			if data, ok := indexes.Get(x.cacheKey()); !ok || !decode(data, x.columns()) {
				x = newIndex(repo)
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return x.follow(ctx, refs)
}

// Refresh returns the index itself if the branches and tags have not moved, and otherwise a new one.
func (x *Index) Refresh(ctx context.Context) (*Index, error) {
	refs, err := listRefs(ctx, x.Repo)
	if err != nil {
		return nil, err
	}
	return x.follow(ctx, refs)
}

func (x *Index) follow(ctx context.Context, refs []byte) (*Index, error) {
	boundary, err := shallowBoundary(ctx, x.Repo)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(boundary, x.boundary) {
		x = newIndex(x.Repo) // Commits at the old edge have gained parents.
	}
	if bytes.Equal(refs, x.refs) {
		if x.Releases == nil {
			x.Releases = x.findReleases()
		}
		return x, nil
	}
	return x.update(ctx, refs, boundary)
}

func (x *Index) cacheKey() string { return cache.Key(format, x.Repo.GitDir) }
func (x *Index) save()            { indexes.Put(x.cacheKey(), encode(x.columns())) }

// A ref is HEAD, a branch or a tag, with the object that it leads to.
type ref struct{ id, name string }

// listRefs gives lines of "ID NAME". A working clone has the release branches only as remote-tracking ones.
func listRefs(ctx context.Context, repo *git.Repo) ([]byte, error) {
	out, err := repo.Output(ctx, nil, "show-ref", "--head", "--dereference")
	var refusal *git.Error
	if errors.As(err, &refusal) && refusal.Message == "exit status 1" {
		return nil, fmt.Errorf("%s has no commits", repo.GitDir)
	}
	prefixes := []string{"HEAD", "refs/heads/", "refs/tags/"}
	if !repo.Bare {
		prefixes = append(prefixes, "refs/remotes/")
	}
	var kept []byte
	for line := range bytes.Lines(out) {
		_, name, _ := bytes.Cut(line, []byte(" "))
		for _, prefix := range prefixes {
			if bytes.HasPrefix(name, []byte(prefix)) {
				kept = append(kept, line...)
			}
		}
	}
	return kept, err
}

func parseRefs(lines []byte) []ref {
	var refs []ref
	for line := range strings.Lines(string(lines)) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if strings.HasSuffix(name, "^{}") {
			refs[len(refs)-1].id = id // What the annotated tag on the line before points to.
		} else {
			refs = append(refs, ref{id, name})
		}
	}
	return refs
}

func shallowBoundary(ctx context.Context, repo *git.Repo) ([]byte, error) {
	if !repo.Shallow {
		return nil, nil
	}
	path, err := repo.Output(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "shallow")
	if err != nil {
		return nil, err
	}
	boundary, err := os.ReadFile(strings.TrimSuffix(string(path), "\n"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return boundary, err
}
