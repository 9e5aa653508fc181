package report

import (
	"net/mail"
	"regexp"
	"strings"
	"sync"
)

type titlePatterns struct {
	dressing, label, filler, setting *regexp.Regexp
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
		filler: regexp.MustCompile(`(?i)^(?:[^\pL\pN]*(?:` + label + `|` + subject + `(?: report| request| details| statement| #?\d+)?|describe the ` + subject +
			`|description of the ` + subject + `|what happened|what is the ` + subject + `|overview|checklist|prerequisites|preflight checklist` +
			`|no response|a clear and concise description of what [\w ]+|(?:steps|how) to reproduce|to reproduce|(?:current|actual) behaviou?r` +
			`|is there an existing issue for this|(?:hi|hello|hey)(?: there| all| team| everyone| folks)?)?[^\pL\pN]*` +
			`|https?://\S+|\[//\]: .*|[-*] \[[ x]\] .*|(?:\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))? *)+|(?:</?\w+(?: \w+=[^>]*)?>)+)$`),
		// setting is the heading of a form's field that says where the bug was seen.
		setting: regexp.MustCompile(`(?i)^(?:#{2,6} +|\*\*)[^\pL\pN]*(?:(?:your |runtime )?(?:versions?|environment)(?: info\w*)?|(?:what|which) version .*|operating system|os|platform|system info\w*|code of conduct)[^\pL\pN]*$`),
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
	rest, kept, inCode, inSetting := content, "", false, false
	for range maxPreamble {
		line, below, _ := strings.Cut(rest, "\n")
		if len(line) > maxTitleBytes && !inCode {
			return line, kept + below
		}
		// A comment inside a sentence is what the report is about.
		if start, _, opens := strings.Cut(line, "<!--"); opens && !inCode && (start == "" || strings.HasSuffix(line, "-->")) {
			if _, after, closes := strings.Cut(rest[len(start):], "-->"); closes {
				rest = strings.TrimLeft(start+after, " ")
				continue
			}
		}
		rest = below
		if !inCode && titles().dressing.MatchString(line) {
			inSetting = titles().setting.MatchString(line)
		}
		if isFence := strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1; isFence || inCode || inSetting {
			kept, inCode = kept+line+"\n", inCode != isFence
		} else if title = undressed(line); !titles().filler.MatchString(title) {
			if underline, below, _ := strings.Cut(rest, "\n"); len(underline) >= 3 && strings.Trim(underline, "=-~ ") == "" {
				rest = below
			}
			return title, kept + rest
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

// headerTitle reads the fields above a report: Markdown's front matter, a mail's header, or what "gh issue view" prints.
func headerTitle(content string) (title, body string) {
	block, body, closed := "", "", false
	if rest, opened := strings.CutPrefix(content, "---\n"); opened {
		block, body, closed = strings.Cut(rest+"\n", "\n---\n")
	} else if strings.HasPrefix(content, "title:\t") {
		block, body, closed = strings.Cut(content+"\n", "\n--\n")
	} else if message, err := mail.ReadMessage(strings.NewReader(content)); err == nil && message.Header.Get("From") != "" {
		_, body, closed = strings.Cut(content+"\n", "\n\n")
		block = "title: " + message.Header.Get("Subject")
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
