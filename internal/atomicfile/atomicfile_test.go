package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
