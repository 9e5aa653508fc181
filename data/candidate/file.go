package candidate

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"qtr/data/patch"
	"qtr/internal/filename"
	"qtr/internal/text"
)

// headBytes is how much of a file shows whether it is JSON.
const headBytes = 4096

// readFile fails only where the whole run must.
func (g *gatherer) readFile(in input) error {
	full := g.set.disk.absolute(in.path)
	if g.seen[full] {
		return nil
	}
	g.seen[full] = true
	source := g.Stdin
	if !in.isStdin {
		file, err := g.set.disk.open(in.path)
		if errors.Is(err, ErrTooLarge) {
			return err
		} else if err != nil {
			return g.addUnreadable(in, err)
		}
		defer file.Close()
		source = file
	}
	content := bufio.NewReaderSize(source, headBytes)
	head, _ := content.Peek(headBytes) // A failure comes again at the next read.
	opening := jsonOpening(head)
	if in.isList || opening != 0 {
		return g.readList(in, content, opening == '[')
	}
	data, err := unpack(content, head, patch.MaxBytes+1)
	if len(data) > patch.MaxBytes {
		err = &text.LimitError{Limit: patch.MaxBytes}
	}
	if err != nil {
		return g.addUnreadable(in, err)
	}
	return g.addDiffs(in, data)
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// unpack reads up to limit bytes of a file that begins with head, and may be gzipped.
func unpack(file io.Reader, head []byte, limit int64) (data []byte, err error) {
	if !isGzip(head) {
		return io.ReadAll(io.LimitReader(file, limit))
	}
	if file, err = gzip.NewReader(file); err == nil {
		data, err = io.ReadAll(io.LimitReader(file, limit))
	}
	if err != nil {
		err = fmt.Errorf("the gzip data is damaged or cut short: %w", err)
	}
	return data, err
}

// jsonOpening returns the bracket that opens a JSON object or a list of them, and 0 for other text.
func jsonOpening(head []byte) byte {
	// The head may end anywhere, so errors mean nothing.
	unpacked, _ := unpack(bytes.NewReader(head), head, headBytes)
	decoded, _ := io.ReadAll(text.NewSourceReader(bytes.NewReader(unpacked)))
	start := bytes.Join(bytes.Fields(decoded), nil)
	for _, opening := range []string{`{"`, `{}`, `[{`, `[]`, `[null`} {
		if bytes.HasPrefix(start, []byte(opening)) {
			return opening[0]
		}
	}
	return 0
}

// addDiffs adds a file that is not JSON.
func (g *gatherer) addDiffs(in input, data []byte) error {
	if g.mayBeWhole(in.path) && !opensLikeDiff(data) {
		c := g.fileCandidate(in)
		c.Form, g.set.wholeFiles[filename.Real(in.path)] = Whole, true
		return g.add(c, bytes.Clone(data))
	}
	if diffs, isReport := patch.Split(data); isReport && len(diffs) > 1 {
		return g.addEntries(in, diffs)
	}
	if in.optional {
		if _, err := patch.Parse(data); errors.Is(err, patch.ErrNoDiff) {
			return g.addUnreadable(in, err)
		}
	}
	if in.isCopy(instanceOf(in.path), data) {
		return nil
	}
	return g.add(g.fileCandidate(in), bytes.Clone(data))
}

// A passedOver is an optional file that gave no candidate. Its folder decides what to make of it.
type passedOver struct {
	input
	cause error
}

func (p *passedOver) Error() string { return fmt.Sprintf("%s: %v", p.path, p.cause) }

func (g *gatherer) addUnreadable(in input, err error) error {
	if in.optional {
		return &passedOver{in, err}
	}
	c := g.fileCandidate(in)
	c.Err = withoutPath(err)
	return g.add(c, nil)
}

// fileCandidate describes a file as one candidate.
func (g *gatherer) fileCandidate(in input) *Candidate {
	c := &Candidate{ID: in.path, Form: File, Source: in.path, Name: in.name}
	if in.isStdin {
		c.Name = "stdin.diff"
		return c
	}
	c.path = g.set.disk.absolute(in.path)
	c.Bug, c.reportFile = layoutBug(c.path), reportBeside(g.set.disk, in.path)
	return c
}
