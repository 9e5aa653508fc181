package advisory

import "strings"

// osvRecord is a record in the schema of ossf/osv-schema.
type osvRecord struct {
	ID        string
	Aliases   []string
	Upstream  []string
	Summary   string
	Details   string
	Published Date
	Withdrawn Date
	Affected  []struct {
		Ranges []struct {
			Type   string
			Events []Range
		}
		Versions  []string
		Ecosystem struct {
			Imports []struct{ Symbols []string }
		} `json:"ecosystem_specific"`
	}
	References []struct{ Type, URL string }
	Database   struct {
		CWEs []string `json:"cwe_ids"`
	} `json:"database_specific"`
}

func (r *osvRecord) advisories() []*Advisory {
	a := &Advisory{
		ID: r.ID, Aliases: r.Aliases, Upstream: r.Upstream, Description: r.Summary + "\n\n" + r.Details,
		Published: r.Published, CWEs: r.Database.CWEs, Withdrawn: !r.Withdrawn.IsZero(),
	}
	for _, reference := range r.References {
		if !strings.EqualFold(reference.Type, "INTRODUCED") {
			a.References = append(a.References, reference.URL)
		}
	}
	for _, affected := range r.Affected {
		a.AffectedVersions = append(a.AffectedVersions, affected.Versions...)
		for _, imported := range affected.Ecosystem.Imports {
			a.Symbols = append(a.Symbols, imported.Symbols...)
		}
		for _, events := range affected.Ranges {
			introduced := ""
			for _, event := range events.Events {
				switch {
				case strings.EqualFold(events.Type, "GIT"):
					a.FixedCommits = append(a.FixedCommits, strings.ToLower(event.Fixed))
				case event.Introduced != "":
					introduced = event.Introduced
				case event.Fixed != "" || event.LastAffected != "":
					a.Ranges = append(a.Ranges, Range{introduced, event.Fixed, event.LastAffected})
				}
			}
		}
	}
	return []*Advisory{a}
}

// osvAnswer is an answer of OSV's API to one query, or to a batch of them. A batch gives only ids.
type osvAnswer struct {
	Vulns   []osvRecord
	Results []osvAnswer
}

func (r *osvAnswer) advisories() []*Advisory {
	var all []*Advisory
	for _, record := range r.Vulns {
		all = append(all, record.advisories()...)
	}
	for _, result := range r.Results {
		all = append(all, result.advisories()...)
	}
	return all
}
