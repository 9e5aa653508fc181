package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Edit replaces a run of a file's lines.
type Edit struct {
	// At is the index, from 0, of the first line that is removed, or of the line before which Added goes.
	At      int
	Removed int
	Added   []Line
}

// End returns the index after the removed lines.
func (e Edit) End() int { return e.At + e.Removed }

// Edits finds the file's hunks in lines, and returns what they do, from the top down.
// Like patch(1) it allows for wrong line numbers, and for up to two wrong lines at either
// end of a hunk's context; it also allows for other white space and for Spoon's reprinting.
func (f File) Edits(lines []string) ([]Edit, error) {
	finder := newFinder(lines, strings.HasSuffix(f.Path(), "java"))
	var edits []Edit
	drift, previousEnd := 0, 0
	for i, hunk := range f.Hunks {
		near := previousEnd
		if hunk.OldStart > 0 {
			near = hunk.OldStart - 1 + drift
		}
		at, body, ok := finder.place(hunk, near)
		if !ok {
			return nil, fmt.Errorf("hunk %d %s", i+1, finder.explain(hunk))
		}
		if hunk.OldStart > 0 {
			drift = at - body.skipped - (hunk.OldStart - 1)
		}
		for _, edit := range editsOf(body.lines, at) {
			finder.claim(edit)
			edits, previousEnd = append(edits, edit), edit.End()
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.At-b.At, a.Removed-b.Removed) })
	for i := 1; i < len(edits); i++ {
		if edits[i].At < edits[i-1].End() {
			return nil, fmt.Errorf("two hunks change line %d", edits[i].At+1)
		}
	}
	return edits, nil
}

func editsOf(body []Line, at int) []Edit {
	var edits []Edit
	for i, line := range body {
		if line.Op == Context {
			at++
			continue
		}
		if i == 0 || body[i-1].Op == Context {
			edits = append(edits, Edit{At: at})
		}
		if edit := &edits[len(edits)-1]; line.Op == Added {
			edit.Added = append(edit.Added, line)
		} else {
			edit.Removed++
			at++
		}
	}
	return edits
}

// Apply returns lines after the edits that [File.Edits] found in them.
func Apply(lines []string, edits []Edit) []string {
	result := make([]string, 0, len(lines))
	done := 0
	for _, edit := range edits {
		result = append(result, lines[done:edit.At]...)
		for _, line := range edit.Added {
			result = append(result, line.Text)
		}
		done = edit.End()
	}
	return append(result, lines[done:]...)
}

// Apply returns a file's bytes after the edits that [File.Edits] found in its [Lines]. Other lines stay as they are.
// If the diff and the file disagree on line ends, added lines follow the file. UTF-16 comes out as UTF-8.
func (f File) Apply(data []byte, edits []Edit) []byte {
	const byteOrderMark = "\ufeff"
	source, _ := decode(data) // Lines has reported any error.
	lines := slices.Collect(strings.Lines(source))
	crs := strings.Count(source, "\r\n")
	fileCR := crs > 0 && crs == strings.Count(source, "\n")
	diffCR := slices.ContainsFunc(f.Hunks, func(hunk Hunk) bool {
		return slices.ContainsFunc(hunk.Lines, func(line Line) bool { return line.CR && !line.NoNewline && line.Op != Added })
	})
	disagree := fileCR && !diffCR || diffCR && crs == 0
	var result []byte
	write := func(lines ...string) {
		for _, line := range lines {
			if len(result) > 0 && result[len(result)-1] != '\n' {
				result = append(result, Line{CR: fileCR}.raw()...)
			}
			result = append(result, line...)
		}
	}
	done := 0
	for _, edit := range edits {
		write(lines[done:edit.At]...)
		for _, line := range edit.Added {
			if disagree {
				line.CR = fileCR && !line.NoNewline
			}
			write(line.raw())
		}
		done = edit.End()
	}
	write(lines[done:]...)
	if bytes.HasPrefix(data, []byte(byteOrderMark)) && len(result) > 0 && !bytes.HasPrefix(result, []byte(byteOrderMark)) {
		return append([]byte(byteOrderMark), result...)
	}
	return result
}

// Hunks writes edits as hunks again. For each edit, context chooses the lines
// from start up to end that are shown; hunks that meet are joined.
func Hunks(lines []string, edits []Edit, context func(Edit) (start, end int)) []Hunk {
	type group struct{ start, end, firstEdit, endEdit int }
	var groups []group
	for i, edit := range edits {
		start, end := context(edit)
		next := group{max(0, min(start, edit.At)), min(len(lines), max(end, edit.End())), i, i + 1}
		for len(groups) > 0 && next.start <= groups[len(groups)-1].end {
			last := groups[len(groups)-1]
			next = group{min(last.start, next.start), max(last.end, next.end), last.firstEdit, next.endEdit}
			groups = groups[:len(groups)-1]
		}
		groups = append(groups, next)
	}
	hunks := make([]Hunk, len(groups))
	growth := 0
	for i, shown := range groups {
		hunk := Hunk{OldStart: shown.start + 1, NewStart: shown.start + 1 + growth}
		done := shown.start
		for _, edit := range edits[shown.firstEdit:shown.endEdit] {
			hunk.add(Context, lines[done:edit.At])
			hunk.add(Removed, lines[edit.At:edit.End()])
			hunk.Lines = append(hunk.Lines, edit.Added...)
			done, growth = edit.End(), growth+len(edit.Added)-edit.Removed
		}
		hunk.add(Context, lines[done:shown.end])
		hunks[i] = hunk
	}
	return hunks
}

func (h *Hunk) add(op Op, texts []string) {
	for _, text := range texts {
		h.Lines = append(h.Lines, Line{Op: op, Text: text})
	}
}
