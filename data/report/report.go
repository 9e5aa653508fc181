// Package report reads bug reports and failing-test output from files.
package report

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
