package advisory

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func decodeOne(t *testing.T, record string) *Advisory {
	t.Helper()
	got, err := Read("stdin", strings.NewReader(record))
	if err != nil || len(got) != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	return got[0]
}

func TestReadsGitHubsAdvisories(t *testing.T) {
	const head = `"ghsa_id": "GHSA-2222-3333-4444", "cve_id": "CVE-2020-1111", "summary": "A leak", "description": "In the reader.",
"published_at": "2020-02-03T04:05:06Z", "withdrawn_at": null, "cwes": [{"cwe_id": "CWE-401", "name": "Leak"}],`
	const affected = `"vulnerabilities": [{"vulnerable_version_range": ">= 1.0, < 1.10", "vulnerable_functions": ["read"], `
	want := &Advisory{
		ID: "GHSA-2222-3333-4444", Aliases: []string{"CVE-2020-1111"}, Description: "A leak\n\nIn the reader.", CWEs: []string{"CWE-401"},
		Published: DateOf(time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC)), References: []string{"https://example.com/a"},
		Ranges: []Range{{Introduced: "1.0", Fixed: "1.10"}}, FixedVersions: []string{"1.10"}, Symbols: []string{"read"},
	}
	for name, record := range map[string]string{
		"global":     `{` + head + `"references": ["https://example.com/a"], ` + affected + `"first_patched_version": "1.10"}]}`,
		"repository": `[{` + head + `"references": ["https://example.com/a"], ` + affected + `"first_patched_version": null, "patched_versions": ">= 1.10, < 2.0"}]}]`,
		"alert": `{"number": 1, "security_advisory": {` + head + `"references": [{"url": "https://example.com/a"}], ` + affected +
			`"first_patched_version": {"identifier": "1.10"}}]}}`,
	} {
		if got := decodeOne(t, record); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestReadsTheVersionsOfCVE4(t *testing.T) {
	got := decodeOne(t, `{"CVE_data_meta": {"ID": "CVE-2020-1111", "TITLE": "A leak", "DATE_PUBLIC": "", "STATE": "PUBLIC"},
"description": {"description_data": [{"lang": "eng", "value": "In the reader."}]},
"problemtype": {"problemtype_data": [{"description": [{"value": "CWE-401: Memory Leak"}, {"value": "n/a"}]}]},
"affects": {"vendor": {"vendor_data": [{"product": {"product_data": [{"version": {"version_data": [
{"version_affected": "<", "version_value": "1.10"}, {"version_value": ">= 2.0, <= 2.3"}, {"version_affected": "!>=", "version_value": "3.1"},
{"version_affected": "?", "version_value": "0.9"}, {"version_value": "n/a"}, {"version_value": "fixed in 4.1"}, {"version_value": "3.0"}]}}]}}]}}}`)
	want := &Advisory{
		ID: "CVE-2020-1111", Description: "A leak\n\nIn the reader.", CWEs: []string{"CWE-401"},
		Ranges: []Range{{Fixed: "1.10"}, {Introduced: "2.0", LastAffected: "2.3"}}, FixedVersions: []string{"3.1"}, AffectedVersions: []string{"3.0"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestReadsOSVsAnswers(t *testing.T) {
	got := decodeOne(t, `{"vulns": [{"id": "DSA-5000-1", "details": "A leak.", "aliases": ["X-2020-1"], "upstream": ["CVE-2020-1111"]}], "next_page_token": "a"}`)
	if !slices.Equal(got.Aliases, []string{"X-2020-1"}) || !slices.Equal(got.Upstream, []string{"CVE-2020-1111"}) || got.Description != "A leak." {
		t.Errorf("a query's answer gave %+v", got)
	}
	if got := decodeOne(t, `{"results": [{}, {"vulns": [{"id": "PYSEC-2020-1", "modified": "2021-01-01T00:00:00Z"}]}]}`); got.ID != "PYSEC-2020-1" || got.Description != "" {
		t.Errorf("a batch's answer gave %+v", got)
	}
}

func TestNVDsRangesAreThoseOfTheFlawedProduct(t *testing.T) {
	match := func(product, end string) string {
		return `{"vulnerable": true, "criteria": "cpe:2.3:` + product + `:*:*:*", "versionEndExcluding": "` + end + `"}`
	}
	distribution := `{"vulnerable": true, "criteria": "cpe:2.3:o:v:some_linux:9.0:*:*"}`
	for description, test := range map[string]struct{ matches, want []string }{
		"A leak in the Linux kernel.":           {[]string{match("o:linux:linux_kernel", "5.4.2"), match("a:v:storage", "9.1"), distribution}, []string{"5.4.2"}},
		"A leak in a driver.":                   {[]string{distribution, match("o:linux:linux_kernel", "5.4.2"), match("a:v:storage", "9.1")}, []string{"5.4.2"}},
		"A leak in Widget.":                     {[]string{match("a:v:storage", "9.1"), match("a:old:widget", "1.2"), match("a:new:widget", "2.1")}, []string{"1.2", "2.1"}},
		"A leak in Widget and in widget-server": {[]string{match("a:v:widget", "1.2"), match("a:v:widget_server", "2.1")}, []string{"1.2", "2.1"}},
	} {
		got := decodeOne(t, `{"cve": {"id": "CVE-2020-1111", "descriptions": [{"lang": "en", "value": "`+description+`"}],
"configurations": [{"nodes": [{"cpeMatch": [`+strings.Join(test.matches, ",")+`]}]}]}}`)
		var fixed []string
		for _, span := range got.Ranges {
			fixed = append(fixed, span.Fixed)
		}
		if !slices.Equal(fixed, test.want) || len(got.AffectedVersions) > 0 {
			t.Errorf("%s: got %+v", description, got)
		}
	}
}
