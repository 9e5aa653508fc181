package history

import (
	"context"
	"slices"
	"strings"
	"weak"

	"qtr/data/patch"
	"qtr/internal/cache"
	"qtr/locate/terms"
)

const digests cache.Store = "diffs"

// A Digest is what ranking needs of a commit's diff.
type Digest struct {
	// Partial says that the clone lacks some of the commit's blobs.
	Partial bool

	hunks list[Hunk]
	sides ragged[terms.Term]
	// lines and otherLines hash the changed lines of source files and of the rest. The lowest bit is the line's side.
	lines, otherLines list[terms.Term]
	edit, tickets     list[terms.Term]
}

// A Hunk counts what one hunk does.
type Hunk struct {
	Added, Removed int32
	// Comparisons counts the added lines that compare sizes, less the removed ones.
	Comparisons int32
	// Comments counts the changed lines that are blank or comments.
	Comments int32
	Kind     Kind
	NewFile  bool
	_        [2]byte
}

// A Side is a part of a hunk.
type Side int

// The sides of a hunk. Section is the declaration that git names in its header.
const (
	Added Side = iota
	Removed
	Context
	Section
	Sides
)

// Hunks returns the hunks of all files.
func (d *Digest) Hunks() []Hunk { return d.hunks }

// Words returns the sorted terms of one side of a hunk.
func (d *Digest) Words(hunk int, side Side) []terms.Term {
	return d.sides.row(hunk*int(Sides) + int(side))
}

// Lines returns the sorted hashes of the changed lines of source files or, if there are none, of any file.
func (d *Digest) Lines() []terms.Term {
	if len(d.lines) == 0 {
		return d.otherLines
	}
	return d.lines
}

// Undoing returns what Lines is for a commit that takes this one back.
func (d *Digest) Undoing() []terms.Term {
	lines := slices.Clone(d.Lines())
	for i := range lines {
		lines[i] ^= terms.Term(Added ^ Removed)
	}
	return terms.Set(lines)
}

// Edit returns the sorted terms that hunks of source files bring in or take out. Unlike Lines, it outlasts a change of style.
func (d *Digest) Edit() []terms.Term { return d.edit }

// Surroundings returns the sorted terms around the hunks of source files.
func (d *Digest) Surroundings() []terms.Term {
	var around []terms.Term
	for i, hunk := range d.hunks {
		if hunk.Kind == Source {
			around = append(append(around, d.Words(i, Context)...), d.Words(i, Section)...)
		}
	}
	return terms.Set(around)
}

// Tickets returns the sorted terms of the ids in added lines.
func (d *Digest) Tickets() []terms.Term { return d.tickets }

func (d *Digest) columns() []column {
	return []column{&d.hunks, &d.sides, &d.lines, &d.otherLines, &d.edit, &d.tickets}
}

// Digests returns the digests of commits, from the cache where it has them.
func (x *Index) Digests(ctx context.Context, commits []int) ([]*Digest, error) {
	// At a shallow clone's edge a commit has no parent, and so another diff.
	key := func(commit int) string { return cache.Key(format, x.ID(commit), string(rune(len(x.Parents(commit))))) }
	found := make([]*Digest, len(commits))
	var missing, positions []int
	for i, commit := range commits {
		if held, ok := x.inUse.Load(commit); ok {
			if found[i] = held.(weak.Pointer[Digest]).Value(); found[i] != nil {
				continue
			}
		}
		found[i] = &Digest{}
		if data, ok := digests.Get(key(commit)); ok && decode(data, found[i].columns()) {
			x.inUse.Store(commit, weak.Make(found[i]))
		} else {
			missing, positions = append(missing, commit), append(positions, i)
		}
	}
	err := x.Patches(ctx, missing, func(i int, change *patch.Patch, whole bool) {
		digest := newDigest(change)
		if digest.Partial = !whole; whole {
			digests.Put(key(missing[i]), encode(digest.columns()))
			x.inUse.Store(missing[i], weak.Make(digest))
		}
		found[positions[i]] = digest
	})
	return found, err
}

func newDigest(change *patch.Patch) *Digest {
	d := &Digest{}
	var sides [Sides][]terms.Term
	for _, file := range change.Files {
		kind := KindOf(file.Path())
		for _, hunk := range file.Hunks {
			counts := Hunk{Kind: kind, NewFile: file.Created}
			sides[Section] = terms.Append(sides[Section], hunk.Section)
			for _, line := range hunk.Lines {
				const maxLine = 400 // Longer ones are data or minified code.
				line.Text = strings.TrimSpace(line.Text[:min(len(line.Text), maxLine)])
				side := d.addLine(&counts, line)
				sides[side] = terms.Append(sides[side], line.Text)
			}
			d.hunks = append(d.hunks, counts)
			for side := range sides {
				d.sides.add(terms.Set(sides[side])...)
				sides[side] = sides[side][:0]
			}
			if kind == Source {
				d.addEdit(len(d.hunks) - 1)
			}
		}
	}
	d.lines, d.otherLines, d.edit, d.tickets = terms.Set(d.lines), terms.Set(d.otherLines), terms.Set(d.edit), terms.Set(d.tickets)
	if len(d.lines) > 0 {
		d.otherLines = nil
	}
	return d
}

func (d *Digest) addEdit(hunk int) {
	for side, other := range [...]Side{Added: Removed, Removed: Added} {
		for _, term := range d.Words(hunk, Side(side)) {
			if !terms.Has(d.Words(hunk, other), term) {
				d.edit = append(d.edit, term<<1|terms.Term(side))
			}
		}
	}
}

func (d *Digest) addLine(hunk *Hunk, line patch.Line) Side {
	side, sign := Added, int32(1)
	switch line.Op {
	case patch.Context:
		return Context
	case patch.Removed:
		side, sign = Removed, -1
		hunk.Removed++
	case patch.Added:
		hunk.Added++
		for id := range terms.IDs(line.Text) {
			d.tickets = append(d.tickets, id.Term())
		}
	}
	text := line.Text
	if text == "" || text == "*" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "* ") || strings.HasPrefix(text, "# ") {
		hunk.Comments++
	} else if strings.Contains(text, " < ") || strings.Contains(text, " > ") || strings.Contains(text, "<=") || strings.Contains(text, ">=") {
		hunk.Comparisons += sign
	}
	if hash := terms.Hash(text)<<1 | terms.Term(side); len(text) > 3 && hunk.Kind == Source {
		d.lines = append(d.lines, hash)
	} else if len(text) > 3 {
		d.otherLines = append(d.otherLines, hash)
	}
	return side
}
