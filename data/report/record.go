package report

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A Record is a report in any of the JSON shapes that qtr reads: its own,
// SWE-bench's, and an issue as GitHub's or Jira's API gives it.
type Record struct {
	ID           Name          `json:"id"`
	Title        string        `json:"title"`
	Description  string        `json:"description"`
	FailingTests []FailingTest `json:"failing_tests"`
	BaseCommit   string        `json:"base_commit"`
	Benchmark    string        `json:"benchmark"`
	TrackerID    Name          `json:"tracker_id"`
	URL          string        `json:"url"`

	InstanceID       string `json:"instance_id"`
	ProblemStatement string `json:"problem_statement"`

	Number  Name   `json:"number"`
	Body    string `json:"body"`
	HTMLURL string `json:"html_url"`

	Key     string `json:"key"`
	Summary string `json:"summary"`
	Fields  struct {
		Summary     string   `json:"summary"`
		Description jiraText `json:"description"`
	} `json:"fields"`
}

// A Name is an id that a file may give as a string or a number.
type Name string

// UnmarshalJSON implements json.Unmarshaler.
func (n *Name) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*n = Name(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

// Report returns what a model may see of the record.
func (r *Record) Report() *Report {
	report := New(cmp.Or(r.Title, r.Fields.Summary, r.Summary),
		cmp.Or(r.Description, r.Body, string(r.Fields.Description), r.ProblemStatement))
	// Trackers' own "id" is a database row, not the name that people use.
	report.ID = strings.TrimSpace(cmp.Or(r.InstanceID, r.Key, string(r.ID)))
	if r.Number != "" && (r.HTMLURL != "" || report.ID == "") {
		report.ID = string(r.Number)
	}
	report.BaseCommit = r.BaseCommit
	// SWE-bench's failing tests come with the fix: they are its hidden answers.
	if !strings.HasPrefix(r.Benchmark, "SWE-bench") {
		report.FailingTests = r.FailingTests
	}
	return report
}

// aliases returns the tracker's names for the bug. A bare number is no alias: every project has one.
func (r *Record) aliases() []string {
	var names []string
	if key := string(r.TrackerID); strings.Contains(key, "-") && key == strings.ToUpper(key) {
		names = append(names, key)
	}
	address := strings.TrimRight(cmp.Or(r.HTMLURL, r.URL), "/")
	if address == "" {
		return names
	}
	names = append(names, address)
	if _, key, ok := strings.Cut(address, "/browse/"); ok {
		names = append(names, key)
	}
	if path, ok := strings.CutPrefix(address, "https://github.com/"); ok {
		names = append(names, strings.NewReplacer("/issues/", "#", "/pull/", "#").Replace(path))
	}
	return names
}

// UnmarshalJSON also accepts a test given by its name alone.
func (t *FailingTest) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	type fields FailingTest
	return json.Unmarshal(data, (*fields)(t))
}
