// Package suite runs a project's test command on versions of its source, and reads each test's outcome.
package suite

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"qtr/internal/cache"
	"qtr/internal/sandbox"
)

// Options say what to run, and on what.
type Options struct {
	Sandbox *sandbox.Sandbox
	Command string
	// Dir is the project's folder. If Commit is set, the source is that commit's.
	Dir, Commit string
	// Turns has a unit for each of Workers runs at a time. Suites may share it.
	Turns   *semaphore.Weighted
	Workers int
}

// A Suite is a project's tests. It is safe for concurrent use.
type Suite struct {
	Index
	options Options
	project *sandbox.Project
	// key covers the source and all else that a run can see.
	key string
	// source is the untouched copy.
	source *sandbox.Image

	building sync.Mutex
	// built is the source after a first run, whose build results later runs start from.
	built *sandbox.Image
	// first is that run's request.
	first *Request

	lock sync.Mutex
	idle []*sandbox.Cell
}

// Files are laid over the source. A nil content deletes the file.
type Files map[string][]byte

// With returns both sets of files. Those of over win.
func (f Files) With(over Files) Files {
	all := Files{}
	maps.Copy(all, f)
	maps.Copy(all, over)
	return all
}

// A Request is one run.
type Request struct {
	Files Files
	// Only asks for just these tests. A command that cannot be narrowed runs all.
	Only []Target
	// Attempt tells repeats of a run apart, so that no cache answers for them.
	Attempt int
	// Local says that the files change nothing that other files are compiled against.
	Local bool
	// Generated says that qtr wrote some of the files: linters need not look, and every compiler error is wanted.
	Generated bool
	// Shortcut, if set, runs the tests in place of the command.
	Shortcut *Shortcut
	// Timeout is asked again as the run goes on.
	Timeout func() time.Duration
}

// Open copies the source. The caller closes the suite.
func Open(ctx context.Context, options Options) (*Suite, error) {
	s := &Suite{options: options}
	var source *copier
	project, cell, err := options.Sandbox.Open(options.Dir, options.Command, func(tree string) (err error) {
		source, err = copySource(ctx, tree, options.Dir, options.Commit)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot copy %s to run its tests: %w", options.Dir, err)
	}
	s.project, s.Index = project, newIndex(source.tree, source.paths)
	s.key = cache.Key(outcomeFormat, project.Fingerprint(), string(source.digest.Sum(nil)))
	if s.source, err = cell.Freeze(); err != nil {
		project.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the copies, and the cached outcomes that are too old to be used. No run may be under way.
func (s *Suite) Close() {
	s.project.Close()
	if dir, err := cache.Dir(string(outcomes)); err == nil {
		_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() && time.Since(info.ModTime()) > outcomeLife {
				_ = os.Remove(path) // Another process may have been faster.
			}
			return nil
		})
	}
}

const (
	outcomes = cache.Store("runs")
	// outcomeFormat changes whenever the same request may give another outcome.
	outcomeFormat = "2"
	// outcomeLife bounds the harm of a change that the key misses, such as a new snapshot of a dependency.
	outcomeLife = 24 * time.Hour
)

type stored struct {
	*Outcome
	At time.Time
}

// Run returns the outcome of a request. The first request must be of the source as it is: it builds for all later ones.
func (s *Suite) Run(ctx context.Context, request Request) (*Outcome, error) {
	s.lock.Lock()
	isFirst := s.first == nil
	if isFirst {
		s.first = &request
	}
	s.lock.Unlock()

	key := s.keyOf(request)
	var entry stored
	if outcomes.GetJSON(key, &entry) && entry.Outcome != nil && time.Since(entry.At) < outcomeLife {
		return entry.Outcome, nil
	}
	outcome, err := s.build(ctx)
	if err == nil && (!isFirst || outcome == nil) {
		outcome, err = s.runBuilt(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	// What went wrong with the source as it is, or for want of time, may be the machine's fault.
	if outcome.Exceeded == "" && (len(request.Files) > 0 || outcome.Trouble() == "") {
		outcomes.PutJSON(key, stored{outcome, time.Now()})
	}
	return outcome, nil
}

func (s *Suite) keyOf(request Request) string {
	parts := []string{s.key, fmt.Sprint(request.Only, request.Attempt, request.Local, request.Shortcut != nil)}
	for _, path := range slices.Sorted(maps.Keys(request.Files)) {
		parts = append(parts, path, fmt.Sprint(request.Files[path] == nil), string(request.Files[path]))
	}
	return cache.Key(parts...)
}

// build makes the first run unless that is done, and only then returns an outcome.
func (s *Suite) build(ctx context.Context) (*Outcome, error) {
	s.building.Lock()
	defer s.building.Unlock()
	if s.built != nil {
		return nil, nil
	}
	cell := s.project.NewCell()
	outcome, err := s.run(ctx, cell, s.source, *s.first)
	if err == nil {
		s.built, err = cell.Freeze()
	}
	return outcome, err
}

func (s *Suite) runBuilt(ctx context.Context, request Request) (*Outcome, error) {
	return s.run(ctx, nil, s.built, request)
}

// run waits for its turn. Without a cell, it borrows one.
func (s *Suite) run(ctx context.Context, cell *sandbox.Cell, image *sandbox.Image, request Request) (*Outcome, error) {
	turns := int64(1)
	if request.Attempt > 0 && !s.options.Sandbox.Confined() {
		turns = int64(s.options.Workers) // The failure in question may have been a clash over a port.
	}
	if err := s.options.Turns.Acquire(ctx, turns); err != nil {
		return nil, err
	}
	defer s.options.Turns.Release(turns)
	if cell == nil {
		cell = s.borrow()
		defer s.giveBack(cell)
	}
	if err := cell.Reset(image); err != nil {
		return nil, err
	}
	// Deletions come first, since a file may take the place of one.
	paths := slices.Sorted(maps.Keys(request.Files))
	slices.SortStableFunc(paths, func(a, b string) int { return min(1, len(request.Files[a])) - min(1, len(request.Files[b])) })
	for _, path := range paths {
		if err := cell.Write(sandbox.Tree+path, request.Files[path]); err != nil {
			return nil, err
		}
	}
	command, err := s.command(cell, request)
	if err != nil {
		return nil, err
	}
	result, err := cell.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	return s.read(cell, request, result)
}

func (s *Suite) borrow() *sandbox.Cell {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.idle) == 0 {
		return s.project.NewCell()
	}
	cell := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return cell
}

func (s *Suite) giveBack(cell *sandbox.Cell) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.idle = append(s.idle, cell)
}
