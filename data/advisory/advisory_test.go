package advisory

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	osvJSON = `{
"id": "CVE-2020-1111", "modified": "2021-01-01T00:00:00Z", "published": "2020-02-03T04:05:06Z", "details": "A leak in café.",
"affected": [{"ranges": [{"type": "SEMVER", "events": [{"introduced": "1.0"}, {"fixed": "1.10"}]}]}],
"references": [{"type": "WEB", "url": "https://example.com/a"}, {"type": "INTRODUCED", "url": "https://example.com/commit/abcdef0"}],
"database_specific": {"cwe_ids": ["CWE-401"]}}`
	osvYAML = `id: CVE-2020-1111
published: 2020-02-02T23:05:06-05:00
details: |
  A leak in café.
affected:
- ranges:
  - type: ECOSYSTEM
    events:
    - introduced: 1.0
    - fixed: 1.10
  versions:
references:
- url: https://example.com/a
database_specific:
  cwe_ids: [CWE-401]
`
	cve5 = `{
"cveMetadata": {"cveId": "CVE-2020-1111", "datePublished": "2020-02-03T04:05:06.000Z"}, "containers": {"cna": {
"descriptions": [{"lang": "es", "value": "Una fuga."}, {"lang": "en-US", "value": "A leak in café."}],
"problemTypes": [{"descriptions": [{"cweId": "CWE-401"}]}], "references": [{"url": "https://example.com/a"}],
"affected": [{"versions": [{"version": ">= 1.0, < 1.10", "status": "affected"}]}]}}}`
	nvd2 = `{
"totalResults": 1, "vulnerabilities": [{"cve": {"id": "CVE-2020-1111", "published": "2020-02-03T04:05:06.007",
"descriptions": [{"lang": "en", "value": "A leak in café."}], "references": [{"url": "https://example.com/a"}],
"weaknesses": [{"description": [{"lang": "en", "value": "CWE-401"}, {"lang": "en", "value": "NVD-CWE-Other"}]}],
"configurations": [{"nodes": [{"cpeMatch": [
{"vulnerable": true, "criteria": "cpe:2.3:a:v:widget:*:*:*", "versionStartIncluding": "1.0", "versionEndExcluding": "1.10"},
{"vulnerable": true, "criteria": "cpe:2.3:a:v:bundler:3.4:*:*"}]}]}]}}]}`
	nvd11 = `{
"cve": {"CVE_data_meta": {"ID": "CVE-2020-1111"}, "description": {"description_data": [{"lang": "en", "value": "A leak in café."}]},
"problemtype": {"problemtype_data": [{"description": [{"value": "CWE-401"}]}]}, "references": {"reference_data": [{"url": "https://example.com/a"}]}},
"configurations": {"nodes": [{"children": [{"cpe_match": [
{"vulnerable": true, "cpe23Uri": "cpe:2.3:a:v:widget:*:*:*", "versionStartIncluding": "1.0", "versionEndExcluding": "1.10"}]}]}]},
"publishedDate": "2020-02-03T04:05Z"}`
)

func TestEveryFormatGivesTheSameAdvisory(t *testing.T) {
	want := []*Advisory{{
		ID: "CVE-2020-1111", Description: "A leak in café.", Published: DateOf(time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC)),
		CWEs: []string{"CWE-401"}, Ranges: []Range{{Introduced: "1.0", Fixed: "1.10"}}, References: []string{"https://example.com/a"},
	}}
	for name, record := range map[string]string{"OSV": osvJSON, "YAML": osvYAML, "CVE 5": cve5, "NVD 2.0": nvd2, "NVD 1.1": nvd11, "fenced": "```json\n" + osvJSON + "\n```\n"} {
		windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(record, "\n", "\r\n"))
		for _, saved := range []string{record, "\ufeff" + record, windows} {
			if got, err := Read("stdin", strings.NewReader(saved)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
}

func TestReadsTextAndListsOfIDs(t *testing.T) {
	got, err := Read("note.md", strings.NewReader("[gif] Crash\r\n\r\nThis is cve-2020-1111.\r\n"))
	if err != nil || got[0].ID != "note" || got[0].Description != "[gif] Crash\n\nThis is cve-2020-1111." || !slices.Equal(got[0].Aliases, []string{"CVE-2020-1111"}) {
		t.Errorf("text: %+v, %v", got, err)
	}
	got, err = Read("ids.txt", strings.NewReader("CVE-2020-1111\nGHSA-g4mx-q9vg-27p4; PYSEC-2023-212\n"))
	if err != nil || len(got) != 3 || got[2].ID != "PYSEC-2023-212" {
		t.Errorf("ids: %+v, %v", got, err)
	}
	for content, want := range map[string]string{" \n": "holds no advisory", `{"name": "x"}`: "not an advisory", `{"details": 1}`: "bad:1", "caf\xe9": "UTF-8"} {
		if _, err := Read("bad", strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestProseHasPlainSpaces(t *testing.T) {
	if got := FromText("", "café\u00a0before\t1.2—see https://example.com/a\u00a0now").Prose(); got != "café before 1.2 see   now" {
		t.Errorf("got %q", got)
	}
}

func TestLinksAreFoundAndRemoved(t *testing.T) {
	a := &Advisory{
		Description: "Fixed in commit 0a1b2c3d, see https://example.com/r/-/commit/1111111a.", FixedVersions: []string{"1.2", "0.0.0-20200122160610-2fc03cc11c77"},
		References: []string{
			"https://example.com/r/pull/7/commits/2222222a", "https://git.example.com/r/commit/?id=3333333a", "https://git.example.com/?p=r;a=commitdiff;h=4444444a",
			"https://svn.example.com/viewvc?view=revision&revision=1234", "https://example.com/r/compare/v1...v2", "https://example.com/r/issues/5",
		},
	}
	if hashes, revisions := a.LinkedCommits(); !slices.Equal(hashes, []string{"1111111a", "2222222a", "3333333a", "4444444a"}) || !slices.Equal(revisions, []int{1234}) {
		t.Errorf("got %q and %v", hashes, revisions)
	}
	u := a.Unlinked()
	if u.Description != "Fixed in commit , see ." || !slices.Equal(u.References, []string{"https://example.com/r/issues/5"}) || !slices.Equal(u.FixedVersions, []string{"1.2"}) {
		t.Errorf("got %+v", u)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{osvJSON, osvYAML, cve5, nvd2, nvd11, "Crash in CVE-2020-1111"} {
		f.Add(seed)
	}
	f.Add(strings.Replace(cve5, `"affected"}`, `"affected", "lessThan": "*", "changes": [{"at": "1.4", "status": "unaffected"}]}`, 1))
	f.Fuzz(func(t *testing.T, content string) {
		all, err := Read("fuzz", strings.NewReader(content))
		if err == nil && len(all) == 0 {
			t.Error("neither an advisory nor an error")
		}
		for _, a := range all {
			a.Unlinked().LinkedCommits()
		}
	})
}

func TestAFileNamedJSONIsNeverTakenForProse(t *testing.T) {
	for _, content := range []string{"[[[[", "<html>Too many requests</html>"} {
		if _, err := Read("flaw.JSON", strings.NewReader(content)); err == nil {
			t.Errorf("%q was read as an advisory", content)
		}
	}
}

func TestAccentsStoredApartAreJoined(t *testing.T) {
	if got := FromText("flaw", "cafe\u0301").Description; got != "caf\u00e9" {
		t.Errorf("got %+q", got)
	}
}
