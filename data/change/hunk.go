package change

import (
	"cmp"
	"math"
	"slices"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// contextLines is how far from a changed statement the unchanged ones are kept. It is the
// default of diff and git, so a wider context, or an edited comment nearby, shows a model nothing more.
const contextLines = 3

// A hunkReader reduces the hunks of one file, in order.
type hunkReader struct {
	syntax.Reader
	// commentedOut is set while a comment that the patch opened runs on past its hunk.
	commentedOut syntax.State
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
}

func (r *hunkReader) read(written patch.Hunk) []Hunk {
	before, after := sidesOf(written)
	start := r.StartOf(before.lines)
	removed, oldEnd := r.Statements(before.lines, start)
	added, newEnd := r.Statements(after.lines, cmp.Or(r.commentedOut, start))
	if r.commentedOut = (syntax.State{}); newEnd.InComment() && !oldEnd.InComment() {
		r.commentedOut = newEnd
	}

	lines := make([]placed, 0, len(removed)+len(added))
	var next Match
	for _, match := range append(Align(r.identities(removed), r.identities(added)), Match{len(removed), len(added)}) {
		for _, s := range removed[next.Old:match.Old] {
			lines = append(lines, before.place(s, patch.Removed))
		}
		// A diff that rewrites unchanged lines, to indent them say, misplaces what it adds among them.
		earliest, latest := 0, math.MaxInt
		if next.Old > 0 {
			earliest = before.place(removed[next.Old-1], patch.Context).last + 1
		}
		if match.Old < len(removed) {
			latest = before.place(removed[match.Old], patch.Context).first - 1
		}
		for _, s := range added[next.New:match.New] {
			line := after.place(s, patch.Added)
			line.first = min(max(line.first, earliest), latest)
			line.last = line.first
			lines = append(lines, line)
		}
		if match.New < len(added) {
			kept := before.place(removed[match.Old], patch.Context)
			kept.Line = after.place(added[match.New], patch.Context).Line
			kept.OldDepth = removed[match.Old].Depth
			lines = append(lines, kept)
		}
		next = Match{match.Old + 1, match.New + 1}
	}
	return r.regroup(lines, written.Section)
}

func sidesOf(written patch.Hunk) (before, after side) {
	before.start, after.start = written.OldStart, written.NewStart
	for _, line := range written.Lines {
		position := 2 * len(before.lines)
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

func (s side) place(statement syntax.Statement, op patch.Op) placed {
	first, last := int(statement.Tokens[0].Line), int(statement.Tokens[len(statement.Tokens)-1].Line)
	line := Line{Statement: statement, Op: op, OldDepth: statement.Depth}
	if s.start > 0 {
		line.Number = s.start + first
	}
	return placed{line, s.position[first], s.position[last]}
}

func (r *hunkReader) identities(statements []syntax.Statement) []string {
	identities := make([]string, len(statements))
	for i, s := range statements {
		identities[i] = identity(s, r.Language)
	}
	return identities
}

// regroup cuts lines into hunks that keep only the context near a change.
func (r *hunkReader) regroup(lines []placed, section string) []Hunk {
	near := nearChanges(lines)
	var hunks []Hunk
	outer := r.scopeOf(section)
	for start := 0; start < len(lines); start++ {
		var hunk Hunk
		var inner scope
		for named := false; start < len(lines) && near[start]; start++ {
			line := lines[start].Line
			hunk.Lines = append(hunk.Lines, line)
			inner, outer = inner.enter(line), outer.enter(line)
			if line.Op != patch.Context && !named {
				hunk.Class, hunk.Method = inner.innermost(syntax.Class), inner.innermost(syntax.Function)
				hunk.Heading = cmp.Or(outer.innermost(syntax.Function), outer.innermost(syntax.Class))
				named = true
			}
		}
		if slices.ContainsFunc(hunk.Lines, func(l Line) bool { return l.Op != patch.Context }) {
			hunk.Steps = stepsOf(hunk.Lines)
			hunks = append(hunks, hunk)
		}
		if start < len(lines) {
			outer = outer.enter(lines[start].Line)
		}
	}
	return hunks
}

// nearChanges marks the changed lines, and those within contextLines of one.
func nearChanges(lines []placed) []bool {
	const reach, far = 2 * contextLines, 1 << 40
	near := make([]bool, len(lines))
	// A change lies where the old statements that it removes lay, or else where it is inserted.
	above := -far
	for i, line := range lines {
		replaces := line.Op == patch.Added && i > 0 && lines[i-1].Op != patch.Context
		if line.Op != patch.Context && !replaces {
			above = line.last
		}
		near[i] = line.Op != patch.Context || line.first-above <= reach
	}
	below := far
	for i, line := range slices.Backward(lines) {
		if line.Op != patch.Context {
			below = line.first
		}
		near[i] = near[i] || below-line.last <= reach
	}
	return near
}

// A scope lists the declarations that are open, outermost first.
type scope []Line

// scopeOf reads the heading that git writes after "@@".
func (r *hunkReader) scopeOf(section string) scope {
	statements, _ := r.Statements([]string{section}, syntax.State{})
	for _, s := range statements {
		if s.Kind == syntax.Function || s.Kind == syntax.Class {
			if s.Depth = 0; r.Language.HasBraces() {
				s.Depth = -1 << 30
			}
			return scope{{Statement: s}}
		}
	}
	return nil
}

// enter returns the scope at a line. A declaration is in its own scope, unless it is new.
func (s scope) enter(line Line) scope {
	for len(s) > 0 && s[len(s)-1].Depth >= line.Depth {
		s = s[:len(s)-1]
	}
	if (line.Kind == syntax.Function || line.Kind == syntax.Class) && line.Op != patch.Added {
		return append(s, line)
	}
	return s
}

func (s scope) innermost(kind syntax.Kind) string {
	for _, line := range slices.Backward(s) {
		if line.Kind == kind {
			return line.Name()
		}
	}
	return ""
}
