package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"qtr/internal/git"
	"qtr/internal/text"
)

// A store holds files: a folder, or a commit. Its paths are clean, relative and written with slashes.
type store interface {
	list(ctx context.Context) ([]string, error)
	// look says what is at each path. It is never asked for a path without its folders.
	look(ctx context.Context, paths []string) (map[string]entry, error)
	read(ctx context.Context, entries []entry) ([][]byte, error)
}

// An entry is what lies at a path. The zero entry is nothing.
type entry struct {
	kind kind
	// name is what the store reads it by.
	name       string
	size       int64
	executable bool
}

type kind uint8

const (
	regular kind = iota + 1
	link
	folder
	submodule
)

// A folderStore reads a link as git does, as the text of its target, so no patch can quote a file outside the folder.
type folderStore string

func (s folderStore) list(ctx context.Context) ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(string(s)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == ".":
			return err
		case entry.IsDir() && (err != nil || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir():
			return ctx.Err()
		case entry.Name() != ".git" && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func (s folderStore) look(_ context.Context, paths []string) (map[string]entry, error) {
	entries := map[string]entry{}
	for _, path := range paths {
		full := filepath.Join(string(s), filepath.FromSlash(path))
		info, err := os.Lstat(full)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.ELOOP):
		case err != nil:
			return nil, err
		case info.IsDir():
			entries[path] = entry{kind: folder}
		case info.Mode().IsRegular():
			entries[path] = entry{regular, full, info.Size(), info.Mode()&0o100 != 0}
		case info.Mode().Type() == fs.ModeSymlink:
			entries[path] = entry{kind: link, name: full}
		}
	}
	return entries, nil
}

func (folderStore) read(_ context.Context, entries []entry) (contents [][]byte, err error) {
	contents = make([][]byte, len(entries))
	for i, e := range entries {
		if e.kind == link {
			var target string
			target, err = os.Readlink(e.name)
			contents[i] = []byte(target)
		} else {
			contents[i], err = os.ReadFile(e.name)
		}
		if err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// A commitStore starts one git process for all the paths that it is asked about at once.
type commitStore struct {
	repo *git.Repo
	id   string
}

func (s commitStore) list(ctx context.Context) ([]string, error) { return s.repo.Paths(ctx, s.id) }

func (s commitStore) look(ctx context.Context, paths []string) (map[string]entry, error) {
	const pathsPerCommand = 200
	entries := map[string]entry{}
	// git would take a leading colon for a pattern.
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path[0] == ':' })
	for some := range slices.Chunk(paths, pathsPerCommand) {
		out, err := s.repo.Output(ctx, nil, append([]string{"ls-tree", "-t", "-l", "-z", "--full-tree", s.id, "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for record := range strings.SplitSeq(string(out), "\x00") {
			info, path, _ := strings.Cut(record, "\t")
			if fields := strings.Fields(info); len(fields) == 4 {
				size, _ := strconv.ParseInt(fields[3], 10, 64) // a folder has none
				entries[path] = entry{kindOfMode(fields[0]), fields[2], size, fields[0] == "100755"}
			}
		}
	}
	return entries, nil
}

func kindOfMode(mode string) kind {
	switch mode {
	case "040000":
		return folder
	case "120000":
		return link
	case "160000":
		return submodule
	}
	return regular
}

func (s commitStore) read(ctx context.Context, entries []entry) ([][]byte, error) {
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.name + "\n")
	}
	contents := make([][]byte, len(entries))
	err := s.repo.Stream(ctx, strings.NewReader(ids.String()), func(out io.Reader) error {
		objects := bufio.NewReader(out)
		for i, e := range entries {
			header, err := objects.ReadString('\n')
			if err != nil {
				return io.ErrUnexpectedEOF
			}
			if header != fmt.Sprintf("%s blob %d\n", e.name, e.size) {
				return fmt.Errorf("the clone lacks the file %.12s of commit %.12s; give a full clone", e.name, s.id)
			}
			contents[i] = make([]byte, e.size+1) // a line end follows each
			if _, err := io.ReadFull(objects, contents[i]); err != nil {
				return err
			}
			contents[i] = contents[i][:e.size]
		}
		return nil
	}, "cat-file", "--batch")
	return contents, err
}

// checkSize refuses a file that is too large to try a patch on.
func (e entry) checkSize() error {
	const maxFileBytes = 16 << 20
	if e.size > maxFileBytes {
		return &text.LimitError{Limit: maxFileBytes}
	}
	return nil
}
