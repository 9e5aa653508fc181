package patch

import "strings"

// This file reads the two formats that came before unified diffs: those of "diff -c" and of plain "diff".

func (p *parser) isContextHunk(i int) bool {
	if !strings.HasPrefix(p.line(i), "***************") {
		return false
	}
	_, ok := contextRange(p.line(i+1), "*** ", " ****")
	return ok
}

func contextRange(line, prefix, suffix string) (start int, ok bool) {
	inner, hasPrefix := strings.CutPrefix(line, prefix)
	inner, hasSuffix := strings.CutSuffix(strings.TrimRight(inner, " "), suffix)
	start, ok = rangeStart(inner)
	return start, ok && hasPrefix && hasSuffix
}

// rangeStart reads "12" or "12,15".
func rangeStart(text string) (int, bool) {
	first, last, isRange := strings.Cut(text, ",")
	start, ok := lineNumber(first)
	if isRange && ok {
		_, ok = lineNumber(last)
	}
	return start, ok
}

func (p *parser) readContextHunk() error {
	hunk := Hunk{Section: strings.TrimSpace(strings.TrimLeft(p.lines[p.at], "*"))}
	hunk.OldStart, _ = contextRange(p.lines[p.at+1], "*** ", " ****")
	p.at += 2
	before := p.readContextSide(Removed)
	var ok bool
	if hunk.NewStart, ok = contextRange(p.line(p.at), "--- ", " ----"); !ok {
		return p.errorf("the context diff lacks the second half of a hunk; make the diff again")
	}
	p.at++
	after := p.readContextSide(Added)
	hunk.Lines = interleave(before, after)
	p.addHunk(hunk.positionedAfterEmptySide(), "+-!")
	return nil
}

func (p *parser) readContextSide(change Op) []Line {
	var lines []Line
	kept := 0
	for ; p.at < len(p.lines); p.at++ {
		line := p.lines[p.at]
		if strings.HasPrefix(line, `\`) {
			markLast(lines)
			continue
		}
		mark, text := cutMark(line)
		switch mark {
		case ' ':
			lines = append(lines, Line{Op: Context, Text: text})
		case '!', byte(change):
			lines = append(lines, Line{Op: change, Text: text})
		default:
			return lines[:kept]
		}
		if line != "" {
			kept = len(lines)
		}
	}
	return lines[:kept]
}

// cutMark splits a line of the older formats into its mark and its text. The mark is 0 if it has none.
func cutMark(line string) (mark byte, text string) {
	switch {
	case line == "":
		return ' ', ""
	case len(line) == 1:
		return line[0], ""
	case line[1] == ' ' || line[1] == '\t':
		return line[0], line[2:]
	}
	return 0, ""
}

// interleave merges the two halves of a context hunk. A half without changes is left out of the diff.
func interleave(before, after []Line) []Line {
	var lines []Line
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(before) > 0 && (before[0].Op != Context || len(after) == 0):
			lines, before = append(lines, before[0]), before[1:]
		case after[0].Op != Context || len(before) == 0:
			lines, after = append(lines, after[0]), after[1:]
		default:
			lines, before, after = append(lines, before[0]), before[1:], after[1:]
		}
	}
	return lines
}

// normalCommand reads a line such as "12,14c12".
func normalCommand(line string) (hunk Hunk, ok bool) {
	if line == "" || line[0] < '0' || line[0] > '9' {
		return Hunk{}, false
	}
	letter := strings.IndexAny(line, "acd")
	if letter < 0 {
		return Hunk{}, false
	}
	oldStart, oldOK := rangeStart(line[:letter])
	newStart, newOK := rangeStart(strings.TrimRight(line[letter+1:], " "))
	return Hunk{OldStart: oldStart, NewStart: newStart}, oldOK && newOK
}

func (p *parser) isNormalHunk(i int) bool {
	_, ok := normalCommand(p.line(i))
	return ok && isNormalChange(p.line(i+1))
}

func isNormalChange(line string) bool {
	return strings.HasPrefix(line, "<") || strings.HasPrefix(line, ">")
}

func (p *parser) readNormalHunk() {
	hunk, _ := normalCommand(p.lines[p.at])
	for p.at++; p.at < len(p.lines); p.at++ {
		line := p.lines[p.at]
		if isNormalChange(line) {
			op := Removed
			if line[0] == '>' {
				op = Added
			}
			hunk.Lines = append(hunk.Lines, Line{Op: op, Text: strings.TrimPrefix(line[1:], " ")})
		} else if strings.HasPrefix(line, `\`) {
			markLast(hunk.Lines)
		} else if line = strings.TrimSpace(line); line != "---" && line != "" {
			break
		}
	}
	p.addHunk(hunk.positionedAfterEmptySide(), "<>")
}

// positionedAfterEmptySide corrects for diffs giving an empty side the number of the line before it.
func (h Hunk) positionedAfterEmptySide() Hunk {
	oldCount, newCount := h.sizes()
	h.OldStart = span{h.OldStart, oldCount}.firstLine()
	h.NewStart = span{h.NewStart, newCount}.firstLine()
	return h
}
