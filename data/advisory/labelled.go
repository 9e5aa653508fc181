package advisory

import (
	"fmt"

	"qtr/internal/filename"
	"qtr/internal/jsonl"
)

// A Labelled is an advisory whose fixes are known. Only its Advisory may reach a ranker.
type Labelled struct {
	Advisory
	// Repo is OWNER/NAME.
	Repo  string   `json:"repo"`
	Fixes []string `json:"fix_commits"`
	// Groups lists cherry-picks of the fixes that no source labels. They are neither right nor wrong.
	Groups []struct {
		Copies []string `json:"unlabelled_copies"`
	} `json:"fix_groups"`
}

// LabelledFile returns the advisories.jsonl[.gz] of a folder, or else the path itself.
func LabelledFile(path string) string {
	return filename.Within(path, "advisories.jsonl", "advisories.jsonl.gz")
}

// ReadLabelled reads the JSON Lines of labelled advisories in a LabelledFile.
func ReadLabelled(path string) ([]*Labelled, error) {
	path = LabelledFile(path)
	var all []*Labelled
	for record, err := range jsonl.File(path) {
		if err != nil {
			return nil, err
		}
		row := new(Labelled)
		if err := record.Decode(row); err != nil {
			return nil, err
		}
		if row.tidy(); row.Description == "" || row.Repo == "" || len(row.Fixes) == 0 {
			return nil, record.Errorf("a labelled advisory needs description, repo and fix_commits")
		}
		all = append(all, row)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no advisory", path)
	}
	return all, nil
}
