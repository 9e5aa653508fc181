package jsonl

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/crlf"

	"qtr/internal/text"
)

// The limits of one file.
const (
	MaxRecord  = 64 << 20
	MaxRecords = 2_000_000
	MaxFile    = 2 << 30
	// Real data shrinks 5 to 30 times. Beyond MaxRecord bytes, more than this is a bomb.
	maxExpansion = 100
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
	return text.NewReader(&guard{meter{Reader: content}, func() int64 { return stored.bytes - int64(buffered.Buffered()) }}), nil
}

// UnpackLines is [Unpack] with every line end made a line feed.
func UnpackLines(r io.Reader) (io.Reader, error) {
	content, err := Unpack(r)
	if err != nil {
		return nil, err
	}
	return crlf.NewReader(content), nil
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
