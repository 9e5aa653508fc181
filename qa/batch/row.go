// Package batch ranks the candidates of one bug or of thousands, and gives
// every candidate a row, also those that cannot be read or applied.
package batch

import (
	"qtr/data/patch"
	"qtr/qa"
)

// A Row is the outcome for one candidate: its ranking, or else an error.
type Row struct {
	ID  string `json:"id"`
	Bug string `json:"bug"`
	*qa.Ranked
	// Rejected says that the patch is dropped because it does not apply or does not build.
	Rejected bool   `json:"rejected,omitempty"`
	Error    string `json:"error,omitempty"`
	// Cause is the error behind Error, if the scorer or the parser gave one.
	Cause error `json:"-"`
	// Source is the file, and the line, that the candidate came from.
	Source string `json:"source,omitempty"`
	// Index is the candidate's place in its group.
	Index int `json:"-"`
	// Patch is set by a Ranker that explains, and for a whole file, which has no diff of its own.
	Patch *patch.Patch `json:"-"`
}

// A Selection says which of a bug's rows to keep. Errors and flagged patches never are.
type Selection struct {
	// Top, if above 0, keeps one candidate for each of the best Top distinct changes.
	Top int
	// Distinct keeps one candidate of each change.
	Distinct bool
	// AnyScore lets through candidates that score below the threshold.
	AnyScore bool
}

// Keep returns the selected rows of one bug, best first.
func (s Selection) Keep(rows []Row) []Row {
	var kept []Row
	for _, row := range rows {
		if row.Ranked == nil || row.Flagged() || row.Verdict != qa.Keep && !s.AnyScore {
			continue
		}
		if row.SameAs != "" && (s.Distinct || s.Top > 0) {
			continue
		}
		if kept = append(kept, row); len(kept) == s.Top {
			break
		}
	}
	return kept
}
