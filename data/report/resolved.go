package report

import (
	"encoding/json"
	"strings"
)

// resolvedIssues are the issues that a pull request closed. The list is nil only if the record has no such field.
type resolvedIssues []resolvedIssue

type resolvedIssue struct {
	Number      Name
	Title, Body string
}

// UnmarshalJSON also reads the list as Hugging Face exports it, by columns or inside a string.
// Any other form, such as bare numbers, holds no report.
func (r *resolvedIssues) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	*r = resolvedIssues{}
	var (
		inner   string
		rows    []resolvedIssue
		columns struct {
			Number      []Name
			Title, Body []string
		}
	)
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	if json.Unmarshal(data, &rows) == nil {
		*r = append(*r, rows...)
	} else if json.Unmarshal(data, &columns) == nil {
		for i := range min(len(columns.Number), len(columns.Title), len(columns.Body)) {
			*r = append(*r, resolvedIssue{columns.Number[i], columns.Title[i], columns.Body[i]})
		}
	}
	return nil
}

// report has the first issue's title, and the text of all.
func (r resolvedIssues) report() *Report {
	if len(r) == 0 {
		return new(Report)
	}
	parts := []string{r[0].Body}
	for _, issue := range r[1:] {
		parts = append(parts, issue.Title, issue.Body)
	}
	return New(r[0].Title, strings.Join(parts, "\n"))
}
