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

// A File is a path with the function that writes its contents.
type File struct {
	Path string
	Fill func(io.Writer) error
}

// Write creates path, and its folder, from what fill writes. If fill or the disk fails, path
// stays as it was. A device, a pipe or an open descriptor, such as /dev/stdout, is written in place.
func Write(path string, fill func(io.Writer) error) error { return WriteAll(File{path, fill}) }

// WriteAll is Write for files that belong together: none is replaced until all are on the disk.
// They then take their places in order.
func WriteAll(files ...File) error {
	partials := make([]string, len(files))
	defer func() {
		for _, partial := range partials {
			_ = os.Remove(partial) // It has been renamed, or else the write's own error is the one to report.
		}
	}()
	for i, file := range files {
		var err error
		if partials[i], err = file.stage(); err != nil {
			return named(file.Path, err)
		}
	}
	for i, file := range files {
		if partials[i] == "" {
			continue
		}
		if err := os.Rename(partials[i], target(file.Path)); err != nil {
			return named(file.Path, err)
		}
	}
	return nil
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

// stage writes the contents beside the file, and returns where; or in place, and returns "".
func (f File) stage() (string, error) {
	old, _ := os.Stat(f.Path) // Any cause but absence fails the write too.
	if stream := standardStream(old); stream != nil {
		return "", buffered(stream, f.Fill)
	}
	if inPlace(f.Path, old) {
		return "", appendTo(f.Path, f.Fill)
	}
	dir := filepath.Dir(target(f.Path))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	partial, err := createPartial(dir)
	if err != nil {
		return "", err
	}
	if old != nil {
		err = partial.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = buffered(partial, f.Fill)
	}
	if err == nil && old != nil {
		err = partial.Sync() // A power cut must not cost the old contents and the new.
	}
	return partial.Name(), cmp.Or(err, partial.Close())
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
