package candidate

import (
	"fmt"
	"os"
)

// spoolMemory is how much of the candidates' contents is held in memory.
const spoolMemory = 32 << 20

// A spool keeps contents, so that a batch of any size is read once, also from a pipe.
type spool struct {
	inMemory int
	file     *os.File
	fileSize int64
}

// A stored is either the data or its place in the spool's file.
type stored struct {
	data   []byte
	offset int64
	size   int
}

func (s *spool) put(data []byte) (stored, error) {
	if s.inMemory+len(data) <= spoolMemory {
		s.inMemory += len(data)
		return stored{data: data}, nil
	}
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "qtr-candidates-*"); err == nil {
			// Where an open file can be removed, not even a killed process leaves it behind.
			_ = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.file.Write(data)
	}
	if err != nil {
		return stored{}, &diskError{err}
	}
	s.fileSize += int64(len(data))
	return stored{offset: s.fileSize - int64(len(data)), size: len(data)}, nil
}

func (s *spool) get(content stored) ([]byte, error) {
	if content.size == 0 {
		return content.data, nil
	}
	data := make([]byte, content.size)
	_, err := s.file.ReadAt(data, content.offset)
	return data, err
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

// A diskError is a failure of the spool, for which no candidate is to blame.
type diskError struct{ cause error }

func (e *diskError) Error() string {
	return fmt.Sprintf("cannot hold this many candidates (%v); free some disk space or set TMPDIR", e.cause)
}
