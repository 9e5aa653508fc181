package patch

import (
	"mime"
	"strings"
)

// isMessageStart recognises the first line of a mail or of an entry of git log.
func (p *parser) isMessageStart(i int) bool {
	line := p.line(i)
	if rest, ok := strings.CutPrefix(line, "commit "); ok {
		return startsWithHash(rest)
	}
	if rest, ok := strings.CutPrefix(line, "From "); ok && startsWithHash(rest) {
		return true
	}
	return (strings.HasPrefix(line, "From: ") || strings.HasPrefix(line, "Subject: ")) && len(p.patch.Files) == 0 && !p.sawMessage
}

func startsWithHash(text string) bool {
	hash, _, _ := strings.Cut(text, " ")
	return len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == ""
}

// readMessage adds a commit's message to the patch's, and stops before its diff.
func (p *parser) readMessage() {
	p.sawMessage = true
	isLog := strings.HasPrefix(p.lines[p.at], "commit ")
	subject := p.readMailHeaders()
	var body []string
	if isLog {
		for ; p.at < len(p.lines) && (strings.TrimSpace(p.lines[p.at]) == "" || strings.HasPrefix(p.lines[p.at], "    ")); p.at++ {
			body = append(body, strings.TrimPrefix(p.lines[p.at], "    "))
		}
	} else {
		end := p.endOfMailBody()
		body, p.at = p.lines[p.at:end], end
	}
	for _, part := range []string{subject, strings.TrimRight(strings.Join(trimBlank(body), "\n"), " \t")} {
		if part != "" {
			p.paragraphs = append(p.paragraphs, part)
		}
	}
}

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

// readMailHeaders returns the subject, unfolded, decoded and without tags such as [PATCH 1/2].
func (p *parser) readMailHeaders() string {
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
	subject := strings.Join(folded, " ")
	if decoded, err := new(mime.WordDecoder).DecodeHeader(subject); err == nil {
		subject = decoded
	}
	if tag, rest, ok := strings.Cut(subject, "]"); ok && strings.HasPrefix(tag, "[") && strings.Contains(tag, "PATCH") {
		subject = rest
	}
	return strings.TrimSpace(asUTF8(subject))
}

// isSignature recognises the "-- " that closes a mail, also where an editor has trimmed it.
// In a hunk the same line removes "- ", so what follows must not look like more of a diff.
func (p *parser) isSignature(i int) bool {
	if strings.TrimRight(p.line(i), " \t") != "--" {
		return false
	}
	next := p.line(i + 1)
	if next == "" {
		return p.sawMessage && len(trimBlank(p.lines[i+1:min(i+4, len(p.lines))])) == 0
	}
	return !isBody(next) && !isHunkHeader(next) && !strings.HasPrefix(next, "diff ") && fenceOf(next) == ""
}
