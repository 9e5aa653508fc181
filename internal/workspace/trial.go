package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// A Trial is a patch as it lies in the source.
type Trial struct {
	// Placed has the source's own paths and lines, with three lines of context.
	Placed *patch.Patch
	// Change is read from the whole files.
	Change *change.Change
	// Files are in the order of their paths. A renamed file is deleted at one and created at another.
	Files []File
}

// A File is what a patch does at one path, which lies within the source and leads through no link.
type File struct {
	Path string
	// Before and After have the file's own encoding and line ends, and must not be modified.
	Before, After    []byte
	Created, Deleted bool
	// Executable says what the file is after the patch.
	Executable bool
	// Opaque is true if After is not the content of a plain file: for a binary change, a link or a submodule.
	Opaque bool
}

// A trial is one patch on its way through a snapshot.
type trial struct {
	snapshot *Snapshot
	// changed holds the files as the patch has left them so far; a deleted one is nil.
	changed map[string]*version
	// original holds what each changed file began as, under its new path; a created one is absent.
	original map[string]*version
	opaque   map[string]bool
	// prefix is what a tool put before the paths of the files that were found.
	prefix string
}

// A step is one file of a patch, with the source's own paths. Its versions are nil if it shows no lines of a file that stays.
type step struct {
	patch.File
	edits         []patch.Edit
	before, after *version
}

// Apply applies a patch in memory. It fails with a *Rejection if the patch does not apply or breaks
// the syntax; in the second case it returns the trial too. Any other error is the source's, not the patch's.
func (s *Snapshot) Apply(ctx context.Context, p *patch.Patch) (*Trial, error) {
	t, steps, err := s.try(ctx, p)
	if rejection, ok := errors.AsType[*Rejection](err); ok && s.Fits(ctx, p.Reverse()) {
		rejection.Detail += "; it applies in reverse, so it is written backwards or already applied"
	}
	if err != nil {
		return nil, err
	}
	result := &Trial{Placed: &patch.Patch{Message: p.Message}}
	wide, versions := &patch.Patch{}, make([]*change.Versions, len(steps))
	for i, step := range steps {
		placed, widened := step.File, step.File
		if step.after != nil {
			versions[i] = &change.Versions{After: step.after.code()}
		}
		if step.after != nil && step.before != nil {
			versions[i].Before = step.before.code()
			placed.Hunks, widened.Hunks = step.before.hunks(step.edits, false), step.before.hunks(step.edits, true)
		}
		result.Placed.Files, wide.Files = append(result.Placed.Files, placed), append(wide.Files, widened)
	}
	result.Change = change.InSource(wide, versions)
	if result.Files, err = t.files(ctx); err != nil {
		return nil, err
	}
	return result, t.checkSyntax(ctx, result.Change)
}

// Fits reports whether a patch applies, whatever it does to the syntax.
func (s *Snapshot) Fits(ctx context.Context, p *patch.Patch) bool {
	_, _, err := s.try(ctx, p)
	return err == nil
}

// Expect reads ahead for patches that are about to be applied, which spares git processes for each of them.
func (s *Snapshot) Expect(ctx context.Context, patches ...*patch.Patch) error {
	var named, edited []string
	for _, p := range patches {
		for _, file := range p.Files {
			inner := change.RepositoryPath(patch.File{OldPath: file.OldPath})
			if named = append(named, cleanPath(file.OldPath), cleanPath(file.NewPath), inner); len(file.Hunks) > 0 {
				edited = append(edited, inner)
			}
		}
	}
	slices.Sort(edited)
	edited = slices.Compact(edited)
	entries, err := s.look(ctx, slices.Concat(edited, named)...)
	if err != nil {
		return err
	}
	fitting := 0
	for size := int64(0); fitting < len(edited) && size+entries[fitting].size <= cachedBytes; fitting++ {
		size += entries[fitting].size
	}
	_, err = s.load(ctx, edited[:fitting]...)
	return err
}

