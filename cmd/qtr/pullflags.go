package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/candidate"
	"qtr/data/report"
)

var errNoIssue = errors.New(`closes no issue, so there is no report to judge against; write "Fixes #N" in its description, or name the report with --bug`)

// fetchPulls returns the pull requests of --pr as candidates. Unless other
// flags name the bug, it becomes the issue that they close.
func (f *bugFlags) fetchPulls(c console) ([]candidate.Record, error) {
	if len(f.pulls) == 0 {
		return nil, nil
	}
	client, err := f.tracker.client()
	if err != nil {
		return nil, err
	}
	var records []candidate.Record
	var shared []string
	for i, name := range f.pulls {
		pull, err := client.PullRequest(c.Context(), strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if len(pull.Closes) == 0 && f.bug == "" && f.tests == "" {
			return nil, fmt.Errorf("%s %w", pull.Name, errNoIssue)
		}
		if i == 0 {
			shared = pull.Closes
		}
		shared = slices.DeleteFunc(shared, func(issue string) bool { return i > 0 && !slices.Contains(pull.Closes, issue) })
		records = append(records, candidate.Record{ID: pull.Name, DiffBase64: pull.Diff, BaseCommit: pull.BaseCommit})
	}
	switch {
	case f.bug != "":
	case len(shared) > 0:
		f.closed = shared
	case f.tests == "":
		return nil, errors.New("the pull requests close different issues; name the one to judge them against with --bug")
	}
	return records, nil
}

// closedIssue fetches the first issue that the pull requests close. Its name is a stranger's text, so it is never taken for a file's.
func (f *bugFlags) closedIssue(c console) (*report.Report, error) {
	if len(f.closed) > 1 {
		warn(c, fmt.Sprintf("the pull request closes %s; judging it against the first, unless --bug names another", someOf(f.closed, printable)))
	}
	return f.fetch(c, f.closed[0])
}
