// Package candidate gathers candidate patches from files, from the folders
// that repair tools leave, and from JSON Lines and SWE-bench predictions.
package candidate

import (
	"encoding/json"
	"fmt"

	"qtr/data/patch"
)

// A Form is the shape in which a candidate came.
type Form int

// The forms of a candidate.
const (
	// File is a file that holds one patch.
	File Form = iota
	// Entry is one of the patches in a repair tool's report.
	Entry
	// Line is a line of JSON Lines.
	Line
	// Element is an element of a JSON array.
	Element
	// Member is a value in a JSON object whose keys are bugs.
	Member
)

// IsRecord reports whether candidates of this form are JSON objects of their own.
func (f Form) IsRecord() bool { return f >= Line }

// A Candidate is one patch that has been found but not yet parsed.
type Candidate struct {
	// ID is the record's own, or else made of where the candidate was found.
	ID string
	// Bug is the bug that the record or a tool's folder layout names, if any.
	Bug  string
	Form Form
	// Source is the file, with the line of a record.
	Source string
	// Name is a relative path under which the candidate's diff can be saved.
	Name string
	// ReportFile is the bug report that a tool left beside the patch, if any.
	ReportFile string
	// Err says why the candidate could not be read.
	Err error

	// path is the absolute path of the file, whose folders may name the bug.
	path    string
	content stored
	// entry is an Entry's place in its report, from 0.
	entry int
}

// A Set is the candidates of one run, in the order they were found. Their
// contents wait in a temporary file once they outgrow a fixed amount of memory.
// Reading them is safe for concurrent use.
type Set struct {
	Candidates []*Candidate
	// Skipped lists the text files in folders that might have been candidates but hold no diff.
	Skipped []string
	spool   spool
	// report is the JSON of the tool's report that the user named, and reportSize the number of its entries.
	report     stored
	reportSize int
	// nextNumber counts the tries at each path that Save was to write.
	nextNumber map[string]int
}

// Close frees the contents.
func (s *Set) Close() error { return s.spool.close() }

// Content returns the candidate as it came: a file's bytes, a report's diff or a JSON record.
func (s *Set) Content(c *Candidate) ([]byte, error) { return s.spool.get(c.content) }

// Diff returns the bytes of the candidate's diff.
func (s *Set) Diff(c *Candidate) ([]byte, error) {
	content, err := s.Content(c)
	if err != nil || !c.Form.IsRecord() || c.Err != nil {
		return content, err
	}
	var fields record
	if err := json.Unmarshal(content, &fields); err != nil {
		return nil, fmt.Errorf("the temporary copy of %s is damaged: %w", c.Source, err)
	}
	diff, err := fields.diff()
	return []byte(diff), err
}

// Parse returns the candidate's patch.
func (s *Set) Parse(c *Candidate) (*patch.Patch, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	diff, err := s.Diff(c)
	if err != nil {
		return nil, err
	}
	return patch.Parse(diff)
}

// Size returns the number of bytes of the candidate's content.
func (c *Candidate) Size() int { return len(c.content.data) + c.content.size }

// Unread reports whether the candidate is a file that could not be read at all, such as one past a limit.
func (c *Candidate) Unread() bool { return c.Form == File && c.Err != nil }
