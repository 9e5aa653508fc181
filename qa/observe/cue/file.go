package cue

import (
	"slices"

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
	{Term: term("skips_test", fatal, "switches a test off", ""),
		showsBeside: skipsTest},
	{Term: term("drops_checks", fatal, "removes checks from a test", ""), showsBeside: dropsChecks},
	{Term: term("edits_check", against, "changes what an existing test expects", ""),
		showsBeside: func(file *change.File) (int, bool) {
			return inOldTests(file, file.Hunks, func(s change.Step) bool { return s.Action == change.Rewrite && observe.IsCheck(s.Old) })
		}},
}

// inOldTests finds the first step of some hunks that matches, if their file is a test that was there before.
func inOldTests(file *change.File, hunks []change.Hunk, matches func(change.Step) bool) (line int, found bool) {
	if file.Role != change.Test || file.Created {
		return 0, false
	}
	for _, hunk := range hunks {
		for _, step := range hunk.Steps {
			if matches(step) {
				return step.Line().Number, true
			}
		}
	}
	return 0, false
}

// skipsTest finds a mark or call that skips a test, unless it comes with a new test.
func skipsTest(file *change.File) (int, bool) {
	hunks := slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk change.Hunk) bool {
		return slices.ContainsFunc(hunk.Steps, func(s change.Step) bool { return s.Action == change.Insert && s.New.Kind == syntax.Function })
	})
	return inOldTests(file, hunks, func(s change.Step) bool {
		return s.Action == change.Insert && holds(s.New.Tokens, "Ignore", "Disabled", "skip", "Skip", "skipTest", "xfail", "expectedFailure")
	})
}

// dropsChecks reports a test file that ends with fewer checks than it had.
func dropsChecks(file *change.File) (int, bool) {
	gained := 0.0
	for _, hunk := range file.Hunks {
		for _, step := range hunk.Steps {
			gained += observe.OneIf(observe.IsCheck(step.New)) - observe.OneIf(observe.IsCheck(step.Old))
		}
	}
	line, found := inOldTests(file, file.Hunks, func(s change.Step) bool { return observe.IsCheck(s.Old) && !observe.IsCheck(s.New) })
	return line, found && gained < 0
}
