package advisory

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// nvdRecord is an answer of NVD's API 2.0 or a 1.1 feed, or one item of either.
type nvdRecord struct {
	Vulnerabilities []nvdRecord
	Items           []nvdRecord `json:"CVE_Items"`
	CVE             nvdCVE
	// These two belong to 1.1.
	Configurations nvdNode
	PublishedDate  Date
}

type nvdCVE struct {
	ID             string
	Published      Date
	VulnStatus     string
	Descriptions   translations
	Weaknesses     []struct{ Description translations }
	Configurations []nvdNode
	// A 1.1 item is a record of CVE 4.0, with which 2.0 shares the references.
	cve4Record
}

type nvdNode struct {
	Nodes, Children []nvdNode
	Matches         []nvdMatch `json:"cpeMatch"`
	OldMatches      []nvdMatch `json:"cpe_match"`
}

type nvdMatch struct {
	Vulnerable                                                      bool
	Criteria, CPE23URI                                              string
	VersionStartIncluding, VersionEndExcluding, VersionEndIncluding string
}

func (r *nvdRecord) advisories() []*Advisory {
	var all []*Advisory
	for _, item := range slices.Concat(r.Vulnerabilities, r.Items) {
		all = append(all, item.advisories()...)
	}
	cve := r.CVE
	if cve.ID == "" && cve.Meta.ID == "" {
		return all
	}
	a := cve.cve4Record.advisories()[0]
	a.ID, a.Description = cmp.Or(cve.ID, a.ID), cmp.Or(cve.Descriptions.english(), a.Description)
	a.Published, a.Withdrawn = cmp.Or(cve.Published, r.PublishedDate), a.Withdrawn || cve.VulnStatus == "Rejected"
	for _, weakness := range cve.Weaknesses {
		for _, name := range weakness.Description {
			a.CWEs = append(a.CWEs, name.Value)
		}
	}
	for _, match := range ownMatches(nvdNode{Nodes: append(cve.Configurations, r.Configurations)}.vulnerable(), a.Description) {
		if match.isRange() {
			a.Ranges = append(a.Ranges, Range{match.VersionStartIncluding, match.VersionEndExcluding, match.VersionEndIncluding})
		} else {
			a.AffectedVersions = append(a.AffectedVersions, strings.Trim(match.field(cpeVersion)+"-"+match.field(cpeUpdate), "-*"))
		}
	}
	return append(all, a)
}

// The fields of cpe:2.3:PART:VENDOR:PRODUCT:VERSION:UPDATE.
const (
	cpePart = iota + 2
	_
	cpeProduct
	cpeVersion
	cpeUpdate
)

func (m nvdMatch) field(i int) string {
	if fields := strings.Split(cmp.Or(m.Criteria, m.CPE23URI), ":"); i < len(fields) {
		return strings.ReplaceAll(fields[i], `\`, "")
	}
	return ""
}

func (m nvdMatch) isRange() bool { return m.VersionEndExcluding != "" || m.VersionEndIncluding != "" }

func (n nvdNode) vulnerable() []nvdMatch {
	matches := slices.DeleteFunc(slices.Concat(n.Matches, n.OldMatches), func(m nvdMatch) bool { return !m.Vulnerable })
	for _, child := range slices.Concat(n.Nodes, n.Children) {
		matches = append(matches, child.vulnerable()...)
	}
	return matches
}

// ownMatches leaves out the distributions and products that only bundle the flawed one. It keeps the products
// that the description names, or else the first. An operating system without a range is taken for a distribution.
func ownMatches(matches []nvdMatch, description string) []nvdMatch {
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	description = words(description)
	first, own := "", map[string]bool{}
	for _, match := range matches {
		product := match.field(cpeProduct)
		named := strings.Contains(description, words(product))
		if match.field(cpePart) == "a" || match.isRange() || named && match == matches[0] {
			if first = cmp.Or(first, product); named {
				own[product] = true
			}
		}
	}
	if len(own) == 0 {
		own[first] = true
	}
	return slices.DeleteFunc(matches, func(m nvdMatch) bool { return !own[m.field(cpeProduct)] })
}

// nvdReferences is a list in NVD 2.0 and an object in CVE 4.0.
type nvdReferences []struct{ URL string }

func (r *nvdReferences) UnmarshalJSON(data []byte) error {
	var old struct {
		Data []struct{ URL string } `json:"reference_data"`
	}
	var target any = &old.Data
	if data[0] == '{' {
		target = &old
	}
	err := json.Unmarshal(data, target)
	*r = old.Data
	return err
}
