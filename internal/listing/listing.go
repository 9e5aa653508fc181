// Package listing writes patches for a language model to read: their hunks as written, and nothing
// that tells who wrote them. Every line of a hunk starts with its mark, so it cannot pass for a note of ours.
package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"qtr/data/change"
	"qtr/data/patch"
)

const (
	// maxLineBytes is more than people write on a line.
	maxLineBytes = 4000
	// maxNamed bounds the files that are named without being shown.
	maxNamed = 12
)

// A Listing is one patch, ready to be written at any length.
type Listing struct {
	files []file
	// named are the headings of the files whose lines are never shown.
	named []string
}

type file struct {
	path, heading string
	// aside marks tests and documentation beside a change of code.
	aside bool
	hunks []hunk
}

type hunk struct {
	heading string
	lines   []line
}

type line struct {
	text    string
	changed bool
	// need and turn are set for one comparison. Lines are given room in the order of their turns.
	need need
	turn int
}

// Of lists a patch. Generated files that ride along with a change are only named. So are
// new documents beside code, in which agents praise their work as a commit message would.
func Of(p *patch.Patch) *Listing {
	type identified struct {
		patch.File
		path  string
		role  change.Role
		rides bool
	}
	files := make([]identified, len(p.Files))
	for i, written := range p.Files {
		files[i].File = written
		files[i].path, files[i].role, files[i].rides = change.Classify(written)
	}
	slices.SortStableFunc(files, func(a, b identified) int { return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.path, b.path)) })
	onlyRiders := !slices.ContainsFunc(files, func(f identified) bool { return !f.rides })
	hasCode := slices.ContainsFunc(files, func(f identified) bool { return !f.rides && f.role < change.Test })
	l := new(Listing)
	for _, f := range files {
		heading := headingOf(f.File, f.path)
		if len(f.Hunks) == 0 || f.rides && !onlyRiders || hasCode && f.Created && f.role == change.Documentation {
			l.named = append(l.named, heading)
			continue
		}
		shown := file{path: f.path, heading: heading, aside: hasCode && f.role >= change.Test}
		for _, h := range f.Hunks {
			shown.hunks = append(shown.hunks, hunkOf(h))
		}
		l.files = append(l.files, shown)
	}
	return l
}

func headingOf(f patch.File, path string) string {
	heading := printable(cmp.Or(path, "(no name)"))
	switch {
	case f.Created:
		heading += " (new)"
	case f.Deleted:
		heading += " (deleted)"
	case f.Renamed || f.Copied:
		old, _, _ := change.Classify(patch.File{OldPath: f.OldPath, NewPath: f.OldPath})
		heading += " (from " + printable(old) + ")"
	}
	switch {
	case f.Binary:
		heading += " (binary)"
	case f.ModeChanged:
		heading += " (its mode changes)"
	}
	return heading
}

// printable keeps a quoted path from starting a line of its own.
func printable(path string) string {
	if path = clipped(path); strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

func hunkOf(written patch.Hunk) hunk {
	h := hunk{heading: "@@"}
	if written.OldStart > 0 {
		h.heading = fmt.Sprintf("@@ line %d @@", written.OldStart)
	}
	h.heading = strings.TrimSpace(h.heading + " " + clipped(written.Section))
	for _, l := range written.Lines {
		h.lines = append(h.lines, line{text: string(l.Op) + clipped(l.Text), changed: l.Op != patch.Context})
	}
	return h
}

func clipped(text string) string {
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + " [the rest of this line is not shown]"
}

// A Text is a listing as it is written out.
type Text struct {
	Text string
	// Cut is true if some changed code is left out, other than tests and documentation.
	Cut bool
}

// A gap counts a run of lines that are left out.
type gap struct{ lines, changed, common int }

func (g *gap) add(l line) {
	if g.lines++; l.changed {
		if g.changed++; l.need == shared || l.need == repeated {
			g.common++
		}
	}
}

func (g gap) String() string {
	switch {
	case g.changed == 0:
		return fmt.Sprintf("%d unchanged lines", g.lines)
	case g.common == g.changed:
		return fmt.Sprintf("%d lines, with changes that every candidate makes", g.lines)
	}
	return fmt.Sprintf("%d lines, %d of them changed", g.lines, g.changed)
}

// write gives the lines whose turn is before end, and marks each gap.
func (l *Listing) write(end int) Text {
	var out strings.Builder
	var text Text
	named := slices.Clone(l.named)
	for _, f := range l.files {
		var body strings.Builder
		var left gap
		closeGap := func() {
			if left.lines > 0 {
				fmt.Fprintf(&body, "[not shown: %s]\n", left)
			}
			left = gap{}
		}
		for _, h := range f.hunks {
			heading := h.heading + "\n"
			for i, line := range h.lines {
				if line.turn >= end {
					left.add(line)
					text.Cut = text.Cut || line.changed && !f.aside
					continue
				}
				if i == 0 {
					closeGap()
				}
				body.WriteString(heading)
				closeGap()
				body.WriteString(line.text + "\n")
				heading = ""
			}
		}
		if body.Len() == 0 {
			named = append(named, fmt.Sprintf("%s, %s", f.heading, left))
			continue
		}
		closeGap()
		out.WriteString("File " + f.heading + "\n" + body.String())
	}
	for _, heading := range named[:min(len(named), maxNamed)] {
		out.WriteString("[not shown: " + heading + "]\n")
	}
	if len(named) > maxNamed {
		fmt.Fprintf(&out, "[not shown: %d more files]\n", len(named)-maxNamed)
	}
	text.Text = out.String()
	return text
}
