package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// MaxBytes is the limit of one report, and of one file of test output.
const MaxBytes = 32 << 20

// ErrSeveral reports a file of many reports where one was expected. [ReadSet] reads such a file.
var ErrSeveral = errors.New("holds several reports")

var errBinary = errors.New("not a text file, or UTF-16 without a byte-order mark; save it as UTF-8 text")

// Read reads one report in plain text, Markdown or JSON. Errors call it name,
// which also gives the report an id if it has none.
func Read(name string, r io.Reader) (*Report, error) {
	content, err := jsonl.Unpack(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data, err := text.ReadAll(content, MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var report *Report
	switch {
	case bytes.IndexByte(data, 0) >= 0:
		return nil, fmt.Errorf("%s: %w", name, errBinary)
	case bytes.HasPrefix(data, []byte("diff --git ")):
		return nil, fmt.Errorf("%s is a patch, not a bug report", name)
	case isJSON(name, data):
		if report, err = onlyRecord(name, data); err != nil {
			return nil, err
		}
	default:
		report = New("", string(data))
	}
	if report.Empty() {
		return nil, fmt.Errorf(`%s holds no report: text needs a title on its first line, and JSON a "title"`, name)
	}
	if report.ID == "" {
		report.ID = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	}
	return report, nil
}

// isJSON goes by the content too, but is not misled by a title such as "[json] Crash" or "{} is rejected".
func isJSON(name string, data []byte) bool {
	switch filename.Extension(name) {
	case ".json", ".jsonl":
		return true
	case ".md", ".markdown":
		return false
	}
	opening := bytes.Join(bytes.Fields(data[:min(len(data), 256)]), nil)
	return bytes.HasPrefix(bytes.TrimPrefix(opening, []byte("[")), []byte(`{"`))
}

func onlyRecord(name string, data []byte) (*Report, error) {
	var only *Report
	for record, err := range jsonl.Records(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, fmt.Errorf("%s %w", name, ErrSeveral)
		}
		var fields Record
		if err := record.Decode(&fields); err != nil {
			return nil, err
		}
		only = fields.Report()
	}
	if only == nil {
		only = new(Report)
	}
	return only, nil
}
