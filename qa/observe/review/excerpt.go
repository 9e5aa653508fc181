package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/model/chat"
)

// A use says why some source is shown. Room goes to the lowest first.
type use int

const (
	// enclosing is the part of a function near a change, and whole the rest of it.
	enclosing use = iota
	imports
	whole
	definition
	caller
)

// A span is a run of lines, counted from 1.
type span struct{ first, last int }

// An excerpt is shown whole or not at all.
type excerpt struct {
	use   use
	path  string
	spans []span
}

// excerpts are parts of the source, which may overlap. The zero value has none.
type excerpts struct {
	files map[string][]string
	parts []excerpt
}

func (e *excerpts) load(path string, data []byte) (err error) {
	if e.files == nil {
		e.files = map[string][]string{}
	}
	if e.files[path] == nil {
		e.files[path], err = patch.Lines(data)
	}
	return err
}

func (e *excerpts) add(use use, path string, spans ...span) {
	e.parts = append(e.parts, excerpt{use, path, spans})
}

// write gives each line once, in the order of its file, within about the given tokens.
func (e *excerpts) write(tokens int) string {
	const headingTokens = 8
	shown := map[string][]bool{}
	slices.SortStableFunc(e.parts, func(a, b excerpt) int { return int(a.use - b.use) })
	for _, part := range e.parts {
		lines, marks, cost := e.files[part.path], shown[part.path], 0
		if marks == nil {
			marks, cost = make([]bool, len(lines)), chat.Tokens(part.path)+headingTokens
		}
		var added []int
		for _, s := range part.spans {
			for i := max(s.first, 1) - 1; i < min(s.last, len(lines)); i++ {
				if !marks[i] {
					added, cost = append(added, i), cost+chat.Tokens(lines[i])+1
				}
			}
		}
		if cost += headingTokens; cost <= tokens && len(added) > 0 {
			for _, i := range added {
				marks[i] = true
			}
			shown[part.path], tokens = marks, tokens-cost
		}
	}
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(shown)) {
		fmt.Fprintf(&out, "File %q, in part, before any patch\n", path)
		for i, line := range e.files[path] {
			if !shown[path][i] {
				continue
			}
			if i == 0 || !shown[path][i-1] {
				fmt.Fprintf(&out, "@@ line %d @@\n", i+1)
			}
			out.WriteString(" " + line + "\n")
		}
	}
	return out.String()
}
