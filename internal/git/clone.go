package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"qtr/internal/cache"
	"qtr/internal/progress"
	"qtr/internal/web"
)

// IsURL reports whether a name is a repository's address rather than a folder.
func IsURL(name string) bool {
	return regexp.MustCompile(`^((https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:)`).MatchString(name)
}

// ErrStale comes with a clone that could not be brought up to date.
var ErrStale = errors.New("using the copy from an earlier run")

// Clone keeps a bare copy of a repository in the cache and brings it up to date.
// If only the update fails, it returns the copy and an error that matches ErrStale.
func Clone(ctx context.Context, address string) (*Repo, error) {
	public := web.WithoutLogin(address)
	if !IsURL(address) {
		return nil, fmt.Errorf("%q is not a repository's URL", public)
	}
	dir, err := cache.Dir("clones", cache.Key(public)[:32])
	if err != nil {
		return nil, err
	}
	remote := func(args ...string) error {
		process := command(ctx, args...)
		process.Env = append(process.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60")
		err := run(ctx, "fetch", process)
		if refusal := (*Error)(nil); errors.As(err, &refusal) {
			refusal.Message = strings.ReplaceAll(refusal.Message, address, public)
		}
		return err
	}
	if _, err := os.Stat(dir); err == nil {
		repo, err := Open(ctx, dir)
		if err != nil {
			return nil, fmt.Errorf("the copy of %s is damaged; remove %s", public, dir)
		}
		if err := remote("--git-dir="+dir, "fetch", "--quiet", "--prune", "--", address, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil && ctx.Err() == nil {
			return repo, fmt.Errorf("%w; %w", err, ErrStale)
		}
		return repo, ctx.Err()
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), ".partial-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(partial)
	progress.Printf(ctx, "cloning %s", public)
	if err := remote("clone", "--quiet", "--bare", "--template=", "--", address, partial); err != nil {
		return nil, err
	}
	if err := remote("--git-dir="+partial, "config", "remote.origin.url", public); err != nil {
		return nil, err
	}
	_ = os.Rename(partial, dir) // If another process was first, its copy serves; Open reports any other failure.
	return Open(ctx, dir)
}

// Origin returns the address that the repository was cloned from, without any login, or "".
func (r *Repo) Origin(ctx context.Context) string {
	out, _ := r.Output(ctx, nil, "config", "--get", "remote.origin.url") // Git fails where there is none.
	return web.WithoutLogin(strings.TrimSpace(string(out)))
}
