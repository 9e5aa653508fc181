package change

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// A hunkReader reduces the hunks of one file.
type hunkReader struct {
	syntax.Reader
	// startsInCode is true if every hunk is known to begin outside comments and strings.
	startsInCode bool
}

// A side is a written hunk before or after the change.
type side struct {
	start int
	lines []string
	// position is, for each line, twice the number of old lines above it, plus 1 if it is an old line itself.
	position []int
}

// A placed is a line with the positions of its first and last tokens.
type placed struct {
	Line
	first, last int
	// flush is true if its line is not indented.
	flush bool
}

func (r hunkReader) read(written []patch.Hunk) []Hunk {
	var hunks []Hunk
	for len(written) > 0 {
		section := written[0].Section
		var removed, added []placed
		// A comment that the patch opens may run on into later hunks, which are then read as one.
		var open syntax.State
		for offset := 0; ; {
			before, after := sidesOf(written[0], offset)
			var start syntax.State
			if !r.startsInCode {
				start, _ = startOf(before, after, r.Language)
			}
			oldStatements, oldEnd := r.Statements(before.lines, start)
			newStatements, newEnd := r.Statements(after.lines, cmp.Or(open, start))
			removed, added = before.place(removed, oldStatements, patch.Removed), after.place(added, newStatements, patch.Added)
			written, open, offset = written[1:], newEnd, offset+len(before.lines)
			if len(written) == 0 || !newEnd.InComment() || oldEnd.InComment() {
				break
			}
		}
		hunks = append(hunks, r.regroup(r.interleave(removed, added), section)...)
	}
	return hunks
}

// interleave compares the statements of the two sides, and turns those that both have into context.
func (r hunkReader) interleave(before, after []placed) []placed {
	lines := make([]placed, 0, len(before)+len(after))
	var next Match
	for _, match := range append(Align(r.spellings(before), r.spellings(after)), Match{len(before), len(after)}) {
		lines = append(lines, before[next.Old:match.Old]...)
		// A diff that rewrites unchanged lines, to indent them say, misplaces what it adds among them.
		earliest, latest := 0, math.MaxInt
		if next.Old > 0 {
			earliest = before[next.Old-1].last + 1
		}
		if match.Old < len(before) {
			latest = before[match.Old].first - 1
		}
		for _, line := range after[next.New:match.New] {
			at := min(max(line.first, earliest), latest)
			lines = append(lines, placed{line.Line, at, at, line.flush})
		}
		if match.New < len(after) {
			kept := before[match.Old]
			kept.Op, kept.Statement, kept.Number = patch.Context, after[match.New].Statement, after[match.New].Number
			lines = append(lines, kept)
		}
		next = Match{match.Old + 1, match.New + 1}
	}
	return lines
}

// sidesOf splits a hunk that has offset old lines above it.
func sidesOf(written patch.Hunk, offset int) (before, after side) {
	before.start, after.start = written.OldStart, written.NewStart
	for _, line := range written.Lines {
		position := 2 * (offset + len(before.lines))
		if line.Op != patch.Added {
			position++
			before.lines, before.position = append(before.lines, line.Text), append(before.position, position)
		}
		if line.Op != patch.Removed {
			after.lines, after.position = append(after.lines, line.Text), append(after.position, position)
		}
	}
	return before, after
}

// startOf infers the state in which a hunk begins, from its old lines if it has any.
func startOf(before, after side, language lang.Language) (start syntax.State, sure bool) {
	if !slices.ContainsFunc(before.lines, func(line string) bool { return strings.TrimSpace(line) != "" }) {
		return syntax.Start(after.lines, language, before.start == 1 || after.start == 1)
	}
	return syntax.Start(before.lines, language, before.start == 1)
}

// place appends the side's statements to lines.
func (s side) place(lines []placed, statements []syntax.Statement, op patch.Op) []placed {
	lines = slices.Grow(lines, len(statements))
	for _, statement := range statements {
		first, last := int(statement.Tokens[0].Line), int(statement.Tokens[len(statement.Tokens)-1].Line)
		line := Line{Statement: statement, Op: op, OldDepth: statement.Depth}
		if s.start > 0 {
			line.Number = s.start + first
		}
		lines = append(lines, placed{line, s.position[first], s.position[last], strings.IndexAny(s.lines[first], " \t") != 0})
	}
	return lines
}

func (r hunkReader) spellings(lines []placed) []string {
	spellings := make([]string, len(lines))
	for i, line := range lines {
		spellings[i] = spelling(line.Statement, r.Language)
	}
	return spellings
}

// spelling is equal for statements that a model cannot tell apart.
func spelling(s syntax.Statement, language lang.Language) string {
	var text strings.Builder
	for _, token := range s.Tokens {
		text.WriteString(token.Text)
		text.WriteByte(' ')
	}
	if s.Opens {
		text.WriteByte('{')
	}
	if !language.HasBraces() {
		text.WriteString("\t" + strconv.Itoa(s.Depth))
	}
	return text.String()
}
