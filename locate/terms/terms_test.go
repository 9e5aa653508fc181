package terms

import (
	"slices"
	"testing"
)

func TestSpellingsMeet(t *testing.T) {
	for a, b := range map[string]string{
		"validates": "Validation", "read_chunk": "readChunk", "overflows": "overflow", "HTTPParser": "http_parser", "sanitized": "sanitizing",
	} {
		if !slices.Equal(Of(a), Of(b)) {
			t.Errorf("%q and %q have different terms", a, b)
		}
	}
	if got := Shared(Of("ReadBMPImage"), Of("cannot read a BMP image")); got != 3 {
		t.Errorf("an identifier shares %d of its 3 words", got)
	}
}

func TestIDs(t *testing.T) {
	for text, want := range map[string][]ID{
		"Fix cve-2021-3449/overflow (#571)":                     {"CVE-2021-3449", "#571"},
		"[SECURITY-3072] see GHSA-g4mx-q9vg-27p4.":              {"SECURITY-3072", "GHSA-G4MX-Q9VG-27P4"},
		"https://example.com/view.php?id=0012345 and gh-77":     {"#12345", "#77"},
		"https://example.com/a/b/pull/4505/files":               {"#4505"},
		"UTF-8, step #1, colour #00ff00, release 1.2-34, V-1.2": nil,
	} {
		if got := slices.Collect(IDs(text)); !slices.Equal(got, want) {
			t.Errorf("IDs(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWeaknessesComeFromCWEsAndWords(t *testing.T) {
	got := WeaknessesOf([]string{"CWE-79"}, "A Use-After-Free.")
	if want := []string{"use of freed memory", "cross-site scripting"}; !slices.Equal(got.Names(), want) {
		t.Errorf("got %q, want %q", got.Names(), want)
	}
	if Marked(Of("escape the title"), got) != 1 {
		t.Error("escaping is not seen as a repair of cross-site scripting")
	}
}

func FuzzTerms(f *testing.F) {
	f.Add("Fix CVE-2021-3449 in read_Chunk2 (#571), GHSA-g4mx-q9vg-27p4 é")
	f.Fuzz(func(t *testing.T, text string) {
		if !slices.IsSorted(Of(text)) {
			t.Error("the terms are not sorted")
		}
		for id := range IDs(text) {
			if len(id) < 3 {
				t.Errorf("%q is no id", id)
			}
		}
	})
}
