package locate

import (
	"regexp"
	"sync"
	"time"

	"qtr/data/advisory"
)

// An OSV is a record in the schema of ossf/osv-schema.
type OSV struct {
	SchemaVersion string        `json:"schema_version"`
	ID            string        `json:"id"`
	Modified      string        `json:"modified"`
	Withdrawn     string        `json:"withdrawn,omitempty"`
	Aliases       []string      `json:"aliases,omitempty"`
	Upstream      []string      `json:"upstream,omitempty"`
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

// knownID matches the ids that the schema accepts: those of its list of databases, and local ones, which start with "x_".
var knownID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(x_|(AL[BES]A|ALPINE|ASB-A|AZL|BELL|BIT|BREW|CGA|CLEANSTART|CLSA|CURL|CVE|DEBIAN|DHI|DLA|DRUPAL|DSA|DTSA|ECHO|EEF|ELA|FreeBSD|GHSA|GO|GSD|HSEC|` +
		`JLSEC|KUBE|LBSEC|LSN|MAL|MGASA|MINI|OESA|openSUSE-SU|OSEC|OSV|PHSA|PSF|PUB-A|PYSEC|RH[BES]A|R[LX]SA|ROOT|RSEC|RUSTSEC|SUSE-[FORS]U|UBUNTU|USN|V8|VCPKG)-)`)
})

// OSV gives the result as a git range of the repository at repoURL. Where the flaw came in is
// not searched for, so the range starts with the history. Without a fix there is no range.
func (r *Result) OSV(a *advisory.Advisory, repoURL string, modified time.Time) *OSV {
	record := &OSV{
		SchemaVersion: "1.7.0", ID: advisory.CanonicalID(a.ID), Modified: modified.UTC().Format(time.RFC3339), Aliases: a.Aliases, Upstream: a.Upstream,
		Details: a.Description, Affected: []osvAffected{}, Database: map[string]*Result{"qtr": r},
	}
	if !knownID().MatchString(record.ID) {
		record.ID = "x_" + record.ID
	}
	if a.Withdrawn {
		record.Withdrawn = record.Modified
	}
	events := []advisory.Range{{Introduced: "0"}}
	for _, id := range r.Fixed {
		events = append(events, advisory.Range{Fixed: id})
	}
	for _, id := range r.Reintroduced {
		events = append(events, advisory.Range{Introduced: id})
	}
	if len(r.Fixed) > 0 {
		record.Affected = append(record.Affected, osvAffected{[]osvRange{{"GIT", repoURL, events}}})
	}
	return record
}
