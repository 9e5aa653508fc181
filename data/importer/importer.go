// Package importer brings labelled patches into a corpus from the forms in which people have them.
// Each function fails only if its input is unusable as a whole; a bad row or file is skipped with a warning.
package importer

import (
	"regexp"
	"strings"
	"sync"

	"qtr/data/corpus"
	"qtr/data/defects4j"
	"qtr/data/report"
)

const defects4JName = "Defects4J"

// benchmarkID matches how research sets write a bug: Lang-7, lang_7, Defects4J-Lang-7, Bugs.jar-OAK-002c5845.
var benchmarkID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:Defects4J[-_]|Bugs\.?jar[-_])?(?:[a-z]+\+)?([a-z][a-z0-9]*)[-_](?:(\d{1,4})|([0-9a-f]{8}))$`)
})

// researchBug returns the bug that a research set's name stands for, spelt the same whichever set it is from.
func researchBug(name string) corpus.Bug {
	bug := corpus.Bug{Report: report.Report{ID: name}}
	match := benchmarkID().FindStringSubmatch(name)
	if match == nil {
		return bug
	}
	switch project, number, hash := match[1], match[2], match[3]; {
	case hash != "":
		bug.ID, bug.Benchmark, bug.Project = strings.ToLower(project+"-"+hash), "Bugs.jar", strings.ToLower(project)
	case strings.EqualFold(project, "Bears"):
		bug.ID, bug.Benchmark = "Bears-"+number, "Bears"
	case defects4j.Project(project) != "":
		bug.Benchmark, bug.Project = defects4JName, defects4j.Project(project)
		bug.ID = bug.Project + "-" + number
	}
	return bug
}

// originOf takes a tool named "Developer" at its word.
func originOf(tool string, otherwise corpus.Origin) corpus.Origin {
	if strings.EqualFold(tool, string(corpus.Developer)) {
		return corpus.Developer
	}
	return otherwise
}

// developerFix returns the row of a developer's own fix.
func developerFix(bug, diff, source string) corpus.Patch {
	return corpus.Patch{Bug: bug, Diff: diff, Label: corpus.Correct, LabelBasis: "developer-fix", Tool: "Developer", Origin: corpus.Developer, Source: source}
}
