package patch

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A sparseText is what diffs have shown of a file: its lines before them and after them, and gaps of lines
// that none showed. An endless gap follows the last cell.
type sparseText []cell

// A cell is a line, or a gap of that many lines.
type cell struct {
	Line
	gap int
	// section is the heading of the hunk that first showed the line.
	section string
}

// maxDrift is how far from its line number a hunk is looked for, since commits from two branches count lines differently.
const maxDrift = 200

// after returns the text after more hunks, whether they fit what is known of it, and whether they touch a line that was added.
func (s sparseText) after(hunks []Hunk, effort *int) (next sparseText, fits, builds bool) {
	*effort -= len(s)
	known := s.current()
	w := &rewriter{rest: slices.Clone(s), at: 1}
	for _, hunk := range hunks {
		start, touchesAdded, ok := locate(known, hunk, w.at, effort)
		if !ok {
			return nil, false, false
		}
		builds = builds || touchesAdded
		w.skipTo(start)
		w.rewrite(hunk)
	}
	return append(w.done, w.rest...), true, builds
}

// current returns the known lines by their numbers after the diffs so far.
func (s sparseText) current() map[int]Line {
	known, at := make(map[int]Line, len(s)), 1
	for _, c := range s {
		if c.gap > 0 {
			at += c.gap
		} else if c.Op != Removed {
			known[at] = c.Line
			at++
		}
	}
	return known
}

// locate returns the line, from first on, at which a hunk contradicts nothing. Away from its own number, a word must confirm the place.
func locate(known map[int]Line, hunk Hunk, first int, effort *int) (start int, touchesAdded, ok bool) {
	old := oldSide(hunk.Lines)
	for try := 0; try <= 2*maxDrift && hunk.OldStart > 0 && *effort >= 0; try++ {
		start, touchesAdded, ok = hunk.OldStart+(try+1)/2*(1-try%2*2), false, true
		confirmed := try == 0
		for i := 0; i < len(old) && ok; i++ {
			*effort--
			if line, seen := known[start+i]; seen {
				ok = line.Text == old[i].Text
				confirmed, touchesAdded = confirmed || hasWord(line), touchesAdded || line.Op == Added && hasWord(line)
			}
		}
		if ok && confirmed && start >= first {
			return start, touchesAdded, true
		}
	}
	return 0, false, false
}

// A rewriter moves cells from rest to done. The next line of the current text has the number at.
type rewriter struct {
	done, rest sparseText
	at         int
}

// take returns the next line of the current text, or a gap of up to limit lines.
func (w *rewriter) take(limit int) cell {
	for len(w.rest) > 0 && w.rest[0].Op == Removed {
		w.done, w.rest = append(w.done, w.rest[0]), w.rest[1:]
	}
	taken := cell{gap: limit}
	if len(w.rest) > 0 && w.rest[0].gap > limit {
		w.rest[0].gap -= limit
	} else if len(w.rest) > 0 {
		taken, w.rest = w.rest[0], w.rest[1:]
	}
	w.at += max(taken.gap, 1)
	return taken
}

func (w *rewriter) skipTo(line int) {
	for w.at < line {
		taken := w.take(line - w.at)
		w.done = append(w.done, taken)
	}
}

func (w *rewriter) rewrite(hunk Hunk) {
	for _, line := range hunk.Lines {
		c := cell{Line: line, section: hunk.Section}
		if line.Op != Added {
			if earlier := w.take(1); earlier.gap == 0 {
				c = earlier
			}
		}
		if line.Op == Removed && c.Op == Added {
			continue
		} else if line.Op == Removed {
			c.Op = Removed
		}
		w.done = append(w.done, c)
	}
}

// contextLines is how many unchanged lines git shows beside a change.
const contextLines = 3

// hunks compares each run of known lines anew, so that a line which one commit removed and another put back is no change.
func (s sparseText) hunks() []Hunk {
	var hunks []Hunk
	oldAt, newAt := 0, 0
	for len(s) > 0 {
		if s[0].gap > 0 {
			oldAt, newAt, s = oldAt+s[0].gap, newAt+s[0].gap, s[1:]
			continue
		}
		var before, after sparseText
		for ; len(s) > 0 && s[0].gap == 0; s = s[1:] {
			if s[0].Op != Added {
				before = append(before, s[0])
			}
			if s[0].Op != Removed {
				after = append(after, s[0])
			}
		}
		for _, hunk := range compare(before, after) {
			hunk.OldStart, hunk.NewStart = hunk.OldStart+oldAt, hunk.NewStart+newAt
			hunks = append(hunks, hunk)
		}
		oldAt, newAt = oldAt+len(before), newAt+len(after)
	}
	return hunks
}

func compare(before, after sparseText) []Hunk {
	oldLines, newLines := before.raw(), after.raw()
	same := 0 // With the common start set aside, a change that could slide lands low, as in git.
	for same < min(len(before), len(after)) && oldLines[same] == newLines[same] {
		same++
	}
	var edits []Edit
	for _, d := range lcs.DiffLines(oldLines[same:], newLines[same:]) {
		edit := Edit{At: same + d.Start, Removed: d.End - d.Start}
		for _, c := range after[same+d.ReplStart : same+d.ReplEnd] {
			edit.Added = append(edit.Added, c.as(Added))
		}
		edits = append(edits, edit)
	}
	hunks := Hunks(oldLines, edits, func(edit Edit) (start, end int) { return edit.At - contextLines, edit.End() + contextLines })
	for i, hunk := range hunks {
		old := before[hunk.OldStart-1:]
		if len(old) > 0 {
			hunks[i].Section = old[0].section
		}
		for j, line := range hunk.Lines {
			if line.Op != Added {
				hunk.Lines[j], old = old[0].as(line.Op), old[1:]
			}
		}
	}
	return hunks
}

func (s sparseText) raw() []string {
	lines := make([]string, len(s))
	for i, c := range s {
		lines[i] = c.raw()
	}
	return lines
}
