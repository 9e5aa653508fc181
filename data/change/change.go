// Package change reduces a patch to what it does to the code.
//
// Header style, path prefix, line ends, comments, docstrings, qualified names, needless
// parentheses and braces, layout that the language ignores, and context beyond three lines
// all leave the same [Change].
package change

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// A Change is the canonical form of a patch.
type Change struct {
	// Files holds the files that really change, in an order that ignores the patch's.
	Files []File
	key   string
}

// A File is the part of a change that concerns one file.
type File struct {
	// Name is the last element of the path, or empty if unknown. OldName is set if it was another.
	Name, OldName string
	// Path is as the patch wrote it. It is for showing to people: no model may read it.
	Path     string
	Language syntax.Language
	Role     Role
	// Opaque marks a change that shows no lines: of a binary file, a mode or a folder.
	Created, Deleted, Opaque bool
	Hunks                    []Hunk
}

// A Hunk is a run of changed statements, with the unchanged ones within three lines of them.
type Hunk struct {
	// Class and Method are the declarations around the first change, if Lines shows them.
	Class, Method string
	// Heading is the declaration that the rest of the patch shows around the hunk, such as the
	// text after "@@". It depends on how the diff was made, so no model may read it.
	Heading string
	Lines   []Line
	// Steps says what happens to each changed statement other than a closing brace.
	Steps []Step
}

// A Line is a statement and what the change does with it.
type Line struct {
	syntax.Statement
	Op patch.Op
	// Number is the line in the old file if the statement is removed, else in the new; 0 if unknown.
	Number int
	// OldDepth is the Depth before the change, which differs for a statement that gets or loses braces around it.
	OldDepth int
}

// Empty reports whether the patch changes nothing but comments and layout.
func (c *Change) Empty() bool { return len(c.Files) == 0 }

// Key is equal for patches that make the same change between the same statements.
func (c *Change) Key() string { return c.key }

// Removed returns the removed statements, one a line.
func (c *Change) Removed() string { return c.text(patch.Removed) }

// Added returns the added statements, one a line.
func (c *Change) Added() string { return c.text(patch.Added) }

func (c *Change) text(op patch.Op) string {
	var lines []string
	for _, file := range c.Files {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op == op {
					lines = append(lines, line.String())
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Old returns the statements as they were.
func (h Hunk) Old() []Line { return h.without(patch.Added) }

// New returns the statements as they become.
func (h Hunk) New() []Line { return h.without(patch.Removed) }

func (h Hunk) without(op patch.Op) []Line {
	lines := make([]Line, 0, len(h.Lines))
	for _, line := range h.Lines {
		if line.Op != op {
			lines = append(lines, line)
		}
	}
	return lines
}

// digest identifies what happens to the file, and where.
func (f File) digest() string {
	sum := sha256.New()
	fmt.Fprintln(sum, f.Name, f.OldName, f.Created, f.Deleted, f.Opaque)
	for _, hunk := range f.Hunks {
		anchored := false
		for i, line := range hunk.Lines {
			if line.Op != patch.Context || hunk.isAnchor(i) {
				_, _ = io.WriteString(sum, string(line.Op)+identity(line.Statement, f.Language)+"\n")
				anchored = anchored || line.Op == patch.Context
			}
		}
		if !anchored {
			fmt.Fprintln(sum, hunk.Lines[0].Number)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// isAnchor reports whether at most one closing brace parts Lines[i] from a changed statement.
func (h Hunk) isAnchor(i int) bool {
	changed := func(i int) bool { return 0 <= i && i < len(h.Lines) && h.Lines[i].Op != patch.Context }
	return changed(i-1) || changed(i+1) || changed(i-2) && h.Lines[i-1].Kind == syntax.End || changed(i+2) && h.Lines[i+1].Kind == syntax.End
}

// identity is equal for statements that the language reads alike.
func identity(s syntax.Statement, language syntax.Language) string {
	var text strings.Builder
	for _, token := range s.Tokens {
		text.WriteString(token.Text)
		text.WriteByte(' ')
	}
	if s.Opens {
		text.WriteByte('{')
	}
	if !language.HasBraces() {
		fmt.Fprint(&text, "\t", s.Depth)
	}
	return text.String()
}
