package observe

import "slices"

// A Flag is a fact that drops a patch whatever its score.
type Flag struct {
	Code Code   `json:"code"`
	Text string `json:"text"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Ignored is true if the user overruled the code: the flag is reported, and drops nothing.
	Ignored bool `json:"ignored,omitempty"`
}

// A Code names a kind of flag.
type Code string

// The codes of flags.
const (
	NoChange         Code = "no-change"
	OffTopic         Code = "off-topic"
	WeakensTests     Code = "weakens-tests"
	SpecialCasesTest Code = "special-cases-test"
	DoesNotApply     Code = "does-not-apply"
	DoesNotBuild     Code = "does-not-build"
	DoesNotFix       Code = "does-not-fix"
	BreaksTests      Code = "breaks-tests"
)

// Codes lists every code.
var Codes = []Code{NoChange, OffTopic, WeakensTests, SpecialCasesTest, DoesNotApply, DoesNotBuild, DoesNotFix, BreaksTests}

// Hopeless reports whether a patch with this flag cannot be right. With any other flag, a few are.
func (c Code) Hopeless() bool { return c == NoChange || c == DoesNotApply || c == DoesNotBuild }

// Dropped reports whether a flag that the user has not overruled drops the candidate.
func (e *Evidence) Dropped() bool {
	return slices.ContainsFunc(e.Flags, func(flag Flag) bool { return !flag.Ignored })
}

// RuledOut is Dropped, less the flag off-topic. Such a candidate is no rival to the others, and teaches no scorecard.
func (e *Evidence) RuledOut() bool {
	return slices.ContainsFunc(e.Flags, func(flag Flag) bool { return !flag.Ignored && flag.Code != OffTopic })
}
