// Package text turns the bytes of users' files into UTF-8.
package text

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding reports a legacy code page, which nothing in the file identifies.
var ErrEncoding = errors.New("the text is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8")

// A LimitError reports input that is larger than qtr reads.
type LimitError struct{ Limit int64 }

func (e *LimitError) Error() string {
	return fmt.Sprintf("larger than the limit of %d MiB", e.Limit>>20)
}

// NewReader decodes UTF-8, or UTF-16 after a byte-order mark. Reading anything else fails with ErrEncoding.
func NewReader(r io.Reader) io.Reader {
	// BOMOverride drops its fallback after a UTF-8 mark, so the validator has to follow it.
	return strictReader{transform.NewReader(NewSourceReader(r), encoding.UTF8Validator)}
}

// NewSourceReader is NewReader for source code: as in git, bytes of a legacy code page pass unchanged.
func NewSourceReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll reads r to its end, or stops with a *LimitError after limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, &LimitError{limit}
	}
	return data, err
}

type strictReader struct{ io.Reader }

func (r strictReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrEncoding
	}
	return n, err
}
