package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"qtr/internal/text"
)

// A splitter returns the next record and its first line, or io.EOF. The data lasts until the next call.
type splitter func() (data []byte, line int, err error)

var errLongRecord = fmt.Errorf("a record is %w", &text.LimitError{Limit: MaxRecord})

// newSplitter chooses by how the text opens: with an array, with an object
// of several lines, or with anything else, which is read by lines.
func newSplitter(r *bufio.Reader) splitter {
	head, err := r.Peek(4096)
	var content io.Reader = r
	if err != nil {
		// Peek has consumed the error, which must still follow the text before it.
		content = io.MultiReader(bytes.NewReader(head), failing{err})
	}
	if head = bytes.TrimSpace(head); bytes.HasPrefix(head, []byte("[")) || opensLongObject(head) {
		return splitValues(content, head[0] == '[')
	}
	return splitLines(bufio.NewReaderSize(content, 64<<10))
}

// opensLongObject tells an object that runs over several lines from a line that was cut short.
func opensLongObject(head []byte) bool {
	first, _, several := bytes.Cut(head, []byte("\n"))
	if !several || head[0] != '{' || json.Valid(first) {
		return false
	}
	err := json.NewDecoder(bytes.NewReader(head)).Decode(new(json.RawMessage))
	return string(bytes.TrimSpace(first)) == "{" || !errors.As(err, new(*json.SyntaxError))
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func splitLines(r *bufio.Reader) splitter {
	var buffer []byte
	line := 0
	return func() ([]byte, int, error) {
		for {
			line++
			buffer = buffer[:0]
			err := bufio.ErrBufferFull
			for err == bufio.ErrBufferFull { //nolint:errorlint // ReadSlice does not wrap it.
				var part []byte
				part, err = r.ReadSlice('\n')
				if len(buffer)+len(part) > MaxRecord {
					return nil, line, errLongRecord
				}
				buffer = append(buffer, part...)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				return nil, line, err
			}
			// Joining files that each have a byte-order mark leaves marks at the start of lines.
			if data := bytes.TrimSpace(bytes.TrimPrefix(buffer, []byte("\ufeff"))); len(data) > 0 {
				return data, line, nil
			}
			if err != nil {
				return nil, line, err
			}
		}
	}
}

func splitValues(r io.Reader, inArray bool) splitter {
	source := &lineCounter{Reader: r}
	decoder := json.NewDecoder(source)
	line := func() int {
		var ahead lineCounter
		_, _ = io.Copy(&ahead, decoder.Buffered()) // Both ends are memory.
		return 1 + source.lines - ahead.lines
	}
	if inArray {
		_, _ = decoder.Token() // The bracket that newSplitter saw.
	}
	return func() ([]byte, int, error) {
		source.recordBytes = 0
		if inArray && !decoder.More() {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				return nil, line(), io.ErrUnexpectedEOF
			} else if err != nil {
				return nil, line(), err
			}
			inArray = false
		}
		decoder.More() // Skips blank lines, so that an error names the record's own line.
		var value json.RawMessage
		err := decoder.Decode(&value)
		if inArray && errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return value, line() - bytes.Count(value, []byte("\n")), err
	}
}

// A lineCounter counts the line ends that pass, and bounds the bytes read for one record.
type lineCounter struct {
	io.Reader
	lines, recordBytes int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.recordBytes > MaxRecord {
		return 0, errLongRecord
	}
	n, err := c.Reader.Read(p[:min(len(p), 4096)])
	c.recordBytes += n
	_, _ = c.Write(p[:n])
	return n, err
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.lines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}
