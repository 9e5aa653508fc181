package locate

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"qtr/internal/git"
	"qtr/locate/history"
)

// A Repository is an indexed clone. It is safe for concurrent use.
type Repository struct {
	source string

	mutex    sync.Mutex
	index    *history.Index
	warnings []string
}

// OpenRepository indexes the clone in a folder or, given a URL, a copy that it keeps in the cache.
func OpenRepository(ctx context.Context, source string) (*Repository, error) {
	r := &Repository{source: source}
	return r, r.Refresh(ctx)
}

// Refresh takes in the commits that have arrived since. For a folder in which none has, it costs a few milliseconds.
func (r *Repository) Refresh(ctx context.Context) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	open := git.Open
	if git.IsURL(r.source) {
		open = git.Clone
	}
	var warnings []string
	repo, err := open(ctx, r.source)
	if errors.Is(err, git.ErrStale) {
		warnings = append(warnings, err.Error())
	} else if err != nil {
		return err
	}
	if repo.Shallow {
		warnings = append(warnings, "the clone is shallow, so the fix may lie outside it; fetch its whole history")
	}
	var index *history.Index
	if r.index != nil && *r.index.Repo == *repo {
		index, err = r.index.Refresh(ctx)
	} else {
		index, err = history.Open(ctx, repo)
	}
	if err == nil {
		r.index, r.warnings = index, warnings
	}
	return err
}

func (r *Repository) current() (*history.Index, []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.index, r.warnings
}

// URL returns where the repository was cloned from, without any login, or else its folder as a URL.
func (r *Repository) URL(ctx context.Context) string {
	index, _ := r.current()
	folder := url.URL{Scheme: "file", Path: strings.TrimSuffix(filepath.ToSlash(index.Repo.GitDir), "/.git")}
	if origin := index.Repo.Origin(ctx); git.IsURL(origin) {
		return origin
	}
	return folder.String()
}
