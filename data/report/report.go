// Package report reads bug reports and failing-test output from files.
package report

import (
	"strings"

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
}

// A FailingTest is a test that exposes the bug.
type FailingTest struct {
	Name string `json:"name"`
	// Message is the failure's message and stack trace.
	Message string `json:"message,omitempty"`
	Source  string `json:"source,omitempty"`
}

// New returns a report with Unix line ends and no blank edges. Without a
// title, the description's first line serves as one.
func New(title, description string) *Report {
	title, description = tidy(title), tidy(description)
	if title == "" {
		title, description, _ = strings.Cut(description, "\n")
	}
	return &Report{Title: strings.TrimSpace(strings.ReplaceAll(title, "\n", " ")), Description: strings.TrimSpace(description)}
}

// Empty reports whether there is nothing to judge a patch against.
func (r *Report) Empty() bool {
	return r.Title == "" && r.Description == "" && len(r.FailingTests) == 0
}

// tidy also composes accents, which macOS and some editors store apart.
func tidy(content string) string {
	content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\r", "\n")
	return strings.TrimSpace(norm.NFC.String(content))
}