func (s *Snapshot) try(ctx context.Context, p *patch.Patch) (*trial, []step, error) {
	if err := s.Expect(ctx, p); err != nil {
		return nil, nil, err
	}
	t := &trial{snapshot: s, changed: map[string]*version{}, original: map[string]*version{}, opaque: map[string]bool{}}
	steps := make([]step, len(p.Files))
	for i, file := range p.Files {
		var err error
		if steps[i], err = t.apply(ctx, file); cmp.Or(ctx.Err(), err) != nil {
			return nil, nil, cmp.Or(ctx.Err(), err)
		}
	}
	return t, steps, nil
}

func (t *trial) apply(ctx context.Context, file patch.File) (step, error) {
	name := cmp.Or(file.OldPath, file.NewPath)
	switch {
	case name == "":
		return step{}, doesNotApply("", "the diff names no file")
	case entersGit(cleanPath(name)), entersGit(cleanPath(file.Path())):
		return step{}, doesNotApply(file.Path(), "%s is one of git's own files", file.Path())
	case change.IsSubmodule(file):
		return step{File: file}, nil
	case file.Created:
		return t.create(ctx, file)
	}
	matches, err := t.find(ctx, file)
	switch {
	case err != nil:
		return step{}, err
	case len(matches) == 0 && fillsEmptyFile(file):
		return t.create(ctx, file)
	case len(matches) == 0:
		return step{}, doesNotApply(name, "the source has no file %s", name)
	}
	var first error
	for _, match := range matches {
		if prefix, found := strings.CutSuffix(cleanPath(name), match); found {
			t.prefix = prefix
		}
		applied, err := t.edit(ctx, match, file)
		if !errors.As(err, new(*Rejection)) {
			return applied, err
		}
		first = cmp.Or(first, err)
	}
	return step{}, first
}

// find returns the files that a diff may mean. It tries the new name as well, for a diff against a backup such as Solver.java.orig.
func (t *trial) find(ctx context.Context, file patch.File) ([]string, error) {
	names := []string{file.OldPath, file.NewPath}
	if file.Renamed || file.Copied {
		names = names[:1]
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		name = cleanPath(name)
		// These spare most patches the listing of the source.
		likely := []string{strings.TrimPrefix(name, "/")}
		if inner := change.RepositoryPath(patch.File{OldPath: name}); strings.Contains(inner, "/") {
			likely = append(likely, inner)
		}
		for _, inner := range likely {
			if e, err := t.look(ctx, inner); e.isFile() || err != nil {
				return []string{inner}, err
			}
		}
		if fillsEmptyFile(file) { // A new file that shares its name with one elsewhere is still new.
			continue
		}
		index, err := t.snapshot.byName(ctx)
		if matches := slices.DeleteFunc(index.find(name), t.isDeleted); err != nil || len(matches) > 0 {
			return matches, err
		}
	}
	return nil, nil
}

func (t *trial) isDeleted(path string) bool {
	now, touched := t.changed[path]
	return touched && now == nil
}

// look returns what lies at a path by now.
func (t *trial) look(ctx context.Context, path string) (entry, error) {
	if now, touched := t.changed[path]; touched {
		if now == nil {
			return entry{}, nil
		}
		return now.entry, nil
	}
	entries, err := t.snapshot.look(ctx, path)
	if err != nil {
		return entry{}, err
	}
	return entries[0], nil
}

// fillsEmptyFile recognises how "diff -N" shows a new file.
func fillsEmptyFile(file patch.File) bool {
	return len(file.Hunks) == 1 && file.Hunks[0].OldStart == 1 &&
		!slices.ContainsFunc(file.Hunks[0].Lines, func(line patch.Line) bool { return line.Op != patch.Added })
}

