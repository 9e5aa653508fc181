package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"qtr/internal/syntax"
)

// cachedBytes bounds the source that a snapshot remembers between trials.
const cachedBytes = 4 << 20

// A Snapshot is the source at one moment. It is safe for concurrent use.
type Snapshot struct {
	dir, commit string
	store       store

	lock    sync.Mutex
	entries map[string]entry
	// versions are the files that were read, and size their bytes.
	versions map[string]*version
	size     int

	indexLock sync.Mutex
	paths     []string
	index     index
}

func newSnapshot(dir, commit string, store store) *Snapshot {
	return &Snapshot{dir: dir, commit: commit, store: store, entries: map[string]entry{}, versions: map[string]*version{}}
}

// Dir returns the absolute path of the folder that was opened.
func (s *Snapshot) Dir() string { return s.dir }

// Commit returns the id of the commit, or "" for the files as they are in the folder.
func (s *Snapshot) Commit() string { return s.commit }

// Paths lists every file. The result must not be modified.
func (s *Snapshot) Paths(ctx context.Context) ([]string, error) {
	_, err := s.byName(ctx)
	if err != nil {
		return nil, err
	}
	return s.paths, nil
}

// Named lists the files that have a base name. The result must not be modified.
func (s *Snapshot) Named(ctx context.Context, name string) ([]string, error) {
	index, err := s.byName(ctx)
	return index[name], err
}

// byName lists the source on first use, which a patch with true paths never needs.
func (s *Snapshot) byName(ctx context.Context) (index, error) {
	s.indexLock.Lock()
	defer s.indexLock.Unlock()
	if s.index == nil {
		paths, err := s.store.list(ctx)
		if err != nil {
			return nil, err
		}
		s.paths, s.index = paths, newIndex(paths)
	}
	return s.index, nil
}

// Read returns the bytes of a file, which must not be modified. Of a link it returns the target's name.
func (s *Snapshot) Read(ctx context.Context, path string) ([]byte, error) {
	v, err := s.version(ctx, path)
	if err != nil {
		return nil, err
	}
	return v.data, nil
}

// Outline returns what a file imports and declares. The result must not be modified.
func (s *Snapshot) Outline(ctx context.Context, path string) (*syntax.Outline, error) {
	v, err := s.version(ctx, path)
	if err != nil {
		return nil, err
	}
	return v.outline(), nil
}

// isInside reports whether a path stays within the source, and out of git's own folder.
func isInside(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.Contains(name, "\x00") && !entersGit(name)
}

func entersGit(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
}

// look returns what lies at each path. Nothing lies beyond a link.
func (s *Snapshot) look(ctx context.Context, paths ...string) ([]entry, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	var unknown []string
	for _, name := range paths {
		for ; isInside(name); name = path.Dir(name) {
			if _, known := s.entries[name]; !known {
				unknown = append(unknown, name)
			}
		}
	}
	if unknown != nil {
		slices.Sort(unknown) // so a folder comes before its files
		unknown = slices.Compact(unknown)
		found, err := s.store.look(ctx, unknown)
		if err != nil {
			return nil, err
		}
		for _, name := range unknown {
			if s.entries[name] = found[name]; strings.Contains(name, "/") && s.entries[path.Dir(name)].kind != folder {
				s.entries[name] = entry{}
			}
		}
	}
	entries := make([]entry, len(paths))
	for i, name := range paths {
		entries[i] = s.entries[name]
	}
	return entries, nil
}

func (e entry) isFile() bool { return e.kind == regular || e.kind == link }

// load reads those of the paths that are files, once for all the candidates that change them.
func (s *Snapshot) load(ctx context.Context, paths ...string) (map[string]*version, error) {
	entries, err := s.look(ctx, paths...)
	if err != nil {
		return nil, err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	loaded := map[string]*version{}
	var names []string
	var unread []entry
	for i, name := range paths {
		if v := s.versions[name]; v != nil {
			loaded[name] = v
		} else if entries[i].isFile() && !slices.Contains(names, name) {
			if err := entries[i].checkSize(); err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", name, err)
			}
			names, unread = append(names, name), append(unread, entries[i])
		}
	}
	if unread == nil {
		return loaded, nil
	}
	contents, err := s.store.read(ctx, unread)
	if err != nil {
		return nil, err
	}
	if s.size > cachedBytes {
		clear(s.versions)
		s.size = 0
	}
	for i, name := range names {
		loaded[name] = newVersion(name, contents[i], unread[i])
		s.versions[name], s.size = loaded[name], s.size+len(contents[i])
	}
	return loaded, nil
}

func (s *Snapshot) version(ctx context.Context, path string) (*version, error) {
	loaded, err := s.load(ctx, path)
	if err == nil && loaded[path] == nil {
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return loaded[path], err
}
