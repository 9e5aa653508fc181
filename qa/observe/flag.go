package observe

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

// Dropped reports whether a flag that the user has not overruled drops the candidate.
func (e *Evidence) Dropped() bool {
	for _, flag := range e.Flags {
		if !flag.Ignored {
			return true
		}
	}
	return false
}
