package advisory

import (
	"reflect"
	"strings"
	"testing"
)

func TestCVEVersionsNameTheirFixes(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for versions, want := range map[string]Advisory{
		`{"version": "1.0", "status": "affected", "lessThan": "1.4"}`:     {Ranges: []Range{{Introduced: "1.0", Fixed: "1.4"}}},
		`{"version": "1.0", "status": "affected", "lessThan": "1.4.*"}`:   {Ranges: []Range{{Introduced: "1.0"}}},
		`{"version": "1.4.2", "status": "unaffected", "lessThan": "1.*"}`: {FixedVersions: []string{"1.4.2"}},
		`{"version": "0", "status": "unaffected", "lessThan": "1.0"}`:     {},
		`{"version": "1.0", "status": "affected", "lessThan": "2.0", "changes": [
		{"at": "1.5.3", "status": "unaffected"}, {"at": "1.4.2", "status": "unaffected"}, {"at": "1.5.0", "status": "affected"}]}`: {
			Ranges: []Range{{Fixed: "1.5.3"}, {Fixed: "1.4.2"}},
		},
		`{"version": "0", "versionType": "git", "status": "affected", "lessThan": "*", "changes": [{"at": "` + commit + `", "status": "unaffected"}]}`: {
			FixedCommits: []string{commit},
		},
	} {
		want.ID, want.Description = "CVE-2020-1111", "A leak."
		got, err := Read("stdin", strings.NewReader(`{"cveMetadata": {"cveId": "CVE-2020-1111"},
		"containers": {"cna": {"title": "A leak.", "affected": [{"versions": [`+versions+`]}]}}}`))
		if err != nil || !reflect.DeepEqual(got, []*Advisory{&want}) {
			t.Errorf("%s: got %+v, %v", versions, got, err)
		}
	}
}
