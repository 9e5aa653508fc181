package api

import (
	"context"
	"encoding/json"
	"strings"

	"qtr/data/report"
	"qtr/internal/jsonl"
)

// A Bug is a report, or only the id under which to look one up.
type Bug struct {
	_            struct{}             `additionalProperties:"true"`
	ID           string               `json:"id,omitempty" doc:"Names the bug in results. Without a title or description, the key to look up, such as LANG-822"`
	Title        string               `json:"title,omitempty"`
	Description  string               `json:"description,omitempty" nullable:"true"`
	FailingTests []report.FailingTest `json:"failing_tests,omitempty"`
	Tests        string               `json:"tests,omitempty" doc:"The output of a failing test run; it replaces failing_tests"`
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
	*b = Bug{ID: read.ID, Title: read.Title, Description: read.Description, FailingTests: read.FailingTests, Tests: fields.Tests}
	return nil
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
