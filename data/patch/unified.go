package patch

import (
	"slices"
	"strconv"
	"strings"
)

func isHunkHeader(line string) bool {
	return strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "@@@")
}

// isBody allows for editors that trim the space of an empty context line, and tools that leave it out before a tab.
func isBody(line string) bool {
	return line == "" || strings.ContainsRune(" \t+-\\", rune(line[0]))
}

func bodyLine(line string) Line {
	if line != "" && (isChange(line) || line[0] == ' ') {
		return Line{Op: Op(line[0]), Text: line[1:]}
	}
	return Line{Op: Context, Text: line}
}

// A span is one side of a hunk's header. A count of -1 is unknown.
type span struct{ start, count int }

func parseHunkHeader(line string) (before, after span, section string) {
	before, after = span{0, -1}, span{0, -1}
	ranges, section, closed := strings.Cut(line[2:], "@@")
	for word := range strings.FieldsSeq(ranges) {
		switch Op(word[0]) {
		case Removed:
			before = parseSpan(word[1:])
		case Added:
			after = parseSpan(word[1:])
		}
	}
	if !closed && before.count < 0 && after.count < 0 && before.start == 0 {
		section = ranges
	}
	return before, after, strings.TrimSpace(section)
}

func parseSpan(text string) span {
	first, second, hasCount := strings.Cut(text, ",")
	start, ok := lineNumber(first)
	if !ok {
		return span{0, -1}
	}
	if !hasCount {
		return span{start, 1}
	}
	if count, ok := lineNumber(second); ok {
		return span{start, count}
	}
	return span{start, -1}
}

func lineNumber(text string) (int, bool) {
	number, err := strconv.ParseUint(text, 10, 30)
	return int(number), err == nil
}

// firstLine is where the hunk starts. An empty side is written as the line before it.
func (s span) firstLine() int {
	if s.count == 0 {
		return s.start + 1
	}
	return s.start
}

// readUnifiedHunk trusts the header's counts where the body bears them out, since only they tell
// the removal of "-- x" from a file header. Otherwise the hunk runs to the next header.
func (p *parser) readUnifiedHunk() {
	before, after, section := parseHunkHeader(p.lines[p.at])
	hunk := Hunk{OldStart: before.firstLine(), NewStart: after.firstLine(), Section: section}
	p.at++
	end, ok := p.countedEnd(before.count, after.count)
	if !ok {
		p.readHunkBody(hunk, p.at)
		return
	}
	p.noteStyle(end)
	next := end
	for next < len(p.lines) && isBody(p.lines[next]) && (!isChange(p.lines[next]) || isRule(p.lines[next])) {
		next++
	}
	// A change that only empty lines set off may as well be the text below the diff.
	setOff := next > end && strings.Join(p.lines[end:next], "") == ""
	if isChange(p.line(next)) && !p.isBoundary(next) && !p.isProse(next) && !setOff {
		p.readHunkBody(hunk, end) // The counts were too small.
		return
	}
	p.takeHunk(hunk, end)
}

// countedEnd returns where the hunk ends if its counts are right.
func (p *parser) countedEnd(oldLeft, newLeft int) (end int, ok bool) {
	for end = p.at; oldLeft > 0 || newLeft > 0; end++ {
		if end == len(p.lines) || !isBody(p.lines[end]) {
			return 0, false
		}
		if strings.HasPrefix(p.lines[end], `\`) {
			continue
		}
		op := bodyLine(p.lines[end]).Op
		if op != Added {
			oldLeft--
		}
		if op != Removed {
			newLeft--
		}
	}
	// A hunk that lacks one line of context has room for just the next file's two names.
	tookNames := end-2 > p.at && !p.gitHeader && p.isNamePair(end-2) && isHunkHeader(p.line(end)) &&
		strings.ContainsAny(p.lines[end-1], "./")
	return end, oldLeft == 0 && newLeft == 0 && !tookNames
}

// readHunkBody takes the lines before from, and then all up to the next header.
// A line without a prefix is context if a change follows it, and otherwise ends the hunk.
func (p *parser) readHunkBody(hunk Hunk, from int) {
	boundary := p.nextBoundary(from)
	p.noteStyle(boundary)
	end := boundary
	for end > from && (!isChange(p.lines[end-1]) || p.isProse(end-1)) {
		end--
	}
	for end < boundary && isBody(p.lines[end]) && !p.isProse(end) {
		end++
	}
	for end > from && p.lines[end-1] == "" {
		end--
	}
	p.takeHunk(hunk, end)
}

// noteStyle looks at the first change of the hunk that ends before end.
func (p *parser) noteStyle(end int) {
	first := slices.IndexFunc(p.lines[p.at:end], isChange)
	p.spaced = first >= 0 && isBullet(p.lines[p.at+first])
}

// isBullet is true of "- text", but not of indented code or of the " * text" inside a comment.
func isBullet(line string) bool {
	return len(line) > 2 && isChange(line) && line[1] == ' ' && !strings.ContainsRune(" \t*", rune(line[2]))
}

// isProse reports whether a line below a hunk's changes is an item of a list, or a rule after an empty line.
func (p *parser) isProse(i int) bool {
	line := strings.TrimRight(p.lines[i], " \t")
	return !p.spaced && isBullet(line) && !strings.ContainsAny(line[len(line)-1:], ";{}(") || isRule(line) && p.line(i-1) == ""
}

func (p *parser) takeHunk(hunk Hunk, end int) {
	if strings.HasPrefix(p.line(end), `\`) {
		end++
	}
	keepsCR := p.at > 0 && !p.crs[p.at-1]
	hunk.Lines = slices.Grow(hunk.Lines, end-p.at)
	for ; p.at < end; p.at++ {
		if strings.HasPrefix(p.lines[p.at], `\`) {
			markLast(hunk.Lines)
			continue
		}
		line := bodyLine(p.lines[p.at])
		line.CR = keepsCR && p.crs[p.at]
		hunk.Lines = append(hunk.Lines, line)
	}
	p.addHunk(hunk, "+-")
}

// markLast takes note of "\ No newline at end of file".
func markLast(lines []Line) {
	if len(lines) > 0 {
		lines[len(lines)-1].NoNewline = true
	}
}

func (p *parser) nextBoundary(from int) int {
	for from < len(p.lines) && !p.isBoundary(from) {
		from++
	}
	return from
}

// isBoundary reports whether line i starts something that no hunk can hold.
func (p *parser) isBoundary(i int) bool {
	line := p.lines[i]
	for _, start := range []string{"@@", "diff -", "Index: ", "Binary files ", "Property changes on: ", "*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** End Patch"} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return p.isNamePair(i) || p.isFence(i) || p.isSignature(i) || p.isMessageStart(i) || p.isContextHunk(i) || p.isNormalHunk(i)
}
