// Package download fetches large files once and keeps them under their checksums.
package download

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"qtr/internal/cache"
)

const folder = "files"

// ErrChecksum reports a file that is not the one that was pinned.
var ErrChecksum = errors.New("its checksum is wrong")

// ErrCache reports a cache folder that is full or may not be written. No other source of the file would help.
var ErrCache = errors.New("free some space, or set QTR_CACHE to a folder that qtr may write")

// A File is a verified file in the cache.
type File struct{ Path, SHA256 string }

// Find returns a stored, undamaged file that has one of the checksums.
func Find(checksums ...string) (File, bool) {
	for _, checksum := range checksums {
		path, err := cache.Dir(folder, filepath.Base(checksum))
		if file := (File{path, checksum}); err == nil && file.intact() {
			return file, true
		}
	}
	return File{}, false
}

// Get returns the file that has one of the checksums, and calls fetch to write it if none
// is stored. With no checksums it always fetches, and accepts whatever arrives.
// Processes take turns, so two first runs download once.
func Get(ctx context.Context, checksums []string, fetch func(io.Writer) error) (File, error) {
	if file, ok := Find(checksums...); ok {
		return file, nil
	}
	dir, err := cache.Dir(folder)
	if err != nil {
		return File{}, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err = os.MkdirAll(dir, 0o755); err == nil {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return File{}, cmp.Or(ctx.Err(), cacheError(err))
	}
	defer lock.Close()
	if file, ok := Find(checksums...); ok {
		return file, nil
	}
	return store(dir, checksums, fetch)
}

func store(dir string, checksums []string, fetch func(io.Writer) error) (File, error) {
	// Under the lock one name serves all, so a killed download leaves no lasting litter.
	partial, err := os.Create(filepath.Join(dir, ".partial"))
	if err != nil {
		return File{}, cacheError(err)
	}
	defer os.Remove(partial.Name())
	into := &sink{file: partial, digest: sha256.New()}
	if err = fetch(into); err == nil {
		into.failure = partial.Sync()
	}
	if err = cmp.Or(cacheError(cmp.Or(into.failure, partial.Close())), err); err != nil {
		return File{}, err
	}
	checksum := hex.EncodeToString(into.digest.Sum(nil))
	if len(checksums) > 0 && !slices.Contains(checksums, checksum) {
		return File{}, ErrChecksum
	}
	file := File{filepath.Join(dir, checksum), checksum}
	return file, os.Rename(partial.Name(), file.Path)
}

// A sink hashes what it stores, and remembers a failure of the disk, which the fetcher would blame on the source.
type sink struct {
	file    *os.File
	digest  hash.Hash
	failure error
}

func (s *sink) Write(p []byte) (n int, err error) {
	s.digest.Write(p)
	n, s.failure = s.file.Write(p)
	return n, s.failure
}

func cacheError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %w", err, ErrCache)
}

// intact checks the file's checksum. Hashing costs a quarter of a whole run, so a file that
// passes gets a modification time derived from its size, which any later write undoes.
func (f File) intact() bool {
	info, err := os.Stat(f.Path)
	if err != nil {
		return false
	}
	verified := time.Unix(1e9+info.Size()%1e8, 0)
	if info.ModTime().Equal(verified) {
		return true
	}
	digest := sha256.New()
	if Copy(digest, f.Path) != nil || hex.EncodeToString(digest.Sum(nil)) != f.SHA256 {
		return false
	}
	_ = os.Chtimes(f.Path, verified, verified) // A read-only cache is hashed every time.
	return true
}

// Copy writes the local file at path to w.
func Copy(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
