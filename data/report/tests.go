package report

import (
	"bytes"
	"fmt"
	"io"

	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// A failure is cut as in the corpora that models learn from.
const (
	maxTests        = 50
	maxFrames       = 8
	maxMessageBytes = 1500
)

// ReadTests reads the failures in a test run's output: Defects4J's failing_tests,
// JUnit XML, JSON, or the log of Maven, Gradle, JUnit, pytest, unittest or go test.
// Other text is one failure without a name. Errors call the input name.
func ReadTests(name string, r io.Reader) ([]FailingTest, error) {
	// Logs quote whatever bytes the program printed, so they need not be valid UTF-8.
	data, err := text.ReadAll(text.NewSourceReader(r), MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data = bytes.TrimSpace(bytes.ToValidUTF8(data, []byte("\ufffd")))
	var tests []FailingTest
	switch {
	case isJSON(name, data):
		tests, err = jsonTests(name, data)
	case bytes.HasPrefix(data, []byte("<?xml")) || bytes.HasPrefix(data, []byte("<testsuite")):
		tests, err = junitTests(name, data)
	case bytes.IndexByte(data[:min(len(data), 16)], 0) >= 0:
		err = fmt.Errorf("%s: %w", name, errBinary)
	default:
		tests = logTests(tidy(string(data)))
	}
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("%s shows no failing test; give the output of a run on the unpatched code", name)
	}
	tests = tests[:min(len(tests), maxTests)]
	for i := range tests {
		tests[i].Message = shorten(tidy(tests[i].Message))
	}
	return tests, nil
}

func jsonTests(name string, data []byte) ([]FailingTest, error) {
	var tests []FailingTest
	for record, err := range jsonl.Records(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		var test FailingTest
		if err := record.Decode(&test); err != nil {
			return nil, err
		}
		if test.Name == "" && test.Message == "" {
			return nil, record.Errorf(`a test needs a "name" or a "message"`)
		}
		tests = append(tests, test)
	}
	return tests, nil
}
