package locate

import (
	"time"

	"qtr/data/advisory"
)

// An OSV is a record in the schema of ossf/osv-schema.
type OSV struct {
	SchemaVersion string        `json:"schema_version"`
	ID            string        `json:"id"`
	Modified      string        `json:"modified"`
	Aliases       []string      `json:"aliases,omitempty"`
	Details       string        `json:"details"`
	Affected      []osvAffected `json:"affected"`
	// Database holds the whole result, so that a reader sees how sure each fix is.
	Database map[string]*Result `json:"database_specific"`
}

type osvAffected struct {
	Ranges []osvRange `json:"ranges"`
}

type osvRange struct {
	Type   string           `json:"type"`
	Repo   string           `json:"repo"`
	Events []advisory.Range `json:"events"`
}

// OSV gives the result as a git range of the repository at repoURL. Where the flaw came in is
// not searched for, so the range starts with the history. Without a likely fix there is no range.
func (r *Result) OSV(a *advisory.Advisory, repoURL string, modified time.Time) *OSV {
	record := &OSV{
		SchemaVersion: "1.6.0", ID: a.ID, Modified: modified.UTC().Format(time.RFC3339), Aliases: a.Aliases, Details: a.Description,
		Affected: []osvAffected{}, Database: map[string]*Result{"qtr": r},
	}
	events := []advisory.Range{{Introduced: "0"}}
	for _, id := range r.Fixed {
		events = append(events, advisory.Range{Fixed: id})
	}
	if len(r.Fixed) > 0 {
		record.Affected = append(record.Affected, osvAffected{[]osvRange{{"GIT", repoURL, events}}})
	}
	return record
}
