package patch

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// fenceOf returns the backticks or tildes that make line a Markdown fence.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

// isFence is false for bare backticks among the hunks of an unfenced diff,
// which are context that has lost its space.
func (p *parser) isFence(i int) bool {
	fence := fenceOf(p.lines[i])
	if p.fence != "" {
		return strings.HasPrefix(fence, p.fence)
	}
	return fence != "" && (p.file == nil || fence != strings.TrimSpace(p.lines[i]))
}

// readFence opens or closes a code block. The prose between blocks may hold
// bullets, which are no changed lines; a block marked as a diff needs no header.
func (p *parser) readFence() {
	line := p.lines[p.at]
	p.at++
	p.file = nil
	if p.fence != "" {
		p.fence = ""
		return
	}
	p.fence = fenceOf(line)
	language := strings.ToLower(strings.TrimSpace(line[len(p.fence):]))
	if language != "diff" && language != "patch" && language != "udiff" {
		return
	}
	if end := p.nextBoundary(p.at); slices.ContainsFunc(p.lines[p.at:end], isChange) {
		p.readHunkBody(Hunk{}, p.at)
	}
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })

// withoutColours undoes "git diff --color". In any other diff such codes are the file's own text.
func withoutColours(source string) string {
	if strings.HasPrefix(source, "\x1b[") || strings.Contains(source, "\n\x1b[") {
		return colourCode().ReplaceAllString(source, "")
	}
	return source
}

// dedent removes the margin of a diff that was pasted indented or quoted in a reply.
func dedent(lines []string) []string {
	first := slices.IndexFunc(lines, func(line string) bool {
		line = strings.TrimLeft(line, " \t>")
		return strings.HasPrefix(line, "@@ -") || strings.HasPrefix(line, "diff --git ")
	})
	if first < 0 {
		return lines
	}
	margin := lines[first][:len(lines[first])-len(strings.TrimLeft(lines[first], " \t>"))]
	// A commit message or a diff of a patch file may quote a diff; the real one then has no margin.
	if margin == "" || slices.ContainsFunc(lines, func(line string) bool {
		_, isNormal := normalCommand(line)
		return isNormal || isHunkHeader(line) || strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, "***************")
	}) {
		return lines
	}
	plain := make([]string, len(lines))
	for i, line := range lines {
		if line != strings.TrimRight(margin, " \t") {
			plain[i] = strings.TrimPrefix(line, margin)
		}
	}
	return plain
}

// bareHunk reads changed lines that have no header at all: those in ITER's
// log, or text that is nothing but the body of a hunk.
func bareHunk(lines []string) (hunk Hunk, ok bool) {
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Repair Action:") }) {
		for _, line := range lines {
			if line = strings.TrimPrefix(line, " "); isChange(line) {
				hunk.Lines = append(hunk.Lines, bodyLine(line))
			}
		}
		return hunk, len(hunk.Lines) > 0
	}
	seen := map[Op]bool{}
	for _, line := range trimBlank(lines) {
		if fenceOf(line) != "" || strings.HasPrefix(line, `\`) {
			continue
		}
		if !isBody(line) {
			return Hunk{}, false
		}
		hunk.Lines = append(hunk.Lines, bodyLine(line))
		seen[bodyLine(line).Op] = true
	}
	// With one kind of prefix alone, this could as well be a list of bullets.
	return hunk, seen[Added] && seen[Removed]
}

func trimBlank(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
