package patch

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const noFile = "/dev/null"

// readGitHeader reads a "diff --git" line and the lines that git puts below it.
func (p *parser) readGitHeader() {
	oldPath, newPath := splitGitNames(strings.TrimPrefix(p.lines[p.at], "diff --git "))
	// svn and IntelliJ announce the file twice. The first name is the one in the working copy.
	if p.file != nil && p.indexPath != "" && !p.gitHeader && !p.named && len(p.file.Hunks) == 0 && !p.file.changesAsAWhole() &&
		strings.HasSuffix(newPath, p.indexPath) {
		oldPath, newPath = p.indexPath, p.indexPath
	} else {
		p.startFile(File{})
	}
	p.gitHeader = true
	p.file.setPaths(oldPath, newPath)
	p.at++
	for p.readGitLine(p.line(p.at)) {
		p.at++
	}
}

func (p *parser) readGitLine(line string) bool {
	f := p.file
	first, rest, _ := strings.Cut(strings.TrimRight(line, " \t"), " ")
	second, value, _ := strings.Cut(rest, " ")
	if first == "index" {
		ids := &p.blobs[len(p.blobs)-1]
		ids.before, ids.after, _ = strings.Cut(second, "..")
		if value != "" && !f.Created && !f.Deleted && !f.ModeChanged {
			f.OldMode, f.NewMode = value, value
		}
		return true
	}
	switch first + " " + second {
	case "new file":
		f.Created, f.OldPath, f.NewMode = true, "", strings.TrimPrefix(value, "mode ")
	case "deleted file":
		f.Deleted, f.NewPath, f.OldMode = true, "", strings.TrimPrefix(value, "mode ")
	case "old mode":
		f.ModeChanged, f.OldMode = true, value
	case "new mode":
		f.ModeChanged, f.NewMode = true, value
	case "rename from", "copy from":
		f.OldPath = unquote(value)
	case "rename to":
		f.NewPath, f.Renamed = unquote(value), true
	case "copy to":
		f.NewPath, f.Copied = unquote(value), true
	case "Binary files", "GIT binary":
		f.Binary = true
	case "similarity index", "dissimilarity index":
	default:
		return false
	}
	return true
}

// splitGitNames separates two names that may hold spaces. Where they differ, later lines name them again.
func splitGitNames(names string) (oldPath, newPath string) {
	names = strings.TrimSpace(names)
	if quoted, err := strconv.QuotedPrefix(names); err == nil && names[0] == '"' {
		return unquote(quoted), unquote(strings.TrimSpace(names[len(quoted):]))
	}
	cut := len(names) / 2
	if len(names)%2 == 0 || names[cut] != ' ' {
		if cut = strings.Index(names, " b/"); cut < 0 {
			cut = strings.Index(names, " ")
		}
	}
	if cut < 0 {
		return names, names
	}
	return names[:cut], unquote(names[cut+1:])
}

// unquote undoes git's C-style quoting of unusual names.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func (f *File) setPaths(oldPath, newPath string) {
	f.OldPath, f.NewPath = stripPrefixes(oldPath, newPath)
	if f.Created = f.Created || oldPath == noFile; f.Created {
		f.OldPath = ""
	}
	if f.Deleted = f.Deleted || newPath == noFile; f.Deleted {
		f.NewPath = ""
	}
}

// stripPrefixes removes git's a/ and b/, or its mnemonic i/, w/, c/ and o/. A real folder
// named "a" is on both sides, and stays.
func stripPrefixes(oldPath, newPath string) (string, string) {
	prefix := func(path string) string {
		if len(path) > 2 && path[1] == '/' && strings.ContainsRune("abiwco", rune(path[0])) {
			return path[:2]
		}
		return ""
	}
	oldPrefix, newPrefix := prefix(oldPath), prefix(newPath)
	if oldPrefix != newPrefix && (oldPrefix != "" || oldPath == noFile || oldPath == "") && (newPrefix != "" || newPath == noFile) {
		return oldPath[len(oldPrefix):], newPath[len(newPrefix):]
	}
	return oldPath, newPath
}

// isNamePair recognises the two lines that name a file's versions.
func (p *parser) isNamePair(i int) bool {
	_, _, ok := p.namePair(i)
	return ok
}

// namePair also knows the pairs of context diffs, PraPR's short and swapped
// marks, and pairs of which one mark is damaged.
func (p *parser) namePair(i int) (oldName, newName string, ok bool) {
	first, second, third := p.line(i), p.line(i+1), p.line(i+2)
	marked := func(firstMark, secondMark string) bool {
		return strings.HasPrefix(first, firstMark) && strings.HasPrefix(second, secondMark)
	}
	switch {
	case marked("--- ", "+++ "), marked("*** ", "--- ") && p.isContextHunk(i+2):
		return first[4:], second[4:], true
	case !isHunkHeader(third):
		return "", "", false
	case marked("+++ ", "--- "):
		return second[4:], first[4:], true
	case marked("++ ", "-- "):
		return second[3:], first[3:], true
	case marked("-- ", "++ "):
		return first[3:], second[3:], true
	case marked("--- ", "n+++ "):
		return first[4:], second[5:], true
	case marked("", "+++ ") && !isBody(first) && !isHunkHeader(first) && fenceOf(first) == "" && !strings.HasPrefix(first, "diff "):
		if _, name, found := strings.Cut(first, "--- "); found {
			return name, second[4:], true
		}
		if strings.Contains(first, " ") && !strings.Contains(first, "\t") {
			return "", second[4:], true
		}
		return first, second[4:], true
	}
	return "", "", false
}

