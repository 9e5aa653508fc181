package workspace

import (
	"fmt"
	"sync"

	"qtr/data/patch"
	"qtr/internal/text"
)

// cachedBytes bounds the source that a snapshot remembers between trials.
const cachedBytes = 8 << 20

// A Snapshot is the source at one moment. It is safe for concurrent use.
type Snapshot struct {
	list func() (index, error)
	read func(path string) ([]byte, error)

	lock      sync.Mutex
	files     map[string]func() (*version, error)
	filesSize int
}

func newSnapshot(list func() (index, error), read func(string) ([]byte, error)) *Snapshot {
	return &Snapshot{list: list, read: read, files: map[string]func() (*version, error){}}
}

// file reads a file once for all the candidates that change it.
func (s *Snapshot) file(path string) (*version, error) {
	s.lock.Lock()
	if s.filesSize > cachedBytes {
		clear(s.files)
		s.filesSize = 0
	}
	load := s.files[path]
	if load == nil {
		load = sync.OnceValues(func() (*version, error) { return s.load(path) })
		s.files[path] = load
	}
	s.lock.Unlock()
	return load()
}

func (s *Snapshot) load(path string) (*version, error) {
	data, err := s.read(path)
	if len(data) > maxFileBytes {
		err = &text.LimitError{Limit: maxFileBytes}
	}
	var lines []string
	if err == nil {
		lines, err = patch.Lines(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot try the patch on %s: %w", path, err)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.filesSize += len(data)
	return &version{path: path, lines: lines}, nil
}
