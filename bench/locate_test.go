package bench

import (
	"encoding/json"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/jsonl"
	"qtr/locate"
	"qtr/serve/api"
)

// A bareAdvisory lacks the references, which could name the fix.
type bareAdvisory struct {
	ID          string          `json:"id"`
	Repo        string          `json:"repo"`
	Published   string          `json:"published"`
	Description string          `json:"description"`
	CWE         json.RawMessage `json:"cwe,omitempty"`
	Affected    json.RawMessage `json:"affected,omitempty"`
}

func BenchmarkLocate(b *testing.B) {
	if *data == "" || *clones == "" {
		b.Skip("needs -data and -repos")
	}
	all, err := jsonl.ReadFile[bareAdvisory](filepath.Join(*data, "advisories", "advisories.jsonl.gz"))
	check(b, err)
	for clone := range strings.SplitSeq(*clones, ",") {
		name, dir, _ := strings.Cut(clone, "=")
		var requests []api.LocateRequest
		for _, a := range all {
			if a.Repo == name && len(requests) < 21 {
				requests = append(requests, api.LocateRequest{Advisory: a})
			}
		}
		if len(requests) < 2 {
			b.Fatalf("too few advisories are of %s", name)
		}
		b.Run("repo="+path.Base(name), func(b *testing.B) { locateIn(b, dir, requests) })
	}
}

// locateIn times the first answer, which indexes the history, and later ones to advisories not asked before.
func locateIn(b *testing.B, dir string, requests []api.LocateRequest) {
	forget := ownCache(b)
	command := func(request api.LocateRequest) []string {
		return []string{*binary, "locate", "--repo", dir, "--advisory", save(b, "advisory.json", request.Advisory)}
	}
	b.Run("input=first/via=cli", func(b *testing.B) { timeProcess(b, forget, command(requests[0])...) })
	b.Run("input=first/via=git-log", func(b *testing.B) { timeProcess(b, nil, "git", "-C", dir, "log", "-p", "-U0", "--branches", "--tags") })
	later := func(via string, start func(*testing.B) (func(api.LocateRequest), func())) {
		b.Run("input=later/via="+via, func(b *testing.B) {
			timeCalls(b, requests[1:], true, func() (func(api.LocateRequest), func()) {
				forget()
				call, stop := start(b)
				call(requests[0])
				return call, stop
			})
		})
	}
	later("cli", func(b *testing.B) (func(api.LocateRequest), func()) {
		return func(request api.LocateRequest) { execute(b, command(request)...) }, nil
	})
	later("http", func(b *testing.B) (func(api.LocateRequest), func()) {
		return posting[api.LocateRequest](b, "/v1/locate", "--repo", dir)()
	})
	later("go", func(b *testing.B) (func(api.LocateRequest), func()) {
		repo, err := locate.OpenRepository(b.Context(), dir)
		check(b, err)
		model, err := locate.Open("")
		check(b, err)
		return func(request api.LocateRequest) {
			record, err := json.Marshal(request.Advisory)
			check(b, err)
			advisories, err := advisory.Decode(record)
			check(b, err)
			_, err = model.Locate(b.Context(), repo, advisories[0], locate.Options{Top: locate.DefaultTop})
			check(b, err)
		}, nil
	})
}
