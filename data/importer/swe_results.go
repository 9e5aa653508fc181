package importer

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"qtr/data/corpus"
	"qtr/internal/jsonl"
)

// outcomes are what SWE-bench's harness found. A patch that it could not apply or run has no label.
type outcomes struct {
	labels map[string]corpus.Label
	// restUnresolved is set by a report that lists only the resolved and the untried.
	restUnresolved bool
}

func (o *outcomes) label(instance string) corpus.Label {
	label, listed := o.labels[instance]
	if !listed && o.restUnresolved {
		return corpus.Incorrect
	}
	return label
}

// readOutcomes reads a run's report, or a folder with a report.json for each instance.
func readOutcomes(path string) (*outcomes, error) {
	o := &outcomes{labels: map[string]corpus.Label{}}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != "report.json" {
				return err
			}
			return o.read(path)
		})
	} else if err == nil {
		err = o.read(path)
	}
	if err == nil && len(o.labels) == 0 && !o.restUnresolved {
		err = fmt.Errorf(`%s holds no results: expected a "resolved" or "resolved_ids" list, or each instance's report.json`, path)
	}
	return o, err
}

func (o *outcomes) read(path string) error {
	for record, err := range jsonl.File(path) {
		if err != nil {
			return err
		}
		var fields map[string]json.RawMessage
		if err := record.Decode(&fields); err != nil {
			return err
		}
		if o.readLists(fields) {
			continue
		}
		if fields["instance_id"] != nil { // A line for each instance.
			var instance string
			_ = json.Unmarshal(fields["instance_id"], &instance) // Any other type matches no prediction.
			fields = map[string]json.RawMessage{instance: record.Data}
		}
		for instance, result := range fields {
			label, ok := labelOfInstance(result)
			if earlier, seen := o.labels[instance]; ok && seen && earlier != label {
				return record.Errorf("%s has two different results; import one run at a time", instance)
			} else if ok {
				o.labels[instance] = label
			}
		}
	}
	return nil
}

// readLists reads a summary in the harness's present or former shape, or the leaderboard's.
func (o *outcomes) readLists(fields map[string]json.RawMessage) bool {
	list := func(names ...string) (ids []string, found bool) {
		for _, name := range names {
			var listed []string
			if json.Unmarshal(fields[name], &listed) == nil && listed != nil {
				ids, found = slices.Concat(ids, listed), true
			}
		}
		return ids, found
	}
	resolved, isSummary := list("resolved", "resolved_ids")
	if !isSummary {
		return false
	}
	tried, triedListed := list("unresolved", "unresolved_ids", "applied")
	untried, _ := list("no_generation", "no_logs", "no_apply", "install_fail", "reset_failed", "test_errored", "test_timeout", "error_ids", "empty_patch_ids", "incomplete_ids")
	o.restUnresolved = !triedListed
	set := func(ids []string, label corpus.Label) {
		for _, id := range ids {
			o.labels[id] = label
		}
	}
	set(tried, corpus.Incorrect)
	set(untried, "")
	set(resolved, corpus.Correct)
	return true
}

func labelOfInstance(result json.RawMessage) (corpus.Label, bool) {
	var report struct {
		Resolved *bool `json:"resolved"`
		Applied  *bool `json:"patch_successfully_applied"`
	}
	switch {
	case json.Unmarshal(result, &report) != nil || report.Resolved == nil:
		return "", false
	case *report.Resolved:
		return corpus.Correct, true
	case report.Applied != nil && !*report.Applied:
		return "", true
	}
	return corpus.Incorrect, true
}
