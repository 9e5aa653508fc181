package change

import (
	"cmp"
	"slices"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// contextLines is how far from a changed statement the unchanged ones are kept. It is the
// default of diff and git, so a wider context, or an edited comment nearby, shows a model nothing more.
const contextLines = 3

// regroup cuts lines into hunks that keep only the context near a change.
func (r hunkReader) regroup(lines []placed, section string) []Hunk {
	near := nearChanges(lines)
	var hunks []Hunk
	outer := r.scopeOf(section)
	for start := 0; start < len(lines); start++ {
		var hunk Hunk
		var inner scope
		for named := false; start < len(lines) && near[start]; start++ {
			line := lines[start].Line
			hunk.Lines = append(hunk.Lines, line)
			inner, outer = inner.enter(lines[start]), outer.enter(lines[start])
			if line.Op != patch.Context && !named {
				hunk.Class, hunk.Method = inner.innermost(syntax.Class), inner.innermost(syntax.Function)
				hunk.Heading = cmp.Or(outer.innermost(syntax.Function), outer.innermost(syntax.Class))
				// A new member lies beside the method that git's heading names, not within it.
				if r.Language.HasBraces() && hunk.Method == "" && (line.Kind == syntax.Function || line.Kind == syntax.Annotation) {
					hunk.Heading = outer.innermost(syntax.Class)
				}
				if named = true; len(outer) > 0 && outer[0].Kind == syntax.Class {
					hunk.outerClass = outer[0].Name()
				}
			}
		}
		if slices.ContainsFunc(hunk.Lines, func(l Line) bool { return l.Op != patch.Context }) {
			hunk.Steps = stepsOf(hunk.Lines)
			hunks = append(hunks, hunk)
		}
		if start < len(lines) {
			outer = outer.enter(lines[start])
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

// headingDepth lies outside every block that a hunk shows.
const headingDepth = -1 << 30

// scopeOf reads the heading that git writes after "@@".
func (r hunkReader) scopeOf(section string) scope {
	statements, _ := r.Statements([]string{section}, syntax.State{})
	for _, s := range statements {
		if s.Kind == syntax.Function || s.Kind == syntax.Class {
			if s.Depth = 0; r.Language.HasBraces() {
				s.Depth = headingDepth
			}
			return scope{{Statement: s}}
		}
	}
	return nil
}

// enter returns the scope at a line. A declaration is in its own scope, unless it is new.
func (s scope) enter(line placed) scope {
	// The heading's depth is unknown, but no declaration outlasts a closing brace in the margin.
	if line.Kind == syntax.End && line.flush && len(s) > 0 && s[0].Depth == headingDepth {
		s = s[1:]
	}
	for len(s) > 0 && s[len(s)-1].Depth >= line.Depth {
		s = s[:len(s)-1]
	}
	if (line.Kind == syntax.Function || line.Kind == syntax.Class) && line.Op != patch.Added {
		return append(s, line.Line)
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