func (p *parser) readNamePair() {
	oldName, newName, _ := p.namePair(p.at)
	p.at += 2
	oldPath, newPath := pathOf(oldName), pathOf(newName)
	if !p.awaitsNames(oldPath, newPath) {
		p.startFile(File{})
	}
	p.named = true
	p.oldUndated, p.newUndated = isUndated(oldName), isUndated(newName)
	if p.file.Renamed || p.file.Copied {
		return
	}
	if p.gitHeader && p.indexPath != "" {
		p.file.markMissing(oldPath == noFile || isAbsent(oldName), newPath == noFile || isAbsent(newName))
		return
	}
	// The "diff --git" line shows both prefixes, so it tells a/ from a real folder even for a new file.
	if known := p.file.Path(); p.gitHeader && (oldPath == noFile && newPath == known || newPath == noFile && oldPath == known) {
		p.file.setPaths(known, known)
		p.file.markMissing(oldPath == noFile, newPath == noFile)
		return
	}
	p.file.setPaths(oldPath, newPath)
	p.file.markMissing(isAbsent(oldName), isAbsent(newName))
}

// awaitsNames reports whether the names belong to the header above them, rather than to the next file.
func (p *parser) awaitsNames(oldPath, newPath string) bool {
	if p.file == nil || p.named || len(p.file.Hunks) > 0 || p.file.Binary {
		return false
	}
	return !p.file.changesAsAWhole() || strings.HasSuffix(oldPath, p.file.Path()) || strings.HasSuffix(newPath, p.file.Path())
}

func (f *File) markMissing(oldMissing, newMissing bool) {
	switch {
	case oldMissing && !newMissing:
		f.Created, f.OldPath = true, ""
	case newMissing && !oldMissing:
		f.Deleted, f.NewPath = true, ""
	}
}

// isAbsent recognises how svn marks a file that does not exist.
func isAbsent(name string) bool {
	return strings.HasSuffix(name, "(nonexistent)") || strings.HasSuffix(name, "(revision 0)")
}

// isUndated recognises what may stand for a missing file: the start of 1970 in any time zone, as "diff -N"
// writes it, or svn's revision 0. Real files have that date too, so only an empty hunk side settles it.
func isUndated(name string) bool {
	stamp := strings.TrimPrefix(strings.TrimLeft(name, " "), withoutStamp(name))
	return isAbsent(name) || strings.Contains(stamp, "1970") || strings.Contains(stamp, "1969")
}

var spacedStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` \d{4}-\d\d-\d\d \d\d:\d\d:.*|  .*[:(].*`)
})

// withoutStamp drops the time or revision after a name, also where the tab before it became spaces.
func withoutStamp(name string) string {
	name, _, found := strings.Cut(strings.TrimLeft(name, " "), "\t")
	if !found && !strings.HasPrefix(name, `"`) && strings.ContainsAny(name, ":(") {
		name = spacedStamp().ReplaceAllString(name, "")
	}
	return strings.TrimRight(name, " ")
}

func pathOf(name string) string {
	path := unquote(withoutStamp(name))
	if path == "a"+noFile || path == "b"+noFile {
		return noFile
	}
	return path
}

// readFileLine reads the single lines by which diff, svn and agents announce a file.
func (p *parser) readFileLine() bool {
	line := p.lines[p.at]
	switch {
	case strings.HasPrefix(line, "Index: "):
		p.startFile(File{OldPath: pathOf(line[7:]), NewPath: pathOf(line[7:])})
		p.indexPath = p.file.Path()
	case strings.HasPrefix(line, "diff ") && p.isNormalHunk(p.at+1):
		words := strings.Fields(line)
		p.startFile(File{})
		if len(words) >= 3 {
			p.file.setPaths(unquote(words[len(words)-2]), unquote(words[len(words)-1]))
		}
	case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"):
		oldPath, newPath, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(line, "Binary files "), " differ"), " and ")
		p.startFile(File{Binary: true})
		p.file.setPaths(unquote(oldPath), unquote(newPath))
	case strings.HasPrefix(line, "*** ") && strings.Contains(line, " File: "):
		// The envelope in which coding agents write edits: "*** Update File: path".
		action, path, _ := strings.Cut(line[3:], " File: ")
		p.startFile(File{Created: action == " Add", Deleted: action == " Delete"})
		p.file.setPaths(pathOf(path), pathOf(path))
		p.named = true
	case strings.HasPrefix(line, "*** Move to: ") && p.file != nil:
		p.file.NewPath, p.file.Renamed = pathOf(strings.TrimPrefix(line, "*** Move to: ")), true
	case strings.HasPrefix(line, "*** End Patch"):
		p.file = nil
	case strings.HasPrefix(line, "Cannot display: file marked as a binary type") && p.file != nil:
		p.file.Binary = true
	case strings.HasPrefix(line, "Property changes on: "):
		// What follows looks like a hunk, but changes svn's properties and no line of the file.
		if p.file != nil {
			p.file.ModeChanged = true
		}
		p.file = nil
	default:
		return false
	}
	p.at++
	return true
}
