package qa

import (
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/workspace"
)

// A Task is one bug with the patches that claim to fix it.
type Task struct {
	Bug *report.Report
	// Source, if set, is read at the bug's BaseCommit, and each patch is tried on it.
	Source     *Source
	Candidates []Candidate
}

// A Candidate is one patch to judge.
type Candidate struct {
	// ID names the candidate in results. No model sees it.
	ID    string
	Patch *patch.Patch
	// Description, if set, is a commit message or an LLM's words for the patch.
	// Otherwise the built-in describer supplies them.
	Description string
}

// A Source is a project's folder or git clone. qtr never writes to it.
type Source = workspace.Tree

// OpenSource opens a folder, a git clone or a bare repository.
func OpenSource(dir string) (*Source, error) { return workspace.Open(dir) }
