package advisory

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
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
	// References is a list in 2.0 and an object in 1.1.
	References nvdReferences

	Meta        struct{ ID string } `json:"CVE_data_meta"`
	Description struct {
		Data translations `json:"description_data"`
	}
	ProblemType struct {
		Data []struct{ Description translations } `json:"problemtype_data"`
	}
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
	a := &Advisory{
		ID: cmp.Or(cve.ID, cve.Meta.ID), Description: cmp.Or(cve.Descriptions.english(), cve.Description.Data.english()),
		Published: cmp.Or(cve.Published, r.PublishedDate), Withdrawn: cve.VulnStatus == "Rejected",
	}
	for _, weakness := range slices.Concat(cve.Weaknesses, cve.ProblemType.Data) {
		for _, name := range weakness.Description {
			a.CWEs = append(a.CWEs, name.Value)
		}
	}
	for _, reference := range cve.References {
		a.References = append(a.References, reference.URL)
	}
	product := ""
	nvdNode{Nodes: append(cve.Configurations, r.Configurations)}.addTo(a, &product)
	return append(all, a)
}

// addTo adds the versions of the first vulnerable product. The later ones are distributions and products that bundle it.
func (n nvdNode) addTo(a *Advisory, product *string) {
	for _, match := range slices.Concat(n.Matches, n.OldMatches) {
		// cpe:2.3:PART:VENDOR:PRODUCT:VERSION:UPDATE:...
		cpe := strings.Split(cmp.Or(match.Criteria, match.CPE23URI), ":")
		if !match.Vulnerable || len(cpe) < 7 || cpe[2] != "a" {
			continue
		}
		*product = cmp.Or(*product, cpe[3]+":"+cpe[4])
		switch {
		case *product != cpe[3]+":"+cpe[4]:
		case match.VersionEndExcluding != "" || match.VersionEndIncluding != "":
			a.Ranges = append(a.Ranges, Range{match.VersionStartIncluding, match.VersionEndExcluding, match.VersionEndIncluding})
		default:
			a.AffectedVersions = append(a.AffectedVersions, strings.Trim(cpe[5]+"-"+cpe[6], "-*"))
		}
	}
	for _, child := range slices.Concat(n.Nodes, n.Children) {
		child.addTo(a, product)
	}
}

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
