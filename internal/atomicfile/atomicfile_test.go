package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "result")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("disk full")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return failure
	})
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, failure) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("error %v, %d bytes of content, folder %v", err, len(data), entries)
	}
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(target)
	if info, err := os.Stat(target); err != nil || string(data) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("target holds %q with %v, %v", data, info, err)
	}
}

func TestNewFileObeysTheUmask(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	defer syscall.Umask(syscall.Umask(0o077))
	if err := WriteBytes(path, []byte("code")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func TestOpenDescriptorKeepsWhatItHolds(t *testing.T) {
	file, err := os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	descriptor := fmt.Sprint("/dev/fd/", file.Fd())
	if err := errors.Join(WriteBytes(descriptor, []byte("first ")), WriteBytes(descriptor, []byte("second"))); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(file.Name()); string(data) != "first second" {
		t.Errorf("the file holds %q", data)
	}
}

func TestCheckForeseesTheWriteAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := Check(filepath.Join(dir, "new", "folder", "model")); err != nil {
		t.Error(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
	blocked := filepath.Join(os.DevNull, "model")
	for _, err := range []error{Check(blocked), WriteBytes(blocked, nil)} {
		if want := "cannot write " + blocked + ": not a directory"; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
