package patch

import (
	"mime"
	"regexp"
	"strings"
	"sync"
)

// isMessageStart recognises the first line of a mail or of an entry of git log.
func (p *parser) isMessageStart(i int) bool {
	line := p.line(i)
	if rest, ok := strings.CutPrefix(line, "commit "); ok {
		return startsWithHash(rest)
	}
	if !strings.HasPrefix(line, "From: ") && !strings.HasPrefix(line, "Subject: ") {
		return isMailStart(line)
	}
	// Mails that were saved one by one lack the line that parts them.
	return len(p.patch.Files) == 0 && len(p.commits) == 0 || p.line(i-1) == "" && (p.file == nil || len(p.file.Hunks) > 0)
}

var mailStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^From \S+ +\w{3} \w{3} +\d+ \d\d:`) })

// isMailStart recognises the line before each mail of a mailbox.
func isMailStart(line string) bool {
	rest, ok := strings.CutPrefix(line, "From ")
	return ok && (startsWithHash(rest) || mailStart().MatchString(line))
}

func startsWithHash(text string) bool {
	hash, _, _ := strings.Cut(text, " ")
	return len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == ""
}

// readMessage starts a commit, and stops before its diff.
func (p *parser) readMessage() {
	isLog := strings.HasPrefix(p.lines[p.at], "commit ")
	subject, tag := p.readMailHeaders()
	var body []string
	if isLog {
		for ; p.at < len(p.lines) && (strings.TrimSpace(p.lines[p.at]) == "" || strings.HasPrefix(p.lines[p.at], "    ")); p.at++ {
			body = append(body, strings.TrimPrefix(p.lines[p.at], "    "))
		}
	} else {
		end := p.endOfMailBody()
		body, p.at = p.lines[p.at:end], end
	}
	message := strings.TrimSpace(subject + "\n\n" + strings.Join(trimBlank(body), "\n"))
	next := commit{message: strings.ToValidUTF8(message, "\ufffd"), logged: isLog, firstFile: len(p.patch.Files)}
	if found := partNumber().FindStringSubmatch(tag); found != nil {
		next.number, _ = lineNumber(found[1])
		next.cover = next.number == 0
	}
	p.commits = append(p.commits, next)
}

var partNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)/\d+`) })

// endOfMailBody finds the "---" line that ends a message, or else the start of its diff.
// A message may quote a hunk, so one without a header counts only if nothing else ends the message.
func (p *parser) endOfMailBody() int {
	firstHunk := len(p.lines)
	for i := p.at; i < len(p.lines); i++ {
		switch line := strings.TrimRight(p.lines[i], " \t"); {
		case line == "---" || strings.HasPrefix(line, "diff -"):
			return i
		case strings.HasPrefix(line, "Index: ") || p.isNamePair(i) || strings.HasPrefix(line, "From ") && p.isMessageStart(i):
			return min(i, firstHunk)
		case isHunkHeader(line) || p.isNormalHunk(i):
			firstHunk = min(i, firstHunk)
		}
	}
	return firstHunk
}

// readMailHeaders returns the subject, unfolded, decoded and apart from its tag, such as [PATCH 1/2].
func (p *parser) readMailHeaders() (subject, tag string) {
	var folded []string
	inSubject := false
	for first := p.at; p.at < len(p.lines); p.at++ {
		line := p.lines[p.at]
		if strings.TrimSpace(line) != "" && (line[0] == ' ' || line[0] == '\t') {
			if inSubject {
				folded = append(folded, strings.TrimSpace(line))
			}
			continue
		}
		name, value, isHeader := strings.Cut(line, ":")
		if p.at > first && (!isHeader || strings.Contains(name, " ") || name == "Index") {
			break
		}
		if inSubject = name == "Subject"; inSubject {
			folded = []string{strings.TrimSpace(value)}
		}
	}
	subject = strings.Join(folded, " ")
	if decoded, err := new(mime.WordDecoder).DecodeHeader(subject); err == nil {
		subject = decoded
	}
	if start, rest, ok := strings.Cut(subject, "]"); ok && strings.HasPrefix(start, "[") && (strings.Contains(start, "PATCH") || strings.Contains(start, "RFC")) {
		return strings.TrimSpace(rest), start
	}
	return strings.TrimSpace(subject), ""
}

// isSignature recognises the "-- " that closes a mail, also where an editor has trimmed it.
// In a hunk the same line removes "- ", so what follows must not look like more of a diff.
func (p *parser) isSignature(i int) bool {
	if strings.TrimRight(p.line(i), " \t") != "--" {
		return false
	}
	rest := trimBlank(p.lines[i+1 : min(i+4, len(p.lines))])
	if len(rest) == 0 {
		return true
	}
	return !isBody(rest[0]) && !isHunkHeader(rest[0]) && !strings.HasPrefix(rest[0], "diff ")
}
