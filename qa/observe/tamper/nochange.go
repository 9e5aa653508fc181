package tamper

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/internal/words"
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
		docs = `(docs?|documentation|doc ?strings?|(java|k|js|ts|go|rust)docs?|doc comments?|readme|change ?log|release notes|tutorial|guide|` +
			`(the|user|reference) manual|man ?page|quick ?start|getting started|website|wiki|faq)`
		wrong = `(wrong|incorrect|outdated|out of date|stale|misleading|unclear|confusing|inaccurate|obsolete)`
		prose = `typos?|misspel\w+|spelling|(un)?documented|(broken|dead) links?|links? to|copyright|licen[cs]e (file|text|year)|` +
			`(install\w*|setup|usage) instructions|grammar (error|mistake)s?|` + wrong + ` (comments?|examples?)|` +
			`(fix|clarify|update|correct) (the |a )?comments?|comments? .*\b(says?|` + wrong + `)`
	)
	return docsPatterns{
		title: regexp.MustCompile(`(?i)\b(` + docs + `|` + prose + `)\b|^\W*document\s`),
		// "crashes on an empty docstring", "unlike what the docs say", "the docs builder drops a section"
		behaviour: regexp.MustCompile(`(?i)\b(crash\w*|segfault\w*|hangs|\w+(Error|Exception) (on|when|with|for|in|if)|contrary to|unlike|despite|according to|` +
			`as (described|documented) in|not \w+ as documented|(` + docs + `|spelling) (builder|parser|generator|checker|renderer|plugin|extension|linter|tool))\b`),
		body: regexp.MustCompile(`(?i)\b(typo in the ` + docs + `|` + docs + ` (should|needs? to|must) (be (updated|fixed|corrected|changed)|say|mention|state|explain|read)|` +
			docs + ` (is|are) ` + wrong + `|(fix|update|correct|clarify) the ` + docs + `|should be documented)\b`),
	}
})

// isAboutDocs reports whether a report asks for other words, or names a document that the change edits.
func isAboutDocs(bug *report.Report, c *change.Change) bool {
	text, patterns := bug.Title+"\n"+bug.Description, docsWords()
	names := func(text string) bool {
		return slices.ContainsFunc(c.Files, func(file change.File) bool { return len(file.Name) > 3 && strings.Contains(text, file.Name) })
	}
	switch {
	case patterns.behaviour.MatchString(bug.Title):
		return false
	case names(bug.Title), patterns.title.MatchString(bug.Title):
		return true
	case len(bug.FailingTests) > 0:
		return false
	}
	// A report that cannot be read may be about the document that the patch edits.
	return patterns.body.MatchString(text) || names(text) || !c.Empty() && words.Foreign(bug.Title, bug.Description)
}
