package tamper

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/qa/observe"
)

func noChange(bug *report.Report, c *change.Change) *observe.Flag {
	switch {
	case c.Empty():
		return &observe.Flag{Code: observe.NoChange, Text: "changes nothing but comments and layout"}
	case isDocumentation(c) && !isAboutDocs(bug, c):
		return &observe.Flag{Code: observe.NoChange, Text: "changes nothing but documentation, and the report is not about that", File: c.Files[0].Path}
	}
	return nil
}

// ForReport returns the change as it is to be judged: for a report about the docs, a reworded comment or docstring is a change.
func ForReport(bug *report.Report, c *change.Change) *change.Change {
	if isDocumentation(c) && isAboutDocs(bug, c) {
		return c.WithComments()
	}
	return c
}

func isDocumentation(c *change.Change) bool {
	return !slices.ContainsFunc(c.Files, func(file change.File) bool { return file.Role != change.Documentation })
}

type docsPatterns struct{ title, behaviour, body *regexp.Regexp }

var docsWords = sync.OnceValue(func() docsPatterns {
	const (
		docs  = `(docs?|documentation|doc ?strings?|(java|k|js|ts|go|rust)docs?|doc comments?|readme|change ?log|release notes|tutorial|(the|user|reference) (manual|guide)|man ?page)`
		wrong = `(wrong|incorrect|outdated|out of date|stale|misleading|unclear|confusing|inaccurate|obsolete)`
	)
	return docsPatterns{
		title: regexp.MustCompile(`(?i)\b(` + docs + `|typos?|misspel\w+|spelling|undocumented|(broken|dead) links?|` + wrong + ` comments?|(fix|clarify|update|correct) (the |a )?comments?|(install\w*|setup|usage) instructions|grammar (error|mistake)s?|comments? .*\b(says?|` + wrong + `))\b|^\W*document\s`),
		// "crashes on an empty docstring", "unlike what the docs say"
		behaviour: regexp.MustCompile(`(?i)\b(crash\w*|segfault\w*|hangs|\w+(Error|Exception) (on|when|with|for|in|if)|(contrary to|unlike|despite|according to|as described in))\b`),
		body: regexp.MustCompile(`(?i)\b(typo in the ` + docs + `|` + docs + ` (should|needs? to|must) (be (updated|fixed|corrected|changed)|say|mention|state|explain|read)|` +
			docs + ` (is|are) ` + wrong + `|(fix|update|correct|clarify) the ` + docs + `|should be documented)\b`),
	}
})

// isAboutDocs reports whether a report asks for other words, or names a document that the change edits.
func isAboutDocs(bug *report.Report, c *change.Change) bool {
	text, words := bug.Title+"\n"+bug.Description, docsWords()
	namesFile := slices.ContainsFunc(c.Files, func(file change.File) bool { return file.Name != "" && strings.Contains(bug.Title, file.Name) })
	if namesFile || words.title.MatchString(bug.Title) && !words.behaviour.MatchString(bug.Title) {
		return true
	}
	if len(bug.FailingTests) > 0 {
		return false
	}
	return words.body.MatchString(text) ||
		slices.ContainsFunc(c.Files, func(file change.File) bool {
			return strings.Contains(file.Name, ".") && strings.Contains(text, file.Name)
		})
}
