package candidate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// A disk holds the files that candidates are read from.
type disk interface {
	open(path string) (io.ReadCloser, error)
	// kind returns the type bits of a path's mode, following links.
	kind(path string) (fs.FileMode, error)
	// list returns the names of a folder's files and subfolders, in order. A link is among the files.
	list(dir string) (files, folders []string, err error)
	absolute(path string) string
}

func exists(d disk, elements ...string) bool {
	_, err := d.kind(filepath.Join(elements...))
	return err == nil
}

// localDisk is this machine's files.
type localDisk struct{}

func (localDisk) open(path string) (io.ReadCloser, error) { return os.Open(path) }

func (localDisk) kind(path string) (fs.FileMode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

func (localDisk) list(dir string) (files, folders []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		} else {
			files = append(files, entry.Name())
		}
	}
	return files, folders, err
}

func (localDisk) absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// An Upload is a file that is in memory.
type Upload struct {
	// Path is relative, with slashes. Its first element stands for a path that the user named.
	Path string
	Data []byte
}

const (
	maxUploadPath = 1024
	// maxUnpacked bounds what uploads may unpack to, since a few bytes could fill a server's memory.
	maxUnpacked = 128 << 20
)

// uploads is a disk that has nothing but the files that were sent.
type uploads struct {
	files map[string][]byte
	// folders holds the names in each folder; the top one is ".".
	folders map[string]map[string]bool
	// room is how many more bytes may be unpacked.
	room atomic.Int64
}

func newUploads(sent []Upload) (*uploads, error) {
	u := &uploads{files: map[string][]byte{}, folders: map[string]map[string]bool{}}
	u.room.Store(maxUnpacked)
	for _, file := range sent {
		name := strings.TrimPrefix(path.Clean("/"+file.Path), "/")
		if name == "" || len(name) > maxUploadPath {
			return nil, fmt.Errorf("a file needs a path of 1 to %d bytes", maxUploadPath)
		}
		if _, taken := u.files[name]; taken {
			return nil, fmt.Errorf("two files have the path %s; rename one", name)
		}
		u.files[name] = file.Data
		for known := false; name != "." && !known; name = path.Dir(name) {
			dir := path.Dir(name)
			if known = u.folders[dir] != nil; !known {
				u.folders[dir] = map[string]bool{}
			}
			u.folders[dir][path.Base(name)] = true
		}
	}
	for dir := range u.folders {
		if _, isFile := u.files[dir]; isFile {
			return nil, fmt.Errorf("%s is both a file and a folder; rename one", dir)
		}
	}
	return u, nil
}

func (u *uploads) open(name string) (_ io.ReadCloser, err error) {
	data := u.files[name]
	if isGzip(data) {
		data, err = unpack(bytes.NewReader(data), data, u.room.Load()+1)
		if u.room.Add(-int64(len(data))) < 0 {
			return nil, fmt.Errorf("the files unpack to more than the limit of %d MiB; %w", maxUnpacked>>20, ErrTooLarge)
		}
		if isGzip(data) {
			return nil, errors.New("the file is gzipped twice; unpack it once")
		}
	}
	return io.NopCloser(bytes.NewReader(data)), err
}

func (u *uploads) kind(name string) (fs.FileMode, error) {
	if _, isFile := u.files[name]; isFile {
		return 0, nil
	}
	if u.folders[name] == nil {
		return 0, fs.ErrNotExist
	}
	return fs.ModeDir, nil
}

func (u *uploads) list(dir string) (files, folders []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(u.folders[dir])) {
		if u.folders[path.Join(dir, name)] != nil {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	return files, folders, nil
}

func (*uploads) absolute(name string) string { return "/" + name }
