package serve

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/qa"
	"qtr/serve/api"
	"qtr/serve/page"
)

// BenchmarkScoreOverhead times POST /v1/score over loopback and the Go call in turn, so that
// both see the same machine. Each call has a report and a patch that no cache has seen.
func BenchmarkScoreOverhead(b *testing.B) {
	model, err := qa.Open(b.Context(), "")
	must(b, err)
	b.Cleanup(model.Close)
	s := start(b, Config{Service: &api.Service{Scorer: model}})
	data, err := page.Files.ReadFile("example.json")
	must(b, err)
	var example api.RankRequest
	must(b, json.Unmarshal(data, &example))

	calls := 0
	fresh := func() (title, diff string) {
		calls++
		number := fmt.Sprint(100_000 + calls)
		return number + example.Bug.Title, strings.ReplaceAll(example.Candidates[0].Diff, "250", number)
	}
	var direct, overHTTP []time.Duration
	for b.Loop() {
		title, diff := fresh()
		begin := time.Now()
		parsed, err := patch.Parse([]byte(diff))
		must(b, err)
		_, err = model.Score(b.Context(), report.New(title, example.Bug.Description), qa.Candidate{Patch: parsed})
		direct = append(direct, time.Since(begin))
		must(b, err)

		title, diff = fresh()
		begin = time.Now()
		s.call("POST /v1/score", object{"bug": object{"title": title, "description": example.Bug.Description}, "patch": diff}).want(200)
		overHTTP = append(overHTTP, time.Since(begin))
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(direct), "go-ms")
	b.ReportMetric(median(overHTTP), "http-ms")
	b.ReportMetric(median(overHTTP)-median(direct), "overhead-ms")
}
