package workspace

import "fmt"

// A Fault is the way in which a patch fails its trial.
type Fault string

// The two faults.
const (
	DoesNotApply   Fault = "does not apply"
	NoLongerParses Fault = "no longer parses"
)

// A Rejection reports a patch that cannot be right for this source.
type Rejection struct {
	Fault  Fault
	Detail string
	// File is the file at fault. Line is the line of a syntax error after the change, or 0.
	File string
	Line int
}

func (r *Rejection) Error() string { return fmt.Sprintf("%s: %s", r.Fault, r.Detail) }

func doesNotApply(file, format string, args ...any) *Rejection {
	return &Rejection{Fault: DoesNotApply, Detail: fmt.Sprintf(format, args...), File: file}
}
