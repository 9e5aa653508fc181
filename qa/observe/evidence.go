package observe

// Evidence is what was found of one candidate.
type Evidence struct {
	Signals []Signal
	Flags   []Flag
	// Warnings say what an observer had to do without.
	Warnings []string

	// Review is nil unless an LLM reviewed the candidate.
	Review *Review
	// Run is nil unless the tests were run with the candidate.
	Run *Run
	// Behaviour counts from 1, and is shared by candidates that no input told apart; 0 if none was tried.
	Behaviour int
	Witnesses []Witness
}

// A Review is an LLM's opinion of a candidate.
type Review struct {
	Probability float64 `json:"probability"`
	Reason      string  `json:"reason,omitempty"`
	// Summary says what the patch does. Its author has seen the report.
	Summary string `json:"-"`
}

// A Run lists tests by what a candidate did to them.
type Run struct {
	// Fixed failed before the patch and pass with it.
	Fixed []string `json:"fixed"`
	// Broken passed before the patch and fail with it.
	Broken []string `json:"broken"`
	// Failing are the bug's tests that still fail.
	Failing []string `json:"failing"`
	// Signals are what the runs add to the score. They are costly, so results keep them for training and evaluation.
	Signals map[string]float64 `json:"signals,omitempty"`
	// Notes are the other findings, for a reviewer. They quote what the patch's code printed.
	Notes []string `json:"-"`
}

// A Witness is an input on which a candidate differs from a rival or from the unpatched code.
type Witness struct {
	Input  string `json:"input"`
	Result string `json:"result"`
}

// Add merges in what a later observer found.
func (e *Evidence) Add(later Evidence) {
	e.Signals = append(e.Signals, later.Signals...)
	e.Flags = append(e.Flags, later.Flags...)
	e.Warnings = append(e.Warnings, later.Warnings...)
	if later.Review != nil {
		e.Review = later.Review
	}
	if later.Run != nil {
		e.Run, e.Behaviour, e.Witnesses = later.Run, later.Behaviour, later.Witnesses
	}
}
