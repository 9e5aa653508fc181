package report

import (
	"bytes"
	"fmt"
	"io"

	"qtr/internal/jsonl"
	"qtr/internal/testlog"
	"qtr/internal/text"
)

// maxTests is as many failures as the corpora keep.
const maxTests = 50

// ReadTests reads the failures in a test run's output: a JSON list of them, or whatever [testlog.Parse] reads.
// Other text is one failure without a name. Errors call the input name.
func ReadTests(name string, r io.Reader) ([]FailingTest, error) {
	data, err := text.ReadAll(text.NewSourceReader(r), MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var tests []FailingTest
	switch {
	case bytes.IndexByte(data[:min(len(data), 16)], 0) >= 0:
		return nil, fmt.Errorf("%s: %w", name, errBinary)
	case isJSON(name, data) && !testlog.IsJSON(data):
		if tests, err = jsonTests(name, bytes.ToValidUTF8(data, []byte("\ufffd"))); err != nil {
			return nil, err
		}
	default:
		if tests, err = logTests(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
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

func logTests(data []byte) ([]FailingTest, error) {
	log, err := testlog.Parse(data)
	if err != nil {
		return nil, err
	}
	var tests []FailingTest
	for _, failure := range log.Failures() {
		tests = append(tests, FailingTest{Name: failure.Name, Message: failure.Message})
	}
	switch {
	case tests != nil:
		return tests, nil
	case log.BuildFailure != "":
		return []FailingTest{{Message: log.BuildFailure}}, nil
	case log.Known && log.Summary.Failed == 0:
		return nil, nil
	}
	if message := testlog.Trouble(data); message != "" {
		return []FailingTest{{Message: message}}, nil
	}
	return nil, nil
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
