// Package patch reads the diffs that people and repair tools really write.
package patch

// A Patch is one proposed change, as its author wrote it.
type Patch struct {
	// Message is the commit message of a format-patch mail or a git log entry.
	Message string
	// Files is empty only for a series of commits that undo each other.
	Files []File
}

// A File is the part of a patch that concerns one path.
type File struct {
	// OldPath and NewPath are empty where the diff names no such file.
	OldPath, NewPath string
	Created, Deleted bool
	Renamed, Copied  bool
	Binary           bool
	// Digest is git's id of a binary file's new contents, or empty where the diff does not say.
	Digest string
	// ModeChanged says that the permissions, or svn's properties, change.
	ModeChanged bool
	// OldMode and NewMode are git's, such as "100755", or empty where the diff does not say.
	OldMode, NewMode string
	Hunks            []Hunk
}

// A Hunk is a run of changed lines with their context.
type Hunk struct {
	// OldStart and NewStart count from 1; they are 0 where the diff gives no position.
	// A side without lines starts where its first line would be.
	OldStart, NewStart int
	// Section is the text after the second "@@", usually the enclosing declaration.
	Section string
	Lines   []Line
}

// An Op says what a patch does with a line.
type Op byte

// The values of an Op are the prefixes of a unified diff.
const (
	Context Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// A Line is one line of a hunk.
type Line struct {
	Op Op
	// CR says that the line ends in CRLF. It is false if the diff's own lines do, which leaves no way to tell.
	CR bool
	// NoNewline says that the line is the last of its file and has no line end.
	NoNewline bool
	// Text is the line's bytes without prefix and line end. It need not be UTF-8.
	Text string
}

// raw returns the line as it stands in its file.
func (l Line) raw() string {
	text := l.Text
	if l.CR {
		text += "\r"
	}
	if !l.NoNewline {
		text += "\n"
	}
	return text
}

func (l Line) as(op Op) Line {
	l.Op = op
	return l
}

// Counts gives the size of a patch as written.
type Counts struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Path returns the name by which people know the file: the new one, if it has one.
func (f File) Path() string {
	if f.NewPath != "" {
		return f.NewPath
	}
	return f.OldPath
}

// Counts counts the named files and the changed lines.
func (p *Patch) Counts() Counts {
	var counts Counts
	seen := map[string]bool{"": true}
	for _, file := range p.Files {
		if !seen[file.Path()] {
			seen[file.Path()] = true
			counts.Files++
		}
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				switch line.Op {
				case Added:
					counts.Added++
				case Removed:
					counts.Removed++
				}
			}
		}
	}
	return counts
}
