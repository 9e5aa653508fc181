package advisory

import (
	"cmp"
	"strings"
)

// cveRecord is a record in the CVE JSON 5 format.
type cveRecord struct {
	Metadata struct {
		CVEID         string
		State         string
		DatePublished Date
	} `json:"cveMetadata"`
	Containers struct {
		CNA cveContainer
		ADP []cveContainer
	}
}

type cveContainer struct {
	Title           string
	DatePublic      Date
	Descriptions    translations
	RejectedReasons translations
	ProblemTypes    []struct{ Descriptions []struct{ CWEID string } }
	References      []struct{ URL string }
	Affected        []struct {
		ProgramFiles    []string
		ProgramRoutines []struct{ Name string }
		Versions        []cveVersion
	}
}

type cveVersion struct {
	Version, Status, VersionType, LessThan, LessThanOrEqual string
	Changes                                                 []struct{ At, Status string }
}

type translations []struct{ Lang, Value string }

// english returns the English text, or else the first.
func (t translations) english() string {
	for _, text := range t {
		if strings.HasPrefix(strings.ToLower(text.Lang), "en") {
			return text.Value
		}
	}
	if len(t) > 0 {
		return t[0].Value
	}
	return ""
}

func (r *cveRecord) advisories() []*Advisory {
	cna := r.Containers.CNA
	a := &Advisory{
		ID: r.Metadata.CVEID, Description: cna.Title + "\n\n" + cmp.Or(cna.Descriptions.english(), cna.RejectedReasons.english()),
		Published: cmp.Or(r.Metadata.DatePublished, cna.DatePublic), Withdrawn: r.Metadata.State == "REJECTED",
	}
	for _, container := range append(r.Containers.ADP, cna) {
		for _, problem := range container.ProblemTypes {
			for _, description := range problem.Descriptions {
				a.CWEs = append(a.CWEs, description.CWEID)
			}
		}
		for _, reference := range container.References {
			a.References = append(a.References, reference.URL)
		}
	}
	for _, affected := range cna.Affected {
		a.Symbols = append(a.Symbols, affected.ProgramFiles...)
		for _, routine := range affected.ProgramRoutines {
			a.Symbols = append(a.Symbols, routine.Name)
		}
		for _, version := range affected.Versions {
			for _, part := range version.parts() {
				part.addTo(a)
			}
		}
	}
	return []*Advisory{a}
}

// parts turns a range whose status changes into one range for each fix. Changes come in any order,
// so neither where a part starts nor whether the range is affected up to its end is known.
func (v cveVersion) parts() []cveVersion {
	if len(v.Changes) == 0 {
		return []cveVersion{v}
	}
	var parts []cveVersion
	for _, change := range v.Changes {
		if change.Status == "unaffected" {
			parts = append(parts, cveVersion{Status: "affected", VersionType: v.VersionType, LessThan: change.At})
		}
	}
	return parts
}

func (v cveVersion) addTo(a *Advisory) {
	isRange := v.LessThan != "" || v.LessThanOrEqual != ""
	// A limit such as "2.*" is the end of a series, and no release.
	for _, limit := range []*string{&v.LessThan, &v.LessThanOrEqual} {
		if strings.HasSuffix(*limit, "*") {
			*limit = ""
		}
	}
	switch {
	case v.VersionType == "git":
		if v.Status == "affected" && hash().MatchString(v.LessThan) {
			a.FixedCommits = append(a.FixedCommits, v.LessThan)
		}
	case v.Status == "unaffected" && v.LessThan == "":
		a.FixedVersions = append(a.FixedVersions, v.Version)
	case v.Status != "affected":
	case isRange:
		a.Ranges = append(a.Ranges, Range{v.Version, v.LessThan, v.LessThanOrEqual})
	case strings.Contains(v.Version, "<"):
		a.addVersions(v.Version)
	default:
		a.AffectedVersions = append(a.AffectedVersions, v.Version)
	}
}
