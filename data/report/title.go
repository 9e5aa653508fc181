package report

import (
	"regexp"
	"strings"
	"sync"
)

type titlePatterns struct {
	dressing, label, filler *regexp.Regexp
}

var titles = sync.OnceValue(func() titlePatterns {
	const (
		subject = `(?:bug|issue|problem|error|feature)`
		label   = `(?:(?:` + subject + `|short|brief) )?(?:title|subject|summary|description)`
	)
	return titlePatterns{
		dressing: regexp.MustCompile(`^#{1,6} +(.*?)(?: +#+)?$|^\*\*([^*]+)\*\*:?$|^<h[1-6][^>]*>(.*)</h[1-6]>$|^h[1-6]\. +(.*)$`),
		label:    regexp.MustCompile(`(?i)^\**` + label + `(?::\**|\**:)\s+`),
		// filler is what issue templates, greetings and decoration put before the first word about the bug.
		filler: regexp.MustCompile(`(?i)^(?:[^\pL\pN]*(?:` + label + `|` + subject + `(?: report| request| details| statement)?|describe the ` + subject +
			`|description of the ` + subject + `|what happened|what is the ` + subject + `|overview|checklist|prerequisites|preflight checklist` +
			`|is there an existing issue for this|(?:hi|hello|hey)(?: there| all| team| everyone| folks)?)?[^\pL\pN]*` +
			`|[-*] \[[ x]\] .*|(?:\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))? *)+|(?:</?\w+(?: \w+=[^>]*)?>)+)$`),
	}
})

const (
	// maxPreamble is how many lines may stand before a title.
	maxPreamble = 100
	// maxTitleBytes is the length past which a line is plainly no heading or filler.
	maxTitleBytes = 4 << 10
)

// splitTitle takes as the title the first line that says something about the bug.
func splitTitle(content string) (title, body string) {
	title, content = headerTitle(content)
	if title != "" {
		return title, content
	}
	rest, code, inCode := content, "", false
	for range maxPreamble {
		line, below, _ := strings.Cut(rest, "\n")
		if len(line) > maxTitleBytes && !inCode {
			return line, code + below
		}
		// A comment inside a sentence is what the report is about.
		if start, _, opens := strings.Cut(line, "<!--"); opens && !inCode && (start == "" || strings.HasSuffix(line, "-->")) {
			if _, after, closes := strings.Cut(rest[len(start):], "-->"); closes {
				rest = strings.TrimLeft(start+after, " ")
				continue
			}
		}
		rest = below
		if isFence := strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1; isFence || inCode {
			code, inCode = code+line+"\n", inCode != isFence
		} else if title = undressed(line); !titles().filler.MatchString(title) {
			if underline, below, _ := strings.Cut(rest, "\n"); len(underline) >= 3 && strings.Trim(underline, "=-~ ") == "" {
				rest = below
			}
			return title, code + rest
		}
	}
	title, body, _ = strings.Cut(strings.TrimSpace(content), "\n")
	return undressed(title), body
}

// undressed returns a line without the marks of a heading, and without a label such as "Title:".
func undressed(line string) string {
	for range 2 { // A heading may be bold too.
		line = titles().dressing.ReplaceAllString(strings.TrimSpace(line), "$1$2$3$4")
	}
	return titles().label.ReplaceAllString(line, "")
}

// headerTitle reads the fields above a report: Markdown's front matter, or what "gh issue view" prints.
func headerTitle(content string) (title, body string) {
	block, body, closed := "", "", false
	if rest, opened := strings.CutPrefix(content, "---\n"); opened {
		block, body, closed = strings.Cut(rest+"\n", "\n---\n")
	} else if strings.HasPrefix(content, "title:\t") {
		block, body, closed = strings.Cut(content+"\n", "\n--\n")
	}
	if first, _, _ := strings.Cut(block, "\n"); !closed || !strings.Contains(first, ":") {
		return "", content
	}
	for line := range strings.Lines(block) {
		value, found := strings.CutPrefix(line, "title:")
		if value = strings.Trim(value, " \t\n\"'"); found && !titles().filler.MatchString(value) {
			return value, body
		}
	}
	return "", body
}
