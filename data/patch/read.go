package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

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
// Every changed line is either in the result or the cause of an error.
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
	if strings.Count(source, lineEnd(source)) > MaxLines {
		return nil, ErrTooLong
	}
	parsed, err := parseLines(splitLines(withoutColours(source)))
	if errors.Is(err, ErrNoDiff) && resemblesJSON(source) {
		return nil, fmt.Errorf("not valid JSON of a known shape, so %w", err)
	}
	return parsed, err
}

// Lines splits a source file as Parse splits a diff, so that the lines of the two compare equal.
func Lines(data []byte) ([]string, error) {
	source, err := decode(data)
	return splitLines(source), err
}

func decode(data []byte) (string, error) {
	decoded, err := io.ReadAll(text.NewSourceReader(bytes.NewReader(data)))
	return string(decoded), err
}

func lineEnd(source string) string {
	if strings.Contains(source, "\n") {
		return "\n"
	}
	return "\r"
}

// splitLines drops line ends. A diff carries each file's bytes as they are, so
// Latin-1 is recognised line by line.
func splitLines(source string) []string {
	if source == "" {
		return nil
	}
	end := lineEnd(source)
	lines := strings.Split(strings.TrimSuffix(source, end), end)
	for i, line := range lines {
		lines[i] = asUTF8(strings.TrimRight(line, "\r"))
	}
	return lines
}

func asUTF8(line string) string {
	if !utf8.ValidString(line) {
		line, _ = charmap.Windows1252.NewDecoder().String(line) // Every byte has a value in this code page.
	}
	return line
}
