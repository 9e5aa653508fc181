package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// A Fault is the way in which a patch fails its trial.
type Fault string

// The two faults.
const (
	DoesNotApply   Fault = "does not apply"
	NoLongerParses Fault = "no longer parses"
)

// A Rejection reports a patch that cannot be right for this source.
type Rejection struct {
	Fault  Fault
	Detail string
	// File is the file at fault. Line is the line of a syntax error after the change, or 0.
	File string
	Line int
}

func (r *Rejection) Error() string { return fmt.Sprintf("%s: %s", r.Fault, r.Detail) }

func doesNotApply(file, format string, args ...any) *Rejection {
	return &Rejection{Fault: DoesNotApply, Detail: fmt.Sprintf(format, args...), File: file}
}

// A trial is one patch on its way through a snapshot.
type trial struct {
	snapshot *Snapshot
	paths    index
	// changed holds the files as the patch has left them so far; a deleted one is nil.
	changed map[string]*version
	// original holds the changed files as they were; a created one is absent.
	original map[string]*version
}

// Try applies a patch in memory. It returns the same change with the source's own paths, line
// numbers and enclosing methods, or a *Rejection. Any other error is the source's, not the patch's.
func (s *Snapshot) Try(ctx context.Context, p *patch.Patch) (*patch.Patch, error) {
	paths, err := s.list()
	if err != nil {
		return nil, err
	}
	t := &trial{s, paths, map[string]*version{}, map[string]*version{}}
	tried := &patch.Patch{Message: p.Message, Files: make([]patch.File, len(p.Files))}
	for i, file := range p.Files {
		if tried.Files[i], err = t.apply(file); cmp.Or(ctx.Err(), err) != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(t.changed)) {
		if err := cmp.Or(ctx.Err(), t.checkSyntax(path)); err != nil {
			return nil, err
		}
	}
	return tried, nil
}

func (t *trial) apply(file patch.File) (patch.File, error) {
	if file.Path() == "" {
		return file, doesNotApply("", "the diff names no file")
	}
	var matches []string
	if !file.Created {
		matches = t.find(file)
	}
	if len(matches) == 0 {
		if !file.Created && !fillsEmptyFile(file) {
			name := cmp.Or(file.OldPath, file.NewPath)
			return file, doesNotApply(name, "the source has no file %s", name)
		}
		return t.create(file)
	}
	var first error
	for _, path := range matches {
		applied, err := t.applyTo(path, file)
		if !errors.As(err, new(*Rejection)) {
			return applied, err
		}
		first = cmp.Or(first, err)
	}
	return file, first
}

// find tries the new name as well, for a diff against a backup such as Solver.java.orig.
func (t *trial) find(file patch.File) []string {
	for _, name := range []string{file.OldPath, file.NewPath} {
		if name == "" {
			continue
		}
		if name = cleanPath(name); t.changed[name] != nil {
			return []string{name}
		}
		matches := slices.DeleteFunc(t.paths.find(name), t.isDeleted)
		if len(matches) > 0 || file.Renamed || file.Copied {
			return matches
		}
	}
	return nil
}

func (t *trial) isDeleted(path string) bool {
	now, touched := t.changed[path]
	return touched && now == nil
}

func (t *trial) exists(path string) bool {
	return t.changed[path] != nil || t.paths.has(path) && !t.isDeleted(path)
}

// fillsEmptyFile recognises how "diff -N" shows a new file.
func fillsEmptyFile(file patch.File) bool {
	return len(file.Hunks) == 1 && file.Hunks[0].OldStart == 1 &&
		!slices.ContainsFunc(file.Hunks[0].Lines, func(line patch.Line) bool { return line.Op != patch.Added })
}

func (t *trial) create(file patch.File) (patch.File, error) {
	path := cleanPath(file.Path())
	if t.exists(path) {
		return file, doesNotApply(path, "it creates %s, which is already there", path)
	}
	created := &version{path: path}
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			if line.Op != patch.Removed {
				created.lines = append(created.lines, line.Text)
			}
		}
	}
	t.changed[path] = created
	return file, nil
}

func (t *trial) applyTo(path string, file patch.File) (patch.File, error) {
	before, target := t.changed[path], path
	if file.Renamed || file.Copied {
		target = cleanPath(file.NewPath)
	}
	if len(file.Hunks) == 0 && target == path {
		// There is nothing to match, and a binary file is not worth reading.
		if file.Deleted {
			t.changed[path] = nil
		}
		return file, nil
	}
	if before == nil {
		var err error
		if before, err = t.snapshot.file(path); err != nil {
			return file, err
		}
	}
	file.OldPath, file.NewPath = path, target
	edits, err := file.Edits(before.lines)
	if err != nil {
		return file, doesNotApply(path, "in %s, %v", path, err)
	}
	if t.changed[path] == nil {
		t.original[target] = before
	}
	if file.Deleted || file.Renamed {
		t.changed[path] = nil
	}
	if file.Deleted {
		file.NewPath = ""
		return file, nil
	}
	t.changed[target] = &version{path: target, lines: patch.Apply(before.lines, edits)}
	file.Hunks = before.widen(edits)
	return file, nil
}

// checkSyntax does not blame the patch for a file that did not parse before it, since a grammar may not know every dialect.
func (t *trial) checkSyntax(path string) error {
	after, before := t.changed[path], t.original[path]
	if after == nil {
		return nil
	}
	line := after.errorLine()
	if line == 0 {
		return nil
	}
	wasBroken := false
	if before != nil {
		before.withTree(func(tree *syntax.Tree) { wasBroken = tree.ErrorLine() != 0 })
	}
	if wasBroken {
		return nil
	}
	return &Rejection{NoLongerParses, fmt.Sprintf("%s has a syntax error at line %d", path, line), path, line}
}
