// Package candidate is the one reader of candidate patches, for the command line and the service alike.
// It gathers them from files, tools' folders, JSON records, branches and worktrees, and groups them by bug.
package candidate

// A Form is the shape in which a candidate came.
type Form int

// The forms of a candidate.
const (
	// File is a file that holds one patch.
	File Form = iota
	// Entry is one of the patches in a repair tool's report.
	Entry
	// Whole is a changed copy of a source file.
	Whole
	// Branch is what a branch, a commit or a worktree changes since its merge base.
	Branch
	// Given is one of [Sources.Records].
	Given
	// Line is a line of JSON Lines.
	Line
	// Element is an element of a JSON array.
	Element
	// Member is a value in a JSON object whose keys are bugs.
	Member
)

// IsJSON reports whether the content of candidates of this form is a JSON object.
func (f Form) IsJSON() bool { return f >= Line }

// isRecord reports whether such a candidate's bug was stated, and not read from a path.
func (f Form) isRecord() bool { return f >= Given }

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
	// Base is the commit that the diff was made against, if that is known.
	Base string
	// Err says why the candidate could not be read.
	Err error

	// path is the absolute path of the file, whose folders may name the bug.
	path string
	// reportFile is the bug report that a tool left beside the patch, if any.
	reportFile string
	// warning says what was left out of the candidate, if anything.
	warning string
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

	disk    disk
	project *Project
	reverse bool
	spool   spool
	// wholeFiles holds the paths, without links, of the candidates of the form Whole.
	wholeFiles map[string]bool
	// report is the JSON of the tool's report that the user named, and reportSize the number of its entries.
	report     stored
	reportSize int
	// nextNumber counts the tries at each path that Save was to write.
	nextNumber map[string]int
}

// Close frees the contents.
func (s *Set) Close() error { return s.spool.close() }

// Content returns the candidate as it came: a diff, a whole file or a JSON record.
func (s *Set) Content(c *Candidate) ([]byte, error) { return s.spool.get(c.content) }

// Diff returns the bytes of the candidate's diff.
func (s *Set) Diff(c *Candidate) ([]byte, error) {
	content, err := s.Content(c)
	if err != nil || !c.Form.IsJSON() {
		return content, err
	}
	record := DecodeRecord(content)
	return record.diff(), nil
}

// Size returns the number of bytes of the candidate's content.
func (c *Candidate) Size() int { return len(c.content.data) + c.content.size }

// Unread reports whether the candidate is a file or a branch that could not be read at all, such as one past a limit.
func (c *Candidate) Unread() bool { return (c.Form == File || c.Form == Branch) && c.Err != nil }
