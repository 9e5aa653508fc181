package patch

import (
	"cmp"
	"maps"
	"slices"
)

// A tree is the net change of the commits so far. It is never changed, so that other orders can be tried from it.
type tree struct {
	// changes are in the order in which their files were first touched.
	changes []fileChange
	// places finds the change of the file that has a path now, or that was last there.
	places map[string]int
	// dependent says that some commit built on what an earlier one wrote.
	dependent bool
	// strict makes the ids of blobs count.
	strict bool
	effort *int
}

// A fileChange leads from a file before the series to a file now.
type fileChange struct {
	step
	// merged says that several commits touched the file, so that text holds the change instead of Hunks.
	merged bool
	text   sparseText
}

// after returns the tree after one more commit, or nil if that does not fit.
func (t *tree) after(steps []step) *tree {
	*t.effort -= len(t.changes) + len(steps)
	next := *t
	next.changes, next.places = slices.Clone(t.changes), map[string]int{}
	maps.Copy(next.places, t.places)
	// All steps of a commit start from the tree before it, so files leave their paths before others arrive.
	arrivals := make([]int, len(steps))
	for i, s := range steps {
		at, known := t.places[s.OldPath]
		if !known || s.Created {
			arrivals[i], next.changes = len(next.changes), append(next.changes, fileChange{step: s})
			if !s.Created && !s.Copied && s.OldPath != "" {
				next.places[s.OldPath] = arrivals[i]
			}
			continue
		}
		earlier := t.changes[at]
		if s.Copied {
			earlier.Copied = !earlier.Created
			at, next.changes = len(next.changes), append(next.changes, earlier)
		}
		if earlier.NewPath != s.OldPath || !next.extend(&earlier, s) {
			return nil
		}
		arrivals[i], next.changes[at] = at, earlier
	}
	for i, s := range steps {
		if s.NewPath != "" && !next.arrive(arrivals[i], s) {
			return nil
		}
	}
	return &next
}

// arrive puts a change at its new path. A new file in the place of a deleted one is an edit of that.
func (t *tree) arrive(at int, s step) bool {
	former, known := t.places[s.NewPath]
	t.places[s.NewPath] = at
	if !known || former == at {
		return true
	}
	gone := t.changes[former]
	if gone.NewPath == s.NewPath {
		return false
	}
	if s.Created && gone.Deleted && gone.OldPath == s.NewPath && !gone.Copied && isLink(gone.OldMode) == isLink(s.NewMode) {
		if !t.extend(&gone, s) {
			return false
		}
		t.changes[former], t.changes[at], t.places[s.NewPath] = gone, fileChange{}, former
	}
	return true
}

// isLink is true of a symbolic link or a submodule, neither of which an edit turns into a file.
func isLink(mode string) bool { return mode == "120000" || mode == "160000" }

// extend adds a step to a change, and reports whether it fits.
func (t *tree) extend(c *fileChange, s step) bool {
	chained := sameBlob(c.after, s.before)
	if t.strict && !chained && c.after != "" && s.before != "" {
		return false
	}
	t.dependent = t.dependent || chained && !sameBlob(c.before, s.before)
	c.Binary = c.Binary || s.Binary
	if !c.Binary {
		var fits, builds bool
		if !c.merged {
			if c.text, fits, _ = c.text.after(c.Hunks, t.effort); !fits {
				return false
			}
		}
		if c.text, fits, builds = c.text.after(s.Hunks, t.effort); !fits {
			return false
		}
		t.dependent = t.dependent || builds
	}
	if !c.Created {
		c.OldMode = cmp.Or(c.OldMode, s.OldMode)
	}
	if c.before == "" && len(c.Hunks) == 0 && !c.Created {
		c.before = s.before
	}
	if s.after != "" || len(s.Hunks) > 0 || s.Binary {
		c.after = s.after
	}
	c.merged, c.NewPath, c.Deleted, c.NewMode = true, s.NewPath, s.Deleted, cmp.Or(s.NewMode, c.NewMode)
	c.Renamed, c.ModeChanged = c.Renamed || s.Renamed, c.ModeChanged || s.ModeChanged
	return true
}

// files returns the net change of each file that has one.
func (t *tree) files() []File {
	var files []File
	for _, c := range t.changes {
		if c.merged {
			c.settle()
		}
		if c.Deleted && (c.Created || c.Copied) || len(c.Hunks) == 0 && !c.changesAsAWhole() {
			continue
		}
		files = append(files, c.File)
	}
	// A path must be free before another file takes it, and a file whole before it is copied.
	rank := func(f File) int { return slices.Index([]bool{f.Copied, f.Deleted, f.Renamed, true}, true) }
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(rank(a), rank(b)) })
	return files
}

// settle works out what is left of a change that several commits made.
func (c *fileChange) settle() {
	if c.Binary {
		c.Hunks, c.Digest = nil, c.after
	} else {
		c.Hunks = c.text.hunks()
	}
	if c.Deleted {
		c.NewMode = ""
	}
	kept := !c.Created && !c.Deleted
	c.Binary = c.Binary && (!kept || !sameBlob(c.before, c.after))
	c.Renamed = c.Renamed && kept && !c.Copied && c.OldPath != c.NewPath
	if c.OldMode != "" && c.NewMode != "" || !kept {
		c.ModeChanged = kept && c.OldMode != c.NewMode
	}
}
