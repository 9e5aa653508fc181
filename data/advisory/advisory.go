// Package advisory reads security advisories: OSV, GitHub, CVE and NVD records, plain
// text, and advisories labelled with their fixes.
package advisory

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"
)

// An Advisory describes a flaw. Only its description is sure to be there.
type Advisory struct {
	ID      string   `json:"id,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	// Upstream are the ids of the flaws that a distribution's advisory passes on.
	Upstream    []string `json:"upstream,omitempty"`
	Description string   `json:"description"`
	Published   Date     `json:"published,omitzero"`
	// CWEs are weakness types, such as "CWE-79".
	CWEs []string `json:"cwe,omitempty"`
	// Ranges, AffectedVersions and FixedVersions name releases as the source spells them.
	Ranges           []Range  `json:"affected,omitempty"`
	AffectedVersions []string `json:"affected_versions,omitempty"`
	FixedVersions    []string `json:"fixed_versions,omitempty"`
	References       []string `json:"references,omitempty"`
	// Symbols are the affected functions and files, where the record lists them apart.
	Symbols []string `json:"symbols,omitempty"`
	// FixedCommits are the commits at which the record's git ranges end.
	FixedCommits []string `json:"fixed_commits,omitempty"`
	Withdrawn    bool     `json:"withdrawn,omitempty"`
}

// A Range is a run of affected versions. Fixed is the first one after it.
type Range struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
}

// addVersions reads versions as GitHub writes them: ">= 2.0.0, < 2.0.7", "<= 1.4" or "= 3.1".
func (a *Advisory) addVersions(text string) {
	var span Range
	for _, match := range constraint().FindAllStringSubmatch(text, -1) {
		switch relation, version := match[1], match[2]; relation {
		case ">", ">=":
			span.Introduced = version
		case "<":
			a.Ranges, span = append(a.Ranges, Range{Introduced: span.Introduced, Fixed: version}), Range{}
		case "<=":
			a.Ranges, span = append(a.Ranges, Range{Introduced: span.Introduced, LastAffected: version}), Range{}
		default:
			a.AffectedVersions = append(a.AffectedVersions, version)
		}
	}
}

var constraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([<>]?=?)\s*([\w.+-]*\d[\w.+-]*)`) })

// A Date is a day in UTC. The zero Date is unknown.
type Date struct{ day time.Time }

// DateOf returns the day of a moment.
func DateOf(moment time.Time) Date { return Date{moment.UTC().Truncate(24 * time.Hour)} }

// Time returns the start of the day.
func (d Date) Time() time.Time { return d.day }

// IsZero reports whether the date is unknown.
func (d Date) IsZero() bool { return d.day.IsZero() }

// MarshalText implements encoding.TextMarshaler.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.day.Format(time.DateOnly)), nil }

// UnmarshalText reads the day of an ISO 8601 date or timestamp, with or without a zone.
func (d *Date) UnmarshalText(text []byte) error {
	if moment, err := time.Parse(time.RFC3339, string(text)); err == nil {
		*d = DateOf(moment)
	} else if *d = (Date{}); len(text) > 0 {
		if d.day, err = time.Parse(time.DateOnly, string(text[:min(len(text), len(time.DateOnly))])); err != nil {
			return fmt.Errorf("write the date %.40q as YYYY-MM-DD", text)
		}
	}
	return nil
}

// Bare returns the advisory as many real records are: a description, a date and references.
func (a *Advisory) Bare() *Advisory {
	return &Advisory{ID: a.ID, Description: a.Description, Published: a.Published, References: a.References}
}

// tidy makes equal the records that differ only in line ends, blanks, repeats and how accents are stored.
func (a *Advisory) tidy() *Advisory {
	a.Description = strings.TrimSpace(norm.NFC.String(strings.ReplaceAll(a.Description, "\r\n", "\n")))
	for _, list := range []*[]string{&a.Aliases, &a.Upstream, &a.CWEs, &a.AffectedVersions, &a.FixedVersions, &a.References, &a.Symbols, &a.FixedCommits} {
		*list = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(*list))), func(item string) bool { return item == "" })
	}
	a.CWEs = slices.DeleteFunc(a.CWEs, func(cwe string) bool { return !strings.HasPrefix(cwe, "CWE-") })
	return a
}
