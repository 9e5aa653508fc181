package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp changes whenever its file does: no command can set a file's change time.
type stamp struct {
	inode             uint64
	changed, modified unix.Timespec
}

func stampOf(path string) stamp {
	var status unix.Stat_t
	if unix.Lstat(path, &status) != nil {
		return stamp{}
	}
	return stamp{status.Ino, status.Ctim, status.Mtim}
}

func accessTime(path string) time.Time {
	var status unix.Stat_t
	if unix.Lstat(path, &status) != nil {
		return time.Time{}
	}
	return time.Unix(status.Atim.Unix())
}

func wasFollowed(link string) bool {
	made := stampOf(link).modified
	return accessTime(link).After(time.Unix(made.Unix()))
}

// CopyFile copies a regular file to a new one with the same date, by which build tools know it.
func CopyFile(target, source string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, time.Time{}, info.ModTime()))
}

// copyEntry copies an empty folder, a link or a regular file.
func copyEntry(target, source string, kind fs.FileMode) error {
	switch {
	case kind.IsDir():
		return os.MkdirAll(target, 0o755)
	case kind.IsRegular():
		return CopyFile(target, source)
	case kind != fs.ModeSymlink:
		return nil
	}
	link, err := os.Readlink(source)
	if err != nil {
		return err
	}
	return os.Symlink(link, target)
}

// copyAll copies a file or a whole folder, and keeps what is there already.
func copyAll(target, source string) error {
	if err := makeFolders(filepath.Dir(target)); err != nil {
		return err
	}
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = copyEntry(target+strings.TrimPrefix(path, source), path, entry.Type())
		}
		if os.IsExist(err) {
			return nil
		}
		return err
	})
}

// unlock gives a folder back to its owner.
func unlock(path string, entry fs.DirEntry) {
	if info, err := entry.Info(); err == nil && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(path, 0o755) // If this fails, so does what the caller does next.
	}
}

// removeAll also removes folders that a command or an overlay has locked.
func removeAll(path string) {
	if os.RemoveAll(path) == nil {
		return
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			unlock(path, entry)
		}
		return nil
	})
	_ = os.RemoveAll(path) // What is left is in the temporary folder.
}
