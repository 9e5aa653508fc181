// Package change reduces a patch to what it does to the code.
//
// A [Change] holds two readings. Its files are the loose one, for models: header style, path prefix, line ends,
// comments, docstrings, qualified names, needless parentheses and braces, layout that the language ignores,
// and context beyond three lines all leave the same files. [Change.Key] and [Change.Empty] say only what is certain.
package change

import (
	"path"
	"strings"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// A Change is the canonical form of a patch.
type Change struct {
	// Files holds the files that really change, in an order that ignores the patch's.
	Files []File
	// Riders come with the fix and are no part of it: lock files, bundles and other generated files, and files
	// whose mode alone changes. They have no hunks. If a patch has nothing else to offer, they are among its Files.
	Riders []File

	// edits and places are the two halves of the key: what is done, and to which paths.
	edits    string
	places   []place
	likeness string
	// parts are kept only while comments may yet count: see WithComments.
	parts []*part
	// hidesContent is true if a binary file changes, and the diff does not say to what.
	hidesContent bool
}

// A File is the part of a change that concerns one file.
type File struct {
	// Name is the last element of the path, or empty if unknown. OldName is set if it was another.
	Name, OldName string
	// Path is as the patch wrote it. It is for showing to people: no model may read it.
	Path string
	// RepositoryPath is Path without a tool's prefix, as far as that can be told.
	RepositoryPath string
	// Language is the one that Hunks are read in. It is Text if only comments that count, or blanks, change.
	Language lang.Language
	Role     Role

	Created, Deleted bool
	// Moved is true if the file gets another path, and Copied if it also keeps the old one.
	Moved, Copied bool
	Unseen        Unseen
	Hunks         []Hunk
}

// Unseen is a change to a file that its lines do not show.
type Unseen uint8

// The kinds of unseen change. The zero value is none.
const (
	Binary Unseen = iota + 1
	Mode
	Submodule
	// Blanks are line ends, or white space in a file that has no hunks.
	Blanks
)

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

	outerClass string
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

// Empty reports whether the patch certainly changes nothing but comments and layout.
func (c *Change) Empty() bool { return len(c.Files) == 0 }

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

// Stem returns the file's name without its extension: in Java, that of its class.
func (f File) Stem() string { return strings.TrimSuffix(f.Name, path.Ext(f.Name)) }
