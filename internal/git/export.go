package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"qtr/internal/web"
)

// Export writes the wanted files of a commit into dir, which appears only when it is whole.
// The source is a clone's folder or a repository's address. From an address it downloads only those files, if the server allows that.
func Export(ctx context.Context, source, commit, dir string, wanted func(path string) bool) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	repo, fetch := &Repo{GitDir: filepath.Join(work, "git")}, func(io.Reader, ...string) error { return nil }
	if IsURL(source) {
		fetch = func(ids io.Reader, args ...string) error { return repo.fetchPartial(ctx, source, ids, args) }
		if repo.GitDir, err = filepath.Abs(repo.GitDir); err == nil {
			err = run(ctx, "init", command(ctx, "init", "--quiet", "--bare", "--template=", repo.GitDir))
		}
	} else {
		repo, err = Open(ctx, source)
	}
	if err == nil {
		err = fetch(nil, "--depth=1", "origin", commit)
	}
	if err != nil {
		return err
	}
	ids, paths, err := repo.listFiles(ctx, commit, wanted)
	if err != nil {
		return err
	}
	list := strings.Join(ids, "\n") + "\n"
	if err := fetch(strings.NewReader(list), "--stdin", "origin"); err != nil {
		return err
	}
	files := filepath.Join(work, "files")
	if err := repo.Stream(ctx, strings.NewReader(list), func(out io.Reader) error { return writeBlobs(out, files, paths) }, "cat-file", "--batch"); err != nil {
		return err
	}
	return os.Rename(files, dir)
}

func (r *Repo) fetchPartial(ctx context.Context, address string, stdin io.Reader, args []string) error {
	process := command(ctx, append([]string{
		"--git-dir=" + r.GitDir, "-c", "remote.origin.url=" + address, "-c", "fetch.negotiationAlgorithm=noop", "-c", "maintenance.auto=false",
		"fetch", "--quiet", "--no-tags", "--filter=blob:none",
	}, args...)...)
	process.Stdin = stdin
	process.Env = append(process.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60")
	err := run(ctx, "fetch", process)
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Message = strings.ReplaceAll(refusal.Message, address, web.WithoutLogin(address))
	}
	return err
}

// listFiles returns the ids and paths of a commit's wanted files, without links.
func (r *Repo) listFiles(ctx context.Context, commit string, wanted func(string) bool) (ids, paths []string, err error) {
	listing, err := r.Output(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read commit %.12s: %w", commit, err)
	}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, path, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(head, "100") && filepath.IsLocal(path) && wanted(path) {
			ids, paths = append(ids, head[strings.LastIndexByte(head, ' ')+1:]), append(paths, path)
		}
	}
	if ids == nil {
		return nil, nil, fmt.Errorf("commit %.12s has none of the wanted files", commit)
	}
	return ids, paths, nil
}

// writeBlobs reads the answers of "git cat-file --batch".
func writeBlobs(out io.Reader, dir string, paths []string) error {
	answers := bufio.NewReader(out)
	for _, path := range paths {
		header, err := answers.ReadString('\n')
		if err != nil {
			return io.ErrUnexpectedEOF
		}
		var size int
		if _, err := fmt.Sscanf(header, "%s blob %d", new(string), &size); err != nil || size > maxOutput {
			return fmt.Errorf("the clone lacks %s", path)
		}
		data, file := make([]byte, size+1), filepath.Join(dir, path)
		if _, err := io.ReadFull(answers, data); err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data[:size], 0o644)); err != nil {
			return err
		}
	}
	return nil
}
