package advisory

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFetch(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	osv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("apiKey") != "" {
			t.Error("NVD's key went to OSV")
		}
		switch strings.TrimPrefix(r.URL.Path, "/v1/vulns/") {
		case "GHSA-g4mx-q9vg-27p4":
			_, _ = io.WriteString(w, `{"id": "GHSA-g4mx-q9vg-27p4", "details": "From OSV."}`)
		case "CVE-2020-2222":
			http.Error(w, `{"message": "Bug not found, but the following aliases were: GHSA-g4mx-q9vg-27p4"}`, http.StatusNotFound)
		case "GO-2020-0001":
			_, _ = io.WriteString(w, "<html>")
		default:
			http.NotFound(w, r)
		}
	}))
	defer osv.Close()
	nvd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("cveId") {
		case "CVE-2020-1111":
			_, _ = io.WriteString(w, nvd2)
		case "CVE-2020-4444":
			w.Header().Set("message", "Invalid apiKey")
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, `{"totalResults": 0, "vulnerabilities": []}`)
		}
	}))
	defer nvd.Close()
	client := &Client{OSV: osv.URL, NVD: nvd.URL, NVDKey: "key"}
	if _, err := client.Fetch(t.Context(), "CVE-2020-3333"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown id: %v", err)
	}
	for id, want := range map[string]string{"CVE-2020-4444": "Invalid apiKey", "GO-2020-0001": "no advisory"} {
		if _, err := client.Fetch(t.Context(), id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
	for range 2 { // The second round has only the cache.
		for id, want := range map[string]string{"ghsa-G4MX-q9vg-27p4": "From OSV.", "CVE-2020-2222": "From OSV.", "cve-2020-1111": "A leak in café."} {
			if a, err := client.Fetch(t.Context(), id); err != nil || a.Description != want || !strings.EqualFold(a.ID, id) {
				t.Errorf("%s: got %+v, %v", id, a, err)
			}
		}
		osv.Close()
		nvd.Close()
	}
}