// vacancy returns the path in the source at which the file comes to be, if a file can.
func (t *trial) vacancy(ctx context.Context, file patch.File) (string, error) {
	name := strings.TrimPrefix(cleanPath(file.Path()), t.prefix)
	if path.IsAbs(name) {
		// It belongs to the source only if its folder is there.
		inner := change.RepositoryPath(file)
		if e, err := t.look(ctx, path.Dir(inner)); e.kind == folder && err == nil {
			name = inner
		}
	}
	if !isInside(name) {
		return "", doesNotApply(name, "%s lies outside the source", name)
	}
	for above := name; above != "."; above = path.Dir(above) {
		switch e, err := t.look(ctx, above); {
		case err != nil:
			return "", err
		case above == name && e.isFile():
			return "", doesNotApply(name, "it creates %s, which is already there", name)
		case above != name && e.kind != 0 && e.kind != folder:
			return "", doesNotApply(name, "it creates %s, but %s is no folder", name, above)
		}
	}
	return name, nil
}

func (t *trial) create(ctx context.Context, file patch.File) (step, error) {
	name, err := t.vacancy(ctx, file)
	if err != nil {
		return step{}, err
	}
	var content patch.Edit
	for _, hunk := range file.Hunks {
		content.Added = append(content.Added, hunk.Lines...)
	}
	content.Added = slices.DeleteFunc(content.Added, func(line patch.Line) bool { return line.Op == patch.Removed })
	file.OldPath, file.NewPath, file.Created = "", name, true
	t.changed[name], t.opaque[name] = newVersion(name, file.Apply(nil, []patch.Edit{content}), withMode(entry{kind: regular}, file)), file.Binary
	return step{File: file, after: t.changed[name]}, nil
}

func (t *trial) edit(ctx context.Context, name string, file patch.File) (step, error) {
	before, target := t.changed[name], name
	var err error
	if file.Renamed || file.Copied {
		if target, err = t.vacancy(ctx, file); err != nil {
			return step{}, err
		}
	}
	if file.OldPath, file.NewPath = name, target; file.Deleted {
		file.NewPath = ""
	}
	if before == nil && file.Binary && target == name {
		before = newVersion(name, nil, entry{kind: regular}) // It is not worth reading.
	} else if before == nil {
		if before, err = t.snapshot.version(ctx, name); err != nil {
			return step{}, err
		}
	}
	edits, err := file.Edits(before.code().Lines())
	if err != nil {
		return step{}, doesNotApply(name, "in %s, %v", name, err)
	}
	after := newVersion(target, file.Apply(before.data, edits), withMode(before.entry, file))
	if t.changed[name] == nil {
		after.excerpt = func() *syntax.File { return syntax.NewFile(target, before.around(edits, lang.Of(name))) }
		t.original[name], t.original[target] = before, before
	}
	if file.Deleted || file.Renamed {
		t.changed[name] = nil
	}
	if file.Deleted {
		return step{File: file}, nil
	}
	t.changed[target], t.opaque[target] = after, file.Binary
	if len(edits) == 0 {
		return step{File: file}, nil
	}
	return step{file, edits, before, after}, nil
}

// withMode returns the entry with the mode that the diff gives it, if it gives one.
func withMode(e entry, file patch.File) entry {
	if file.NewMode != "" && (file.Created || file.ModeChanged) {
		e.kind, e.executable = kindOfMode(file.NewMode), file.NewMode == "100755"
	}
	return e
}

func (t *trial) files(ctx context.Context) ([]File, error) {
	names := slices.Sorted(maps.Keys(t.changed))
	entries, err := t.snapshot.look(ctx, names...)
	if err != nil {
		return nil, err
	}
	var files []File
	for i, name := range names {
		file := File{Path: name, Created: !entries[i].isFile(), Deleted: t.changed[name] == nil}
		if before := t.original[name]; before != nil && !file.Created {
			file.Before = before.data
		}
		if after := t.changed[name]; after != nil {
			file.After, file.Executable, file.Opaque = after.data, after.entry.executable, t.opaque[name] || after.entry.kind != regular
		}
		if !file.Created || !file.Deleted {
			files = append(files, file)
		}
	}
	return files, nil
}
