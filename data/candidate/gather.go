package candidate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"qtr/internal/filename"
)

// MaxCandidates is the size of the largest batch.
const MaxCandidates = 500_000

// ErrTooLarge is wrapped by the errors of a batch that is past a limit.
var ErrTooLarge = errors.New("split the batch")

// Sources says where the candidates are.
type Sources struct {
	// Paths are patch files, tools' reports, lists, folders and worktrees, told apart by their contents. "-" is Stdin.
	Paths []string
	// Lists are files of JSON records.
	Lists []string
	Stdin io.Reader
	// Ignore names files and folders to pass over inside folders, such as the bug report.
	Ignore []string

	// Uploads take the place of Paths, Lists and Stdin, and of the machine's files.
	Uploads []Upload
	Records []Record

	// Project, if set, is the source that the candidates are for. Refs are its branches, commits and worktrees.
	Project *Project
	Refs    []string
	// Reverse turns round patches that run from fixed to buggy.
	Reverse bool
}

// A gatherer fills a set.
type gatherer struct {
	ctx context.Context
	set *Set
	Sources
	// seen holds the absolute paths that were read, and reports those of them that listed patches.
	seen, reports map[string]bool
	// madeIDs counts the uses of each id that was made up for a record.
	madeIDs map[string]int
	// sourceFiles are the files of the folder in hand that may be whole changed files.
	sourceFiles []input
}

// An input is one file to read.
type input struct {
	path string
	// name is the path below the folder that the user gave.
	name    string
	isStdin bool
	// isList says that the file holds JSON records, whatever it opens with.
	isList bool
	// named says that the user gave the file itself.
	named bool
	// optional says that the file is in a folder, and that its name does not promise a patch.
	optional bool
	// run is set if the file is part of an agent's output.
	run *run
}

// Gather finds the candidates. One that cannot be read is in the set with its
// Err; a list that cannot be read to its end fails the whole. Close the set after use.
func Gather(ctx context.Context, sources Sources) (*Set, error) {
	set := &Set{disk: localDisk{}, project: sources.Project, reverse: sources.Reverse, wholeFiles: map[string]bool{}}
	g := &gatherer{ctx: ctx, set: set, Sources: sources, seen: map[string]bool{}, reports: map[string]bool{}, madeIDs: map[string]int{}}
	if err := g.gather(); err != nil {
		_ = set.Close() // The error to report is the first.
		return nil, err
	}
	return set, nil
}

func (g *gatherer) gather() error {
	inputs, err := g.inputs()
	if err != nil {
		return err
	}
	missing := 0
	for _, in := range inputs {
		kind, err := g.set.disk.kind(in.path)
		if err != nil && !in.isStdin {
			if missing++; in.isList || missing == len(inputs) && len(g.Refs) == 0 {
				return fmt.Errorf("%s: %w; check the path", in.path, withoutPath(err))
			}
		}
		if err == nil && kind.IsDir() && !in.isStdin {
			err = g.readNamedFolder(in.path)
		} else {
			err = g.readFile(in)
		}
		if err != nil {
			return err
		}
	}
	if err := g.addRefs(); err != nil {
		return err
	}
	return g.addGiven(g.Records)
}

// inputs lists what the user named.
func (g *gatherer) inputs() ([]input, error) {
	paths := slices.Concat(g.Paths, g.Lists)
	if g.Uploads != nil {
		sent, err := newUploads(g.Uploads)
		if err != nil {
			return nil, err
		}
		files, folders, _ := sent.list(".") // Memory does not fail.
		g.set.disk, paths = sent, slices.Concat(files, folders)
	}
	inputs := make([]input, len(paths))
	for i, path := range paths {
		inputs[i] = input{
			path: path, name: filepath.Base(path), named: true,
			isStdin: path == "-" && g.Uploads == nil, isList: hasListName(path) || g.Uploads == nil && i >= len(g.Paths),
		}
	}
	return inputs, nil
}

func hasListName(path string) bool {
	extension := filename.Extension(path)
	return extension == ".jsonl" || extension == ".ndjson"
}

// withoutPath drops the operation and path from an error whose row already names the file.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func (g *gatherer) add(c *Candidate, content []byte) (err error) {
	switch {
	case len(g.set.Candidates) == MaxCandidates:
		return fmt.Errorf("more than the limit of %d candidates; %w", MaxCandidates, ErrTooLarge)
	case c.Form == Given: // It is in memory already.
		c.content = stored{data: content}
	default:
		if c.content, err = g.set.spool.put(content); err != nil {
			return err
		}
	}
	g.set.Candidates = append(g.set.Candidates, c)
	return g.ctx.Err()
}
