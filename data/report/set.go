package report

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"qtr/internal/jsonl"
)

// A Set finds reports by their ids and by their trackers' keys and addresses.
// The zero Set is empty, and so is a nil one.
type Set struct {
	byID    map[string]*Report
	byAlias map[string]alias
}

// An alias is a tracker's name for the bug with an id, or for several bugs if id is empty.
type alias struct {
	report *Report
	id     string
}

// SetOf returns a set that finds reports by their ids alone.
func SetOf(reports ...*Report) *Set {
	set := &Set{byID: map[string]*Report{}, byAlias: map[string]alias{}}
	for _, report := range reports {
		set.byID[report.ID] = report
	}
	return set
}

var errNoID = errors.New(`a report needs an "id" or "instance_id"`)

// Add refuses a record without an id, or with that of another report.
func (s *Set) Add(record *Record) error {
	report := record.Report()
	if report.ID == "" {
		return errNoID
	}
	if s.byID == nil {
		*s = *SetOf()
	}
	if earlier := s.byID[report.ID]; earlier != nil && !reflect.DeepEqual(earlier, report) {
		return fmt.Errorf("id %q already names another report; remove one", report.ID)
	}
	s.byID[report.ID] = report
	for _, name := range record.aliases() {
		earlier, next := s.byAlias[name], alias{id: report.ID}
		if earlier.report != nil && earlier.id != report.ID {
			next.id = ""
		}
		next.report = shared(name, earlier.report, report)
		s.byAlias[name] = next
	}
	return nil
}

// Lookup returns the report that a name stands for. Its ID is the name that it was found under.
// Letter case counts, because Lang-7 and LANG-7 are different bugs; Lang_7 is Lang-7.
func (s *Set) Lookup(name string) (*Report, bool) {
	found := s.find(name)
	return found.report, found.report != nil
}

// Canonical returns the id of the one report that a name stands for, or "".
func (s *Set) Canonical(name string) string { return s.find(name).id }

func (s *Set) find(name string) alias {
	if s == nil {
		return alias{}
	}
	name = strings.TrimRight(name, "/")
	for _, spelling := range []string{name, withSeparator(name, "-"), withSeparator(name, "_")} {
		if report := s.byID[spelling]; report != nil {
			return alias{report, spelling}
		}
		if found, ok := s.byAlias[spelling]; ok {
			return found
		}
	}
	return alias{}
}

// withSeparator replaces the hyphen or underscore before a name's closing number.
func withSeparator(name, separator string) string {
	stem := strings.TrimRight(name, "0123456789")
	if stem == name || !strings.HasSuffix(stem, "_") && !strings.HasSuffix(stem, "-") {
		return name
	}
	return stem[:len(stem)-1] + separator + name[len(stem):]
}

// Names returns every id and other name, sorted.
func (s *Set) Names() []string {
	if s == nil {
		return nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.byID)), maps.Keys(s.byAlias))
	slices.Sort(names)
	return slices.Compact(names)
}

// ReadSet reads a file of many reports. Bad rows are passed to skip.
func ReadSet(path string, skip func(error)) (*Set, error) {
	return readSet(path, jsonl.File(path), skip)
}

// Find returns one report of such a file. An unknown name gives an *UnknownError.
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
	if report, ok := set.Lookup(name); ok {
		return report, nil
	}
	unknown := &UnknownError{Name: name, Path: path}
	for _, known := range set.Names() {
		if strings.EqualFold(known, strings.ReplaceAll(name, "_", "-")) || strings.EqualFold(known, name) {
			unknown.Near = append(unknown.Near, fmt.Sprintf("%s (%q)", known, set.find(known).report.Title))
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

func readSet(path string, rows iter.Seq2[jsonl.Record, error], skip func(error)) (*Set, error) {
	set := new(Set)
	var skipped []error
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		record, err := decodeRow(row)
		if err != nil {
			if skipped = append(skipped, err); len(skipped) > maxSkipped {
				return nil, skipped[0]
			}
		} else if err := set.Add(record); err != nil {
			return nil, row.Errorf("%w", err)
		}
	}
	switch {
	case len(set.byID) == 0 && len(skipped) > 0:
		return nil, skipped[0]
	case len(set.byID) == 0:
		return nil, fmt.Errorf("%s holds no reports", path)
	}
	for _, err := range skipped {
		skip(err)
	}
	return set, nil
}

func decodeRow(row jsonl.Record) (*Record, error) {
	var fields struct {
		Record
		Diff string `json:"diff"`
	}
	switch err := row.Decode(&fields); {
	case err != nil:
		return nil, err
	case fields.id() == "":
		return nil, row.Errorf("%w", errNoID)
	case fields.Diff != "" && fields.Report().Empty():
		return nil, row.Errorf("this row is a patch, not a bug report")
	}
	return &fields.Record, nil
}

// shared returns what an alias stands for. One tracker issue can lie behind
// several bugs of a benchmark; it then keeps only what they have in common.
func shared(name string, earlier, next *Report) *Report {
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
	common.ID = name
	return &common
}
