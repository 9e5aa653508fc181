// Package batch ranks the candidates of one bug or of thousands, and gives
// every candidate a row, also those that cannot be read or applied.
package batch

import "qtr/qa"

// A Row is the outcome for one candidate: its ranking, or else an error.
type Row struct {
	ID  string `json:"id"`
	Bug string `json:"bug"`
	*qa.Ranked
	// Rejected says that the patch does not apply to the source or breaks its syntax, as the one reason tells.
	Rejected bool   `json:"rejected,omitempty"`
	Error    string `json:"error,omitempty"`
	// Source is the file, and the line, that the candidate came from.
	Source string `json:"source,omitempty"`
	// Index is the candidate's place among those of its bug, as they were given.
	Index int `json:"-"`
}

// A Selection says which of a bug's rows to keep. Errors and rejected patches never are.
type Selection struct {
	// Top, if above 0, keeps one candidate for each of the best Top distinct changes.
	Top int
	// Distinct keeps one candidate of each change.
	Distinct bool
	// AnyVerdict lets candidates with the verdict "drop" through.
	AnyVerdict bool
}

// Keep returns the selected rows of one bug, best first.
func (s Selection) Keep(rows []Row) []Row {
	var kept []Row
	for _, row := range rows {
		if row.Ranked == nil || row.Rejected || row.Verdict != qa.Keep && !s.AnyVerdict {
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
