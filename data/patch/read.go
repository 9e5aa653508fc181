package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"qtr/internal/text"
)

const (
	// MaxBytes is the size of the largest patch that is read.
	MaxBytes = 16 << 20
	// MaxLines is the length of the longest patch that is read.
	MaxLines = 500_000
)

var (
	// ErrNoDiff reports text that holds no diff in any known form.
	ErrNoDiff = errors.New("no diff found; give the output of 'git diff' or 'diff -u'")
	// ErrEmpty reports a patch of nothing but white space. It is also an ErrNoDiff.
	ErrEmpty = fmt.Errorf("the patch is empty: %w", ErrNoDiff)
	// ErrTooLong reports a patch of more than MaxLines lines.
	ErrTooLong = fmt.Errorf("longer than the limit of %d lines", MaxLines)
)

// A RivalsError reports a file of several candidates where one patch was expected.
type RivalsError struct{ Count int }

func (e *RivalsError) Error() string {
	return fmt.Sprintf("holds %d rival candidates, not one patch; compare them with 'qtr rank'", e.Count)
}

// Read parses all of r. Past MaxBytes it stops with a *text.LimitError.
func Read(r io.Reader) (*Patch, error) {
	data, err := text.ReadAll(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse reads one patch from the bytes of a file: a unified, context or normal
// diff, bare or inside a mail, a Markdown fence or a repair tool's report.
// A series of commits gives its net change. Every changed line is either in the result or the cause of an error.
func Parse(data []byte) (*Patch, error) {
	if len(data) > MaxBytes {
		return nil, &text.LimitError{Limit: MaxBytes}
	}
	source, err := decode(data)
	if err != nil {
		return nil, err
	}
	if diffs, ok := unwrap(source); ok {
		switch len(diffs) {
		case 0:
			return nil, ErrNoDiff
		case 1:
			source = diffs[0]
		default:
			return nil, &RivalsError{len(diffs)}
		}
	}
	if strings.TrimSpace(source) == "" {
		return nil, ErrEmpty
	}
	// A CR inside a line is the file's own, so it ends lines only in a text without any other end.
	if !strings.Contains(source, "\n") {
		source = strings.ReplaceAll(source, "\r", "\n")
	}
	if source, err = decodeMails(withoutColours(source)); err != nil {
		return nil, err
	}
	if strings.Count(source, "\n") > MaxLines {
		return nil, ErrTooLong
	}
	parsed, err := parseLines(splitLines(source))
	if errors.Is(err, ErrNoDiff) && resemblesJSON(source) {
		return nil, fmt.Errorf("not valid JSON of a known shape, so %w", err)
	}
	return parsed, err
}

// Lines splits a source file as Parse splits a diff, so that the lines of the two compare equal.
func Lines(data []byte) ([]string, error) {
	source, err := decode(data)
	lines, _ := splitLines(source)
	return lines, err
}

func decode(data []byte) (string, error) {
	decoded, err := io.ReadAll(text.NewSourceReader(bytes.NewReader(data)))
	return string(decoded), err
}

// splitLines drops line ends, and tells which were CRLF.
func splitLines(source string) (lines []string, crs []bool) {
	if source == "" {
		return nil, nil
	}
	lines = strings.Split(strings.TrimSuffix(source, "\n"), "\n")
	crs = make([]bool, len(lines))
	for i, line := range lines {
		lines[i], crs[i] = strings.TrimRight(line, "\r"), strings.HasSuffix(line, "\r")
	}
	return lines, crs
}
