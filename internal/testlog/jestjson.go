package testlog

import (
	"encoding/json"
	"slices"
	"strings"

	"qtr/internal/jsonl"
)

const jestResultsKey = `"testResults":`

// A jestResult is one test file in what Jest's --json and Vitest's JSON reporter write.
type jestResult struct {
	Name, Status, Message string
	AssertionResults      []struct {
		Title, Status                   string
		AncestorTitles, FailureMessages []string
	}
}

// jestResults returns nil if the lines hold none. Other output, such as npm's, may stand around them.
func jestResults(lines []string) ([]jestResult, error) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, jestResultsKey) })
	if start < 0 {
		return nil, nil
	}
	for start > 0 && !strings.HasPrefix(lines[start], "{") {
		start--
	}
	var results struct{ TestResults []jestResult }
	err := json.NewDecoder(strings.NewReader(strings.Join(lines[start:], "\n"))).Decode(&results)
	if err != nil && start == 0 && strings.HasPrefix(lines[0], "{") {
		return nil, jsonl.Explain(err)
	}
	return results.TestResults, nil
}

func (l *Log) addJestResults(files []jestResult) {
	l.Known = true
	for _, file := range files {
		explained := false
		for _, test := range file.AssertionResults {
			if status := statusOf(test.Status); status != 0 {
				explained = explained || status == Failed
				l.add(scriptTestName(file.Name, test.AncestorTitles, test.Title), status, plainLines(strings.Join(test.FailureMessages, "\n"))...)
			}
		}
		switch {
		case statusOf(file.Status) != Failed || explained:
		case len(file.AssertionResults) == 0:
			l.failLoad(file.Name, plainLines(file.Message)...)
		default:
			l.failSuite(file.Name, plainLines(file.Message)...)
		}
	}
}
