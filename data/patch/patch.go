// Package patch reads the diffs that people and repair tools really write.
package patch

// A Patch is one proposed change, as its author wrote it.
type Patch struct {
	// Message is the commit message of a format-patch mail or a git log entry.
	Message string
	Files   []File
}

// A File is the part of a patch that concerns one path.
type File struct {
	// OldPath and NewPath are empty where the diff names no such file.
	OldPath, NewPath string
	Created, Deleted bool
	Renamed, Copied  bool
	Binary           bool
	// ModeChanged says that the permissions, or svn's properties, change.
	ModeChanged bool
	Hunks       []Hunk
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

// A Line is one line of a hunk, without its prefix or line end.
type Line struct {
	Op   Op
	Text string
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
	for _, file := range p.Files {
		if file.Path() != "" {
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
