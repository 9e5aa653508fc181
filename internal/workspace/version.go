package workspace

import (
	"slices"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// contextLines is the context of a change, as in git's diffs.
const contextLines = 3

// A version is a file at one step of a trial. It is safe for concurrent use.
type version struct {
	data    []byte
	entry   entry
	code    func() *syntax.File
	outline func() *syntax.Outline
	// excerpt, if not nil, is the file without the declarations that the one edit of it left alone.
	excerpt func() *syntax.File
}

func newVersion(path string, data []byte, e entry) *version {
	v := &version{data: data, entry: e}
	v.code = sync.OnceValue(func() *syntax.File {
		lines, _ := patch.Lines(data) // Decoding from memory replaces what it cannot read.
		return syntax.NewFile(path, lines)
	})
	v.outline = sync.OnceValue(func() *syntax.Outline { return v.code().Outline() })
	return v
}

// around returns the lines after the edits, less the functions and classes that no edit comes near.
func (v *version) around(edits []patch.Edit, language lang.Language) []string {
	lines, all, done := v.code().Lines(), slices.Clone(edits), 0
	for _, d := range v.code().Declarations() {
		isNear := func(edit patch.Edit) bool { return edit.At <= d.Last+2 && d.First-1 <= edit.End() }
		if d.First < done || slices.ContainsFunc(edits, isNear) {
			continue
		}
		cut := patch.Edit{At: d.First, Removed: d.Last + 1 - d.First}
		if header := lines[d.First]; language == lang.Python { // whose blocks may not be empty
			cut.Added = []patch.Line{{Text: strings.TrimSuffix(header, strings.TrimLeft(header, " \t")) + "pass"}}
		}
		all, done = append(all, cut), cut.End()
	}
	slices.SortStableFunc(all, func(a, b patch.Edit) int { return a.At - b.At })
	return patch.Apply(lines, all)
}

// hunks writes edits as hunks that are headed by their declarations. If wide is set, each begins outside comments and strings.
func (v *version) hunks(edits []patch.Edit, wide bool) []patch.Hunk {
	code := v.code()
	hunks := patch.Hunks(code.Lines(), edits, func(edit patch.Edit) (start, end int) {
		if start = max(0, edit.At-contextLines); wide {
			start = code.CodeStart(start)
		}
		return start, edit.End() + contextLines
	})
	for i, hunk := range hunks {
		start := hunk.OldStart - 1
		firstChange := start + slices.IndexFunc(hunk.Lines, func(line patch.Line) bool { return line.Op != patch.Context })
		hunks[i].Section = code.Heading(start-1, max(start, firstChange-1))
	}
	return hunks
}
