package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/sheet"
)

// A bugRow is a report in any shape, with a corpus's own fields.
type bugRow struct {
	report.Record
	Group      report.Name `json:"group"`
	Project    string      `json:"project"`
	Reserved   flag        `json:"reserved"`
	ReportKind string      `json:"report_kind"`
	Subsets    []string    `json:"subsets"`
}

func (r *bugRow) bug() corpus.Bug {
	set := ""
	if r.InstanceID != "" || strings.HasPrefix(r.Benchmark, sweName) {
		set = corpus.SWE
	}
	return corpus.Bug{
		Report: *r.Report(), Benchmark: r.Benchmark, Project: strings.TrimSpace(r.Project), Group: strings.TrimSpace(string(r.Group)),
		Reserved: bool(r.Reserved), TrackerID: string(r.TrackerID), URL: strings.TrimSpace(cmp.Or(r.HTMLURL, r.URL)), ReportKind: r.ReportKind, Subsets: r.Subsets,
		Set: set,
	}
}

// A patchRow is a corpus's patch as people write one.
type patchRow struct {
	corpus.Patch
	ID            report.Name `json:"id"`
	Bug           report.Name `json:"bug"`
	BugID         report.Name `json:"bug_id"`
	Label         word        `json:"label"`
	Correct       word        `json:"correct"`
	Era           report.Name `json:"era"`
	NonCommercial flag        `json:"non_commercial"`
	Written       string      `json:"patch"`
	ModelPatch    string      `json:"model_patch"`
	File          string      `json:"patch_file"`
}

// A word is a JSON string, number or truth value, as written.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if *w = word(strings.Trim(string(data), `"`)); string(data) == "null" {
		*w = ""
	}
	return nil
}

// A flag is true or false in any of a table's spellings.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	switch strings.ToLower(strings.Trim(string(data), `" `)) {
	case "true", "yes", "1":
		*f = true
	case "false", "no", "0", "", "null":
	default:
		return fmt.Errorf("%.40s is neither true nor false", data)
	}
	return nil
}

// columns are those of a CSV file that are read.
var columns = []string{
	"bug", "label", "diff", "title", "description", "id", "bug_id", "correct", "patch", "patch_file", "commit_message", "tool", "origin", "era", "source",
	"non_commercial", "group", "project", "benchmark", "url", "tracker_id", "base_commit", "reserved", "summary", "body", "instance_id", "problem_statement", "model_patch",
}

// Table adds the rows of a CSV or JSON Lines file. A row with a label or diff is a patch, which
// may carry its bug's report; any other is a bug. With reportsOnly, only the corpus's own bugs are filled in.
func Table(ctx context.Context, b *curate.Builder, path string, reportsOnly bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for record, err := range tableRecords(path, file, b.Skip) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		var bugFields bugRow
		var patchFields patchRow
		if err := cmp.Or(record.Decode(&bugFields), record.Decode(&patchFields)); err != nil {
			b.Skip(err)
			continue
		}
		bug := bugFields.bug()
		isPatch := patchFields.Label+patchFields.Correct != "" || patchFields.Diff+patchFields.File+patchFields.ModelPatch != "" || (patchFields.Written != "" && bug.Set == "")
		if owner := strings.TrimSpace(cmp.Or(string(patchFields.Bug), string(patchFields.BugID), bugFields.InstanceID)); owner != "" || isPatch {
			bug.ID = owner
		}
		switch {
		case bug.ID == "":
			b.Skip(record.Errorf(`the row names no "bug"`))
		case !isPatch && bug.Empty() && bug.URL+bug.Group+bug.Benchmark == "" && !bug.Reserved:
			b.Skip(record.Errorf(`the row has neither a "title" nor a "label" and "diff"`))
		case reportsOnly && b.Corpus.Bug(bug.ID) == nil:
		case reportsOnly || !isPatch:
			b.AddBug(bug)
		default:
			row, err := patchFields.patch(path)
			if err != nil {
				b.Skip(record.Errorf("%w", err))
				continue
			}
			row.Bug = b.AddBug(bug).ID
			b.AddPatch(record.String(), row)
		}
	}
	return nil
}

func (r *patchRow) patch(table string) (row corpus.Patch, err error) {
	row = r.Patch
	row.ID, row.Era, row.NonCommercial = strings.TrimSpace(string(r.ID)), strings.TrimSpace(string(r.Era)), bool(r.NonCommercial)
	row.Tool, row.Source = strings.TrimSpace(row.Tool), cmp.Or(row.Source, filepath.Base(table))
	row.Origin = cmp.Or(row.Origin, originOf(row.Tool, corpus.Tool))
	if !row.Origin.Known() {
		return row, fmt.Errorf("the origin is %.40q, not developer, apr, llm or tool", row.Origin)
	}
	if row.Label, err = corpus.ParseLabel(string(cmp.Or(r.Label, r.Correct))); err != nil {
		return row, err
	}
	row.Diff = cmp.Or(row.Diff, r.ModelPatch, r.Written)
	file := strings.TrimSpace(r.File)
	if name := strings.TrimSpace(row.Diff); slices.Contains([]string{".diff", ".patch", ".txt"}, filepath.Ext(name)) && !strings.Contains(name, "\n") {
		file, row.Diff = name, ""
	}
	if row.Diff == "" && file == "" {
		return row, errors.New(`the row has no "diff" or "patch_file"`)
	}
	if row.Diff == "" {
		if file = filepath.FromSlash(strings.ReplaceAll(file, `\`, "/")); !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(table), file)
		}
		row.Diff, _, err = readPatch(file)
	} else {
		_, err = patch.Parse([]byte(row.Diff)) // Before the row's bug is added.
	}
	return row, err
}

// tableRecords yields a CSV file's rows as JSON too, so that one reader serves both forms.
func tableRecords(path string, r io.Reader, skip func(error)) iter.Seq2[jsonl.Record, error] {
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, filename.Extension(path)) {
		return jsonl.Records(path, r)
	}
	return func(yield func(jsonl.Record, error) bool) {
		for row, err := range sheet.Read(path, r, columns...) {
			if row.Err != nil {
				skip(row.Err)
				continue
			}
			cells := map[string]string{}
			for _, column := range columns {
				cells[column] = row.Cells[column]
			}
			data, _ := json.Marshal(cells) // Strings always marshal.
			if !yield(jsonl.Record{Place: row.Place, Data: data}, err) {
				return
			}
		}
	}
}
