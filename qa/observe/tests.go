package observe

import (
	"strings"

	"qtr/data/report"
)

// maxTests bounds the failing tests that are read; more of them only repeat the first.
const maxTests = 20

// FirstTests returns as many of a bug's failing tests as are worth reading.
func FirstTests(bug *report.Report) []report.FailingTest {
	return bug.FailingTests[:min(len(bug.FailingTests), maxTests)]
}

// SplitTestName parts a test's name into its file or class, with folders or packages, and its name without those.
func SplitTestName(name string) (suite, own string) {
	if parameters := strings.IndexAny(name, "[("); parameters > 0 {
		name = name[:parameters]
	}
	suite, _, _ = strings.Cut(name, "::")
	return suite, name[strings.LastIndexAny(suite, "./")+1:]
}
