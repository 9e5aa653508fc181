package jsonl

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"qtr/internal/text"
)

// The limits of one file.
const (
	MaxRecord  = 64 << 20
	MaxRecords = 2_000_000
	MaxFile    = 2 << 30
	// Real data shrinks 5 to 30 times. Beyond MaxRecord bytes, more than this is a bomb.
	maxExpansion = 100
	// Past this size, such expansion is checked ahead of the caller, who may be slow to work through it.
	suspectSize = 256 << 10
)

// ErrBomb reports a gzip file that expands out of all proportion.
var ErrBomb = fmt.Errorf("expands past the limit of %d times its size; if it is genuine, unpack it first", maxExpansion)

// Unpack returns the text of r, which may be gzipped, within the limits of a file.
func Unpack(r io.Reader) (io.Reader, error) {
	stored := &meter{Reader: r}
	buffered := bufio.NewReaderSize(stored, 64<<10)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		content = unzipped
	}
	return &lineEnds{Reader: text.NewReader(&scout{guard: &guard{meter{Reader: content}, func() int64 { return stored.bytes - int64(buffered.Buffered()) }}})}, nil
}

// lineEnds turns lone carriage returns into line feeds, if the first line ends
// in one, as in the files that Excel for Mac saves.
type lineEnds struct {
	io.Reader
	decided, mac bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if at := bytes.IndexAny(p[:n], "\r\n"); !l.decided && at >= 0 {
		rest := bytes.TrimLeft(p[at:n], "\r")
		l.decided, l.mac = true, len(rest) > 0 && rest[0] != '\n'
	}
	if l.mac {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	return n, err
}

// A meter counts the bytes read through it.
type meter struct {
	io.Reader
	bytes int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.bytes += int64(n)
	return n, err
}

// A guard stops a file that grows past its limits.
type guard struct {
	content meter
	// stored counts the bytes of the file that the content so far came from.
	stored func() int64
}

func (g *guard) Read(p []byte) (int, error) {
	switch size := g.content.bytes; {
	case size > MaxFile:
		return 0, &text.LimitError{Limit: MaxFile}
	case size > MaxRecord+maxExpansion*g.stored():
		return 0, ErrBomb
	}
	n, err := g.content.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the gzip data is cut short; copy or download the file again")
	}
	return n, err
}

// A scout reads ahead, once, in a file that has begun like a bomb, so that the refusal comes at once.
type scout struct {
	*guard
	ahead *bytes.Buffer
}

func (s *scout) Read(p []byte) (int, error) {
	if s.ahead == nil && s.content.bytes > suspectSize+maxExpansion*s.stored() {
		s.ahead = new(bytes.Buffer)
		if _, err := s.ahead.ReadFrom(io.LimitReader(s.guard, 2*MaxRecord)); err != nil {
			s.ahead.Reset()
			return 0, err
		}
	}
	if s.ahead != nil && s.ahead.Len() > 0 {
		return s.ahead.Read(p)
	}
	return s.guard.Read(p)
}
