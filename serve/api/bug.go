package api

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"qtr/data/report"
	"qtr/internal/jsonl"
)

// A Bug is a report, or only the id under which to look one up.
type Bug struct {
	ID           string               `json:"id,omitempty" doc:"Names the bug in results. Without a title or description, the key to look up, such as LANG-822"`
	Title        string               `json:"title,omitempty"`
	Description  string               `json:"description,omitempty"`
	FailingTests []report.FailingTest `json:"failing_tests,omitempty"`
	Tests        string               `json:"tests,omitempty" doc:"The output of a failing test run; it replaces failing_tests"`
	BaseCommit   string               `json:"base_commit,omitempty" doc:"The commit of repo that the patches were made against"`
	TrackerID    string               `json:"tracker_id,omitempty" doc:"Another name that candidates may use for the bug, such as LANG-822 for Lang-7"`
	URL          string               `json:"url,omitempty" doc:"The report's address, whose key or owner/repo#12 candidates may use too"`
}

// TransformSchema leaves the checking of a bug to its decoder.
func (Bug) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema { return lenient(schema) }

// fill takes the fields of a report. A base commit of the bug's own stays.
func (b *Bug) fill(r *report.Report) {
	b.Title, b.Description, b.FailingTests, b.BaseCommit = r.Title, r.Description, r.FailingTests, cmp.Or(b.BaseCommit, r.BaseCommit)
}

// UnmarshalJSON reads every shape that a report's file may have: SWE-bench's, GitHub's and Jira's too.
func (b *Bug) UnmarshalJSON(data []byte) error {
	var fields struct {
		report.Record
		Tests string `json:"tests"`
	}
	if err := json.Unmarshal(data, &fields); err != nil {
		return jsonl.Explain(err)
	}
	read := fields.Report()
	*b = Bug{ID: read.ID, Tests: fields.Tests, TrackerID: string(fields.TrackerID), URL: cmp.Or(fields.HTMLURL, fields.URL)}
	b.fill(read)
	return nil
}

// addTo makes the bug known under all its names.
func (b *Bug) addTo(known *report.Set) error {
	return known.Add(&report.Record{
		ID: report.Name(b.ID), Title: b.Title, Description: b.Description, FailingTests: b.FailingTests,
		BaseCommit: b.BaseCommit, TrackerID: report.Name(b.TrackerID), URL: b.URL,
	})
}

// isKey tells whether the bug is to be looked up.
func (b Bug) isKey() bool {
	return b.ID != "" && b.Title == "" && b.Description == "" && len(b.FailingTests) == 0
}

// report returns what the model is to see of a bug.
func (s *Service) report(ctx context.Context, bug Bug) (*report.Report, error) {
	given := report.New(bug.Title, bug.Description)
	given.ID, given.FailingTests = bug.ID, bug.FailingTests
	if bug.isKey() {
		found, err := s.Bugs.find(ctx, bug.ID)
		if err != nil {
			return nil, err
		}
		given = new(*found)
	}
	given.BaseCommit = cmp.Or(bug.BaseCommit, given.BaseCommit)
	if strings.TrimSpace(bug.Tests) != "" {
		var err error
		if given.FailingTests, err = report.ReadTests("bug.tests", strings.NewReader(bug.Tests)); err != nil {
			return nil, errorf(ErrInvalid, "%w", err)
		}
	}
	if given.Empty() {
		return nil, errorf(ErrInvalid, "the bug has neither a report nor failing tests; give it a title, a description or tests")
	}
	return given, nil
}
