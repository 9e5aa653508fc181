package advisory

import (
	"cmp"
	"encoding/json"
	"strings"
)

// githubRecord is a global or a repository's advisory, as GitHub's REST API gives it.
type githubRecord struct {
	ID                   string `json:"ghsa_id"`
	CVE                  string `json:"cve_id"`
	Summary, Description string
	Published            Date `json:"published_at"`
	Withdrawn            Date `json:"withdrawn_at"`
	References           []githubText
	CWEs                 []struct {
		ID string `json:"cwe_id"`
	}
	Vulnerabilities []struct {
		Range     string     `json:"vulnerable_version_range"`
		Functions []string   `json:"vulnerable_functions"`
		Patched   githubText `json:"first_patched_version"`
		// AllPatched is a repository's own list, in free text.
		AllPatched string `json:"patched_versions"`
	}
}

func (r *githubRecord) advisories() []*Advisory {
	a := &Advisory{
		ID: r.ID, Aliases: []string{r.CVE}, Description: r.Summary + "\n\n" + r.Description,
		Published: r.Published, Withdrawn: !r.Withdrawn.IsZero(),
	}
	for _, reference := range r.References {
		a.References = append(a.References, string(reference))
	}
	for _, cwe := range r.CWEs {
		a.CWEs = append(a.CWEs, cwe.ID)
	}
	for _, vulnerability := range r.Vulnerabilities {
		a.Symbols = append(a.Symbols, vulnerability.Functions...)
		a.addVersions(vulnerability.Range)
		for _, match := range constraint().FindAllStringSubmatch(string(vulnerability.Patched)+" "+vulnerability.AllPatched, -1) {
			// In ">= 1.4.2, < 2.0.0" the upper limit only ends the patched series.
			if !strings.HasPrefix(match[1], "<") {
				a.FixedVersions = append(a.FixedVersions, match[2])
			}
		}
	}
	return []*Advisory{a}
}

// githubAlert is a Dependabot alert.
type githubAlert struct {
	Advisory githubRecord `json:"security_advisory"`
}

func (r *githubAlert) advisories() []*Advisory { return r.Advisory.advisories() }

// githubText is a string, which an alert wraps in an object.
type githubText string

func (t *githubText) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var wrapped struct{ URL, Identifier string }
	err := json.Unmarshal(data, &wrapped)
	*t = githubText(cmp.Or(wrapped.URL, wrapped.Identifier))
	return err
}
