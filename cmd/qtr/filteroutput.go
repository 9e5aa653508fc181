package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"qtr/data/candidate"
	"qtr/data/patch"
	"qtr/qa/batch"
)

// keptPrinter writes candidates in the form they came in, or as JSON that rank can read again.
type keptPrinter struct {
	jsonList
	set *candidate.Set
	// paths says that files are written as their paths; keyed, that records are values under their bugs.
	paths, keyed bool
}

func newKeptPrinter(out *bufio.Writer, format string, set *candidate.Set) rowPrinter {
	if format == "csv" {
		return newRowPrinter(out, format)
	}
	if set.IsOneReport() && format != "jsonl" {
		return &reportPrinter{out: out, set: set}
	}
	all := func(form candidate.Form) bool {
		return !slices.ContainsFunc(set.Candidates, func(c *candidate.Candidate) bool { return c.Form != form })
	}
	// Keys must not repeat, as they would if several files had a prediction for one bug.
	oneSource := !slices.ContainsFunc(set.Candidates, func(c *candidate.Candidate) bool { return c.Source != set.Candidates[0].Source })
	printer := &keptPrinter{jsonList: jsonList{out: out}, set: set, paths: format == "text"}
	switch {
	case format == "jsonl":
	case all(candidate.Member) && oneSource:
		printer.brackets, printer.keyed = "{}", true
	case format == "json" || all(candidate.Element):
		printer.brackets = "[]"
	}
	return printer
}

func (k *keptPrinter) print(group candidate.Group, rows []batch.Row) error {
	for _, row := range rows {
		value, err := k.form(group.Candidates[row.Index], row)
		if err != nil {
			return err
		}
		k.add(value)
	}
	return nil
}

func (k *keptPrinter) form(c *candidate.Candidate, row batch.Row) ([]byte, error) {
	if !c.Form.IsJSON() && k.paths && c.Source != "-" {
		return []byte(printable(c.ID)), nil
	}
	content, err := k.set.Content(c)
	switch {
	case err != nil:
		return nil, err
	case !c.Form.IsJSON() && k.paths:
		return bytes.TrimSuffix(content, []byte("\n")), nil
	case c.Form == candidate.Whole:
		return oneLineJSON(keptFile{row.ID, row.Bug, row.Score, row.Rank, "", row.Patch.String()})
	case !c.Form.IsJSON():
		lines, err := patch.Lines(content)
		if err != nil {
			return nil, err
		}
		return oneLineJSON(keptFile{row.ID, row.Bug, row.Score, row.Rank, c.Base, strings.Join(lines, "\n") + "\n"})
	case k.keyed:
		key, err := oneLineJSON(c.Bug)
		return slices.Concat(key, []byte(": "), content), err
	case c.Form == candidate.Member:
		return withInstanceID(content, c.Bug)
	case k.brackets == "" && bytes.ContainsAny(content, "\r\n"):
		return oneLineJSON(json.RawMessage(content))
	}
	return content, nil
}

// reportPrinter writes a tool's report again with only the kept patches. They are all of one bug.
type reportPrinter struct {
	out *bufio.Writer
	set *candidate.Set
}

func (r *reportPrinter) print(group candidate.Group, rows []batch.Row) error {
	kept := make([]*candidate.Candidate, len(rows))
	for i, row := range rows {
		kept[i] = group.Candidates[row.Index]
	}
	report, err := r.set.ReportOf(kept)
	if err != nil {
		return err
	}
	return writeJSON(r.out, "json", report)
}

func (*reportPrinter) finish() {}

// A keptFile is a file or a branch as a record.
type keptFile struct {
	ID    string  `json:"id"`
	Bug   string  `json:"bug"`
	Score float64 `json:"score"`
	Rank  int     `json:"rank"`
	Base  string  `json:"base_commit,omitempty"`
	Diff  string  `json:"diff"`
}

// withInstanceID moves into a prediction the bug that was its key.
func withInstanceID(record []byte, bug string) ([]byte, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(record, &fields)
	if err == nil {
		fields["instance_id"], err = oneLineJSON(bug)
	}
	if err != nil {
		return nil, err
	}
	return oneLineJSON(fields)
}
