package report

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"qtr/internal/jsonl"
)

// ReadSet reads a file of many reports. The result finds each by its id and by
// its tracker's key or address; a report's ID is the name that it is found under.
// Bad rows are passed to skip.
func ReadSet(path string, skip func(error)) (map[string]*Report, error) {
	return readSet(path, jsonl.File(path), skip)
}

// Find returns one report of such a file. Letter case counts, because Lang-7
// and LANG-7 are different bugs. An unknown name gives an *UnknownError.
func Find(path, name string, skip func(error)) (*Report, error) {
	rows := jsonl.File(path)
	// Only rows that hold the name's last number are worth decoding.
	if numbers := strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' }); len(numbers) > 0 {
		rows = rowsWith(path, numbers[len(numbers)-1])
	}
	set, err := readSet(path, rows, skip)
	if err != nil {
		return nil, err
	}
	if report := set[strings.TrimRight(name, "/")]; report != nil {
		return report, nil
	}
	unknown := &UnknownError{Name: name, Path: path}
	for _, known := range slices.Sorted(maps.Keys(set)) {
		if strings.EqualFold(known, strings.ReplaceAll(name, "_", "-")) || strings.EqualFold(known, name) {
			unknown.Near = append(unknown.Near, fmt.Sprintf("%s (%q)", known, set[known].Title))
		}
	}
	return nil, unknown
}

// An UnknownError reports a name that a file of reports lacks.
type UnknownError struct {
	Name, Path string
	// Near describes the reports whose names differ only in letter case.
	Near []string
}

func (e *UnknownError) Error() string {
	if len(e.Near) > 0 {
		return fmt.Sprintf("%s has no bug %s; it has %s, and letter case tells bugs apart", e.Path, e.Name, strings.Join(e.Near, " and "))
	}
	return fmt.Sprintf(`%s has no bug %s; give a row's "id", "instance_id" or tracker key`, e.Path, e.Name)
}

// maxSkipped ends the reading of a file that is plainly something else.
const maxSkipped = 20

func readSet(path string, rows iter.Seq2[jsonl.Record, error], skip func(error)) (map[string]*Report, error) {
	byID, byAlias := map[string]*Report{}, map[string]*Report{}
	var skipped []error
	for record, err := range rows {
		if err != nil {
			return nil, err
		}
		report, aliases, err := decodeRow(record)
		if err != nil {
			if skipped = append(skipped, err); len(skipped) > maxSkipped {
				return nil, skipped[0]
			}
			continue
		}
		if earlier := byID[report.ID]; earlier != nil && !reflect.DeepEqual(earlier, report) {
			return nil, record.Errorf("id %q already names another report; remove one", report.ID)
		}
		byID[report.ID] = report
		for _, alias := range aliases {
			byAlias[alias] = shared(alias, byAlias[alias], report)
		}
	}
	switch {
	case len(byID) == 0 && len(skipped) > 0:
		return nil, skipped[0]
	case len(byID) == 0:
		return nil, fmt.Errorf("%s holds no reports", path)
	}
	for _, err := range skipped {
		skip(err)
	}
	maps.Copy(byAlias, byID)
	return byAlias, nil
}

func decodeRow(record jsonl.Record) (*Report, []string, error) {
	var row struct {
		Record
		Diff string `json:"diff"`
	}
	if err := record.Decode(&row); err != nil {
		return nil, nil, err
	}
	report := row.Report()
	switch {
	case report.ID == "":
		return nil, nil, record.Errorf(`a report needs an "id" or "instance_id"`)
	case report.Empty() && row.Diff != "":
		return nil, nil, record.Errorf("this row is a patch, not a bug report")
	}
	return report, row.aliases(), nil
}

// shared returns what an alias stands for. One tracker issue can lie behind
// several bugs of a benchmark; it then keeps only what they have in common.
func shared(alias string, earlier, next *Report) *Report {
	common := *next
	if earlier != nil {
		if earlier.Title != "" {
			common.Title, common.Description = earlier.Title, earlier.Description
		}
		if !slices.Equal(earlier.FailingTests, next.FailingTests) {
			common.FailingTests = nil
		}
		if earlier.BaseCommit != next.BaseCommit {
			common.BaseCommit = ""
		}
	}
	common.ID = alias
	return &common
}
