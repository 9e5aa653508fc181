package locate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"qtr/data/advisory"
)

// osvSchema reads the published schema from its Go module.
func osvSchema(t *testing.T) *jsonschema.Resolved {
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", "github.com/ossf/osv-schema@v1.9.0")
	download.Dir = t.TempDir()
	out, err := download.Output()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("OSV's schema cannot be downloaded: %v", err)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(module.Dir, "validation", "schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestRecordsFollowOSVsSchema(t *testing.T) {
	schema := osvSchema(t)
	results := []*Result{{}, {Fixed: []string{strings.Repeat("a", 40), strings.Repeat("b", 64)}, Reintroduced: []string{strings.Repeat("c", 40)}}}
	for id, want := range map[string]string{
		"CVE-2020-1111": "CVE-2020-1111", "SUSE-SU-2020:1-1": "SUSE-SU-2020:1-1", "cve-2020-1111": "CVE-2020-1111",
		"report": "x_report", "LANG-822": "x_LANG-822", "x_own": "x_own", "": "x_",
	} {
		for _, result := range results {
			a := &advisory.Advisory{ID: id, Description: "A leak.", Upstream: []string{"CVE-2019-1111"}, Withdrawn: true}
			record := result.OSV(a, "https://example.com/widget", time.Now())
			if record.ID != want || len(record.Aliases) > 0 || !slices.Equal(record.Upstream, a.Upstream) {
				t.Errorf("%q gave %+v", id, record)
			}
			data, err := json.Marshal(record)
			var value any
			if err != nil || json.Unmarshal(data, &value) != nil {
				t.Fatal(err)
			}
			if err := schema.Validate(value); err != nil {
				t.Errorf("%s: %v", data, err)
			}
		}
	}
}
