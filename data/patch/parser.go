package patch

import (
	"fmt"
	"strings"
)

// A parser walks the lines of a diff. Each read method starts at the line
// that it recognises, and leaves at past everything that it took.
type parser struct {
	lines []string
	// crs marks the lines that ended in CRLF.
	crs   []bool
	at    int
	patch Patch
	// file is the last of patch.Files while hunks may still be added to it.
	file *File
	// gitHeader says that a "diff --git" line opened file; named, that its "---" and "+++" lines were read.
	gitHeader, named bool
	// oldUndated and newUndated say that a name of file had the date or revision that stands for a missing file.
	oldUndated, newUndated bool
	// indexPath is the path on the "Index:" line that opened file.
	indexPath string
	// spaced says that the last hunk's author puts a space after "+" and "-", so its changes look like a list.
	spaced bool
	// changeMarks start the changed lines in the format of the last hunk.
	changeMarks string
	// fence is the open Markdown fence, if any.
	fence string
	// commits are the messages so far, and blobs git's ids for each of patch.Files.
	commits []commit
	blobs   []blobs
}

func parseLines(lines []string, crs []bool) (*Patch, error) {
	p := &parser{lines: dedent(lines), crs: crs}
	for p.at < len(p.lines) {
		if err := p.readNext(); err != nil {
			return nil, err
		}
	}
	if len(p.patch.Files) == 0 {
		if hunk, ok := bareHunk(lines); ok {
			p.addHunk(hunk, "+-")
		} else {
			for _, file := range arjaEdits(lines) {
				p.startFile(file)
			}
		}
	}
	if !p.patch.changesSomething() {
		return nil, ErrNoDiff
	}
	return netChange(p.series()), nil
}

// line returns line i, or nothing outside the text.
func (p *parser) line(i int) string {
	if i < 0 || i >= len(p.lines) {
		return ""
	}
	return p.lines[i]
}

func (p *parser) readNext() error {
	line := p.lines[p.at]
	switch {
	case p.isMessageStart(p.at):
		p.file = nil
		p.readMessage()
	case p.isFence(p.at):
		p.readFence()
	case strings.HasPrefix(line, "diff --git "):
		p.readGitHeader()
	case strings.HasPrefix(line, "@@@ "):
		return p.errorf("this is the combined diff of a merge; diff it against one parent, as with 'git show --first-parent'")
	case p.isNamePair(p.at):
		p.readNamePair()
	case isHunkHeader(line):
		p.readUnifiedHunk()
	case p.isContextHunk(p.at):
		return p.readContextHunk()
	case p.isNormalHunk(p.at):
		p.readNormalHunk()
	case p.isSignature(p.at):
		p.file = nil
		p.at++
	case p.readFileLine():
	case p.file == nil || line == "" || isRule(line):
		p.at++
	case p.isProse(p.at) && (len(p.file.Hunks) > 0 || p.file.changesAsAWhole() && !p.named):
		p.at++
	case len(p.file.Hunks) > 0 && strings.ContainsRune(p.changeMarks, rune(line[0])), p.file.Binary && isChange(line):
		return p.errorf("%q looks like a changed line but belongs to no hunk; correct the hunk's header or remove the text after the diff", shorten(line))
	case len(p.file.Hunks) == 0 && (isChange(line) || p.named && line[0] == ' ' && strings.TrimSpace(line) != ""):
		p.readHunkBody(Hunk{}, p.at)
	default:
		p.at++
	}
	return nil
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", p.at+1, fmt.Sprintf(format, args...))
}

func shorten(line string) string { return fmt.Sprintf("%.40s", strings.ToValidUTF8(line, "\ufffd")) }

func (p *parser) startFile(file File) {
	p.patch.Files = append(p.patch.Files, file)
	p.file = &p.patch.Files[len(p.patch.Files)-1]
	p.blobs = append(p.blobs, blobs{})
	p.gitHeader, p.named, p.oldUndated, p.newUndated, p.indexPath = false, false, false, false, ""
}

func (p *parser) addHunk(hunk Hunk, changeMarks string) {
	p.changeMarks = changeMarks
	if len(hunk.Lines) == 0 {
		return
	}
	if p.file == nil {
		p.startFile(File{})
	}
	if oldCount, newCount := hunk.sizes(); len(p.file.Hunks) == 0 {
		p.file.markMissing(p.oldUndated && oldCount == 0 && hunk.OldStart <= 1, p.newUndated && newCount == 0 && hunk.NewStart <= 1)
	}
	p.file.Hunks = append(p.file.Hunks, hunk)
}

func isChange(line string) bool {
	return line != "" && (Op(line[0]) == Added || Op(line[0]) == Removed)
}

// isRule recognises a line that a log or a reply draws below a diff.
func isRule(line string) bool {
	line = strings.TrimRight(line, " ")
	return len(line) >= 3 && strings.Trim(line, "-") == ""
}

// changesSomething is false for headers that no change follows, as in a diff that was cut off.
func (p *Patch) changesSomething() bool {
	for _, file := range p.Files {
		if file.changesAsAWhole() {
			return true
		}
	}
	counts := p.Counts()
	return counts.Added+counts.Removed > 0
}

func (f File) changesAsAWhole() bool {
	return f.Created || f.Deleted || f.Binary || f.Renamed || f.Copied || f.ModeChanged
}
