package cue

import (
	"qtr/data/change"
	"qtr/internal/syntax"
	"qtr/qa/observe"
)

// fileCues tell what a change does outside the source files that it fixes.
var fileCues = []cue{
	{Term: term("no_source", fatal, "edits nothing but tests and new files", ""),
		measure: func(f *facts) float64 { return observe.OneIf(len(f.Files) == 0 || f.Files[0].Created) }},
	{Term: term("stray_files", against, "leaves a new file beside the fix", ""),
		showsBeside: func(file *change.File) (int, bool) {
			return 0, file.Created && (file.Role == change.Source || file.Role == change.Data)
		}},
	{Term: term("edits_check", against, "changes what an existing test expects", ""), showsBeside: editsCheck},
	// The flag weakens-tests has taken the place of these two.
	{Term: retired("skips_test", "switches a test off"), measure: func(*facts) float64 { return missing }},
	{Term: retired("drops_checks", "removes checks from a test"), measure: func(*facts) float64 { return missing }},
}

func editsCheck(file *change.File) (line int, found bool) {
	tests := file.Language.Table().Tests
	if file.Role != change.Test || tests == nil {
		return 0, false
	}
	for _, hunk := range file.Hunks {
		for _, step := range hunk.Steps {
			if step.Action == change.Rewrite && step.Old.Kind != syntax.Import && tests.Assertion.Match(step.Old.String()) {
				return step.Line().Number, true
			}
		}
	}
	return 0, false
}
