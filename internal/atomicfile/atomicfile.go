// Package atomicfile writes files that readers see whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write creates path, and its folder, from what fill writes. If fill or the disk fails, path
// stays as it was. A device, a pipe or an open descriptor, such as /dev/stdout, is written in place.
func Write(path string, fill func(io.Writer) error) error {
	old, _ := os.Stat(path) // Any cause but absence fails the write too.
	if stream := standardStream(old); stream != nil {
		return named(path, buffered(stream, fill))
	}
	if inPlace(path, old) {
		return named(path, appendTo(path, fill))
	}
	return named(path, replace(path, old, fill))
}

// WriteBytes is Write for contents that are already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Check tells, before long work, whether Write would be allowed to create path. It leaves nothing behind.
func Check(path string) error {
	if old, _ := os.Stat(path); standardStream(old) != nil || inPlace(path, old) {
		return nil
	}
	dir := filepath.Dir(target(path))
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := createPartial(dir)
	if err == nil {
		_, err = probe.WriteString("\n") // A full disk still takes an empty file.
		err = cmp.Or(err, probe.Close(), os.Remove(probe.Name()))
	}
	return named(path, err)
}

// standardStream finds the output that a shell has sent to the file. Replacing it would lose what else goes there.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(file, info) {
			return stream
		}
	}
	return nil
}

func inPlace(path string, old fs.FileInfo) bool {
	return old != nil && (!old.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/"))
}

func appendTo(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(buffered(file, fill), file.Close())
}

func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	path = target(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial, err := createPartial(filepath.Dir(path))
	if err != nil {
		return err
	}
	if old != nil {
		err = partial.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = buffered(partial, fill)
	}
	if err == nil && old != nil {
		err = partial.Sync() // A power cut must not cost the old contents and the new.
	}
	if err = cmp.Or(err, partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		_ = os.Remove(partial.Name()) // The write's own error is the one to report.
	}
	return err
}

// target follows a link, so that the link stays one.
func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// createPartial leaves the permissions to the user's umask, which os.CreateTemp would not.
func createPartial(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, ".partial-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriter(file)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// named puts the user's path in place of the temporary one.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
