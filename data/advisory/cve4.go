package advisory

import (
	"cmp"
	"strings"
)

// cve4Record is a record in the CVE JSON 4.0 format, which an item of NVD's 1.1 feeds holds too.
type cve4Record struct {
	Meta struct {
		ID, Title, State string
		Public           Date `json:"DATE_PUBLIC"`
	} `json:"CVE_data_meta"`
	Description struct {
		Data translations `json:"description_data"`
	}
	ProblemType struct {
		Data []struct{ Description translations } `json:"problemtype_data"`
	}
	References nvdReferences
	Affects    struct {
		Vendor struct {
			Data []struct {
				Product struct {
					Data []cve4Product `json:"product_data"`
				}
			} `json:"vendor_data"`
		}
	}
}

type cve4Product struct {
	Version struct {
		Data []struct {
			Value    string `json:"version_value"`
			Relation string `json:"version_affected"`
			// OldRelation is the field's name in the format's drafts.
			OldRelation string `json:"affected"`
		} `json:"version_data"`
	}
}

func (r *cve4Record) advisories() []*Advisory {
	a := &Advisory{
		ID: r.Meta.ID, Description: r.Meta.Title + "\n\n" + r.Description.Data.english(),
		Published: r.Meta.Public, Withdrawn: r.Meta.State == "REJECT",
	}
	for _, problem := range r.ProblemType.Data {
		for _, name := range problem.Description {
			id, _, _ := strings.Cut(name.Value, " ") // Its name may follow: "CWE-22: Path Traversal".
			a.CWEs = append(a.CWEs, strings.TrimRight(id, ":,"))
		}
	}
	for _, reference := range r.References {
		a.References = append(a.References, reference.URL)
	}
	for _, vendor := range r.Affects.Vendor.Data {
		for _, product := range vendor.Product.Data {
			product.addTo(a)
		}
	}
	return []*Advisory{a}
}

// addTo reads the versions. A relation that starts with "!" marks unaffected ones, and with "?" unknown ones.
func (p cve4Product) addTo(a *Advisory) {
	for _, version := range p.Version.Data {
		switch relation := cmp.Or(version.Relation, version.OldRelation); {
		case relation == "!" || relation == "!>=":
			a.FixedVersions = append(a.FixedVersions, version.Value)
		case strings.ContainsAny(relation, "!?"):
		case strings.ContainsAny(version.Value, "<>"):
			a.addVersions(version.Value)
		case !strings.Contains(version.Value, " "): // Words, such as "fixed in 1.2", could mean anything.
			a.addVersions(relation + version.Value)
		}
	}
}
