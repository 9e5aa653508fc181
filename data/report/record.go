package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// A Record is a report in any of the JSON shapes that qtr reads: its own,
// SWE-bench's, Multi-SWE-bench's, and an issue as GitHub's or Jira's API gives it.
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
	// GitHub gives a pull request one of these two.
	PullRequest json.RawMessage `json:"pull_request"`
	DiffURL     string          `json:"diff_url"`

	// A row of Multi-SWE-bench is the pull request that fixed its ResolvedIssues.
	// Other shapes have other types under these names.
	Org            any            `json:"org"`
	Repo           any            `json:"repo"`
	Base           any            `json:"base"`
	ResolvedIssues resolvedIssues `json:"resolved_issues"`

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
	report := r.text()
	report.ID = r.id()
	report.BaseCommit = r.BaseCommit
	if base, ok := r.Base.(map[string]any); ok && report.BaseCommit == "" && r.ResolvedIssues != nil {
		report.BaseCommit, _ = base["sha"].(string)
	}
	// On agents' benchmarks the failing tests come with the fix: they are the hidden answers.
	if !strings.Contains(r.Benchmark, "SWE-") && r.Benchmark != "Kotlin-bench" {
		report.FailingTests = r.FailingTests
	}
	return report
}

func (r *Record) id() string {
	switch repository := r.repository(); {
	case r.InstanceID != "":
	case repository != "" && r.ResolvedIssues != nil:
		return strings.Replace(repository, "/", "__", 1) + "-" + string(r.Number)
	case r.Number != "" && (r.HTMLURL != "" || r.Key == "" && r.ID == ""):
		return string(r.Number) // GitHub's own "id" is a database row, not the name that people use.
	}
	return strings.TrimSpace(cmp.Or(r.InstanceID, r.Key, string(r.ID)))
}

// text never takes the title or body of the fix where the record has the bug's own.
func (r *Record) text() *Report {
	statement := unquoted(r.ProblemStatement)
	switch {
	case statement != "" && (r.Body != "" || r.ResolvedIssues != nil || r.isPullRequest()):
		return New("", statement)
	case r.ResolvedIssues != nil:
		return r.ResolvedIssues.report()
	}
	report := New(cmp.Or(r.Title, r.Fields.Summary, r.Summary), cmp.Or(r.Description, r.Body, string(r.Fields.Description), statement))
	report.PullRequest = statement == "" && r.isPullRequest()
	return report
}

func (r *Record) isPullRequest() bool {
	return bytes.HasPrefix(r.PullRequest, []byte("{")) || r.DiffURL != "" || r.Body != "" && strings.Contains(cmp.Or(r.HTMLURL, r.URL), "/pull/")
}

// repository returns "owner/name" for a numbered record that gives the two apart.
func (r *Record) repository() string {
	org, _ := r.Org.(string)
	repo, _ := r.Repo.(string)
	if org == "" || repo == "" || r.Number == "" {
		return ""
	}
	return org + "/" + repo
}

// unquoted reads a text that was stored as a JSON string inside the string, as in SWE-bench Pro.
func unquoted(text string) string {
	var inner string
	if quoted := strings.TrimSpace(text); strings.HasPrefix(quoted, `"`) &&
		json.Unmarshal([]byte(strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(quoted)), &inner) == nil {
		return inner
	}
	return text
}

// aliases returns the tracker's names for the bug. A bare number is no alias: every project has one.
func (r *Record) aliases() []string {
	var names []string
	if key := string(r.TrackerID); strings.Contains(key, "-") && key == strings.ToUpper(key) {
		names = append(names, key)
	}
	if repository := r.repository(); repository != "" {
		names = append(names, repository+"#"+string(r.Number))
		for _, issue := range r.ResolvedIssues {
			names = append(names, repository+"#"+string(issue.Number))
		}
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
