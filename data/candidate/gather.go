package candidate

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"qtr/data/patch"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// MaxCandidates is the size of the largest batch.
const MaxCandidates = 500_000

var errTooMany = fmt.Errorf("more than the limit of %d candidates; split the batch", MaxCandidates)

// Sources says where the candidates are. The path "-" is Stdin.
type Sources struct {
	// Paths are patch files, tools' reports, lists and folders, told apart by their contents.
	Paths []string
	// Lists are files of JSON records.
	Lists []string
	Stdin io.Reader
	// Ignore names files and folders to pass over inside folders, such as the bug report.
	Ignore []string
}

// A gatherer fills a set.
type gatherer struct {
	ctx     context.Context
	sources Sources
	set     *Set
	// seen holds the absolute paths that were read, and reports those of them that listed patches.
	seen, reports map[string]bool
	// madeIDs counts the uses of each id that was made up for a record.
	madeIDs map[string]int
}

// An input is one file to read.
type input struct {
	path string
	// name is the path below the folder that the user gave.
	name string
	// isList says that the file holds JSON records, whatever it opens with.
	isList bool
	// named says that the user gave the file itself.
	named bool
	// optional says that the file is in a folder, and that its name does not promise a patch.
	optional bool
}

// Gather finds the candidates. One that cannot be read is in the set with its
// Err; a list that cannot be read to its end fails the whole. Close the set after use.
func Gather(ctx context.Context, sources Sources) (*Set, error) {
	g := &gatherer{ctx, sources, &Set{}, map[string]bool{}, map[string]bool{}, map[string]int{}}
	if err := g.gather(); err != nil {
		_ = g.set.Close() // The error to report is the first.
		return nil, err
	}
	return g.set, nil
}

func (g *gatherer) gather() error {
	var inputs []input
	for _, path := range g.sources.Paths {
		inputs = append(inputs, input{path: path, name: filepath.Base(path), isList: hasListName(path)})
	}
	for _, path := range g.sources.Lists {
		inputs = append(inputs, input{path: path, name: filepath.Base(path), isList: true})
	}
	missing := 0
	for _, in := range inputs {
		info, err := os.Stat(in.path)
		if err != nil && in.path != "-" {
			if missing++; in.isList || missing == len(inputs) {
				return fmt.Errorf("%s: %w; check the path", in.path, withoutPath(err))
			}
		}
		if err == nil && info.IsDir() && in.path != "-" {
			err = g.readFolder(in.path, "")
		} else {
			in.named = true
			err = g.readFile(in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasListName(path string) bool {
	extension := filename.Extension(path)
	return extension == ".jsonl" || extension == ".ndjson"
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// withoutPath drops the operation and path from an error whose row already names the file.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// readFile fails only where the whole run must.
func (g *gatherer) readFile(in input) error {
	if g.seen[absolute(in.path)] {
		return nil
	}
	g.seen[absolute(in.path)] = true
	source := g.sources.Stdin
	if in.path != "-" {
		file, err := os.Open(in.path)
		if err != nil {
			return g.addUnreadable(in, err)
		}
		defer file.Close()
		source = file
	}
	content := bufio.NewReader(source)
	if isGzip(content) {
		unpacked, err := jsonl.Unpack(content)
		if err != nil {
			return fmt.Errorf("%s: %w", in.path, err)
		}
		content = bufio.NewReader(unpacked)
	}
	opening := jsonOpening(content)
	if in.isList || opening != 0 {
		return g.readRecords(in, content, opening == '[')
	}
	return g.readDiffs(in, content)
}

func isGzip(r *bufio.Reader) bool {
	magic, _ := r.Peek(2) // A failure comes again at the next read.
	return string(magic) == "\x1f\x8b"
}

// jsonOpening returns the bracket that opens a JSON object or a list of them, and 0 for other text.
func jsonOpening(r *bufio.Reader) byte {
	head, _ := r.Peek(1024)
	decoded, _ := io.ReadAll(text.NewSourceReader(bytes.NewReader(head)))
	start := withoutSpace(decoded)
	for _, opening := range []string{`{"`, `{}`, `[{`, `[]`, `[null`} {
		if bytes.HasPrefix(start, []byte(opening)) {
			return opening[0]
		}
	}
	return 0
}

func withoutSpace(data []byte) []byte { return bytes.Join(bytes.Fields(data), nil) }

func (g *gatherer) readDiffs(in input, r io.Reader) error {
	data, err := text.ReadAll(r, patch.MaxBytes)
	if err != nil {
		return g.addUnreadable(in, err)
	}
	if diffs, isReport := patch.Split(data); isReport && len(diffs) > 1 {
		return g.addEntries(in, diffs)
	}
	if in.optional {
		if _, err := patch.Parse(data); errors.Is(err, patch.ErrNoDiff) {
			return g.addUnreadable(in, err)
		}
	}
	return g.add(in.candidate(), bytes.Clone(data))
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
	c := in.candidate()
	c.Err = withoutPath(err)
	return g.add(c, nil)
}

// candidate describes the file as one candidate.
func (in input) candidate() *Candidate {
	c := &Candidate{ID: in.path, Form: File, Source: in.path, Name: in.name}
	if in.path == "-" {
		c.Name = "stdin.diff"
		return c
	}
	c.path = absolute(in.path)
	c.Bug, c.ReportFile = layoutBug(c.path), reportBeside(c.path)
	return c
}

// addEntries adds the patches of a tool's report, numbered from 1.
func (g *gatherer) addEntries(in input, diffs []string) error {
	whole := in.candidate()
	g.reports[whole.path] = len(diffs) > 0
	for i, diff := range diffs {
		c := *whole
		c.Form, c.entry = Entry, i
		c.ID = fmt.Sprintf("%s#%d", in.path, i+1)
		c.Name = fmt.Sprintf("%s-%d.diff", strings.TrimSuffix(c.Name, filepath.Ext(c.Name)), i+1)
		if err := g.add(&c, []byte(diff)); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) add(c *Candidate, content []byte) (err error) {
	if len(g.set.Candidates) == MaxCandidates {
		return errTooMany
	}
	if c.content, err = g.set.spool.put(content); err != nil {
		return err
	}
	g.set.Candidates = append(g.set.Candidates, c)
	return g.ctx.Err()
}
