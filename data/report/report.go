// Package report reads bug reports and failing-test output from files.
package report

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// A Report is what is known of a bug before it is fixed. It never holds
// tracker comments, which give the fix away.
type Report struct {
	ID           string        `json:"id,omitempty"`
	Title        string        `json:"title"`
	Description  string        `json:"description,omitempty"`
	FailingTests []FailingTest `json:"failing_tests,omitempty"`
	// BaseCommit is the revision that patches for this bug were written against.
	BaseCommit string `json:"base_commit,omitempty"`
	// PullRequest marks a text that may describe the fix rather than the bug.
	PullRequest bool `json:"pull_request,omitempty"`
}

// A FailingTest is a test that exposes the bug.
type FailingTest struct {
	Name string `json:"name"`
	// Message is the failure's message and stack trace.
	Message string `json:"message,omitempty"`
	Source  string `json:"source,omitempty"`
}

// New returns a report with Unix line ends and no blank edges. Without a
// title, one is taken from the description.
func New(title, description string) *Report {
	title, description = tidy(title), tidy(description)
	if title == "" {
		title, description = splitTitle(description)
	}
	return &Report{Title: strings.TrimSpace(strings.ReplaceAll(title, "\n", " ")), Description: strings.TrimSpace(description)}
}

// Empty reports whether there is nothing to judge a patch against.
func (r *Report) Empty() bool {
	return r.Title == "" && r.Description == "" && len(r.FailingTests) == 0
}

// tidy evens out what editors, browsers and terminals leave in a text: line ends, blanks
// at the end of lines, no-break spaces, accents stored apart, and colour codes.
func tidy(content string) string {
	if strings.Contains(content, "\x1b[") {
		content = colourCode().ReplaceAllString(content, "")
	}
	content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\r", "\n")
	var lines strings.Builder
	for line := range strings.SplitSeq(strings.ReplaceAll(content, "\u00a0", " "), "\n") {
		lines.WriteString(strings.TrimRight(line, " \t"))
		lines.WriteByte('\n')
	}
	return strings.TrimSpace(norm.NFC.String(lines.String()))
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })
