package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/qa"
	"qtr/serve/api"
)

// ranking opens a model, and parses and ranks each request's patches with it.
func ranking(b *testing.B) func() (func(api.RankRequest), func()) {
	return func() (func(api.RankRequest), func()) {
		model, err := qa.Open(b.Context(), "")
		check(b, err)
		return func(request api.RankRequest) {
			bug := report.New(request.Bug.Title, request.Bug.Description)
			bug.FailingTests = request.Bug.FailingTests
			candidates := make([]qa.Candidate, len(request.Candidates))
			for i, c := range request.Candidates {
				candidates[i].Patch, err = patch.Parse([]byte(c.Diff))
				check(b, err)
			}
			_, err := model.Rank(b.Context(), bug, candidates)
			check(b, err)
		}, model.Close
	}
}

func BenchmarkScore(b *testing.B) {
	c := loadCorpus(b)
	for size, pairs := range map[string][]api.RankRequest{"small": smallPairs(c), "large": largePairs(c)} {
		b.Run("input="+size, func(b *testing.B) {
			requests := make([]map[string]any, len(pairs))
			for i, pair := range pairs {
				requests[i] = map[string]any{"bug": pair.Bug, "patch": pair.Candidates[0].Diff}
			}
			one, diff := middle(pairs), filepath.Join(b.TempDir(), "fix.diff")
			check(b, os.WriteFile(diff, []byte(one.Candidates[0].Diff), 0o644))
			b.Run("via=cli", func(b *testing.B) {
				timeProcess(b, nil, *binary, "score", "--bug", save(b, "bug.json", one.Bug), "--patch", diff)
			})
			b.Run("via=go", func(b *testing.B) { timeCalls(b, pairs, true, ranking(b)) })
			b.Run("via=http", func(b *testing.B) { timeCalls(b, requests, true, posting[map[string]any](b, "/v1/score")) })
			embeddingBaselines(b, one)
		})
	}
}

func BenchmarkRank(b *testing.B) {
	c := loadCorpus(b)
	for name, requests := range map[string][]api.RankRequest{"tools": toolBugs(c), "1000": crowd(c, 1000), "10000": crowd(c, 10_000)} {
		b.Run("input="+name, func(b *testing.B) {
			var job api.Batch
			for _, request := range requests {
				job.Bugs, job.Candidates = append(job.Bugs, request.Bug), append(job.Candidates, request.Candidates...)
			}
			b.Run("via=cli", func(b *testing.B) {
				timeProcess(b, nil, *binary, "rank", "--bugs", save(b, "bugs.jsonl", job.Bugs...), "--input", save(b, "in.jsonl", job.Candidates...), "--format", "jsonl")
			})
			b.Run("via=go", func(b *testing.B) { timeCalls(b, requests, false, ranking(b)) })
			b.Run("via=http", func(b *testing.B) { timeCalls(b, requests, false, posting[api.RankRequest](b, "/v1/rank")) })
			b.Run("via=job", func(b *testing.B) { timeCalls(b, []api.Batch{job}, false, posting[api.Batch](b, "/v1/jobs")) })
			if name == "tools" {
				embeddingBaselines(b, requests...)
			}
		})
	}
}

// BenchmarkRankInLargeRepository ranks 20 patches of about 25 kB, each to ten files of a folder that holds 50,000.
func BenchmarkRankInLargeRepository(b *testing.B) {
	const files, methods = 50_000, 16
	repo, name := b.TempDir(), func(n int) string { return fmt.Sprintf("src/p%d/Store%d.java", n%500, n) }
	const method = "    int total%d(List<Item> items) {\n        int sum = 0;\n        for (Item item : items) sum += item.price(%s);\n        return sum;\n    }\n"
	for n := range files {
		source := fmt.Sprintf("class Store%d {\n", n)
		for m := 0; n < 10 && m < methods; m++ {
			source += fmt.Sprintf(method, m, "")
		}
		check(b, os.MkdirAll(filepath.Dir(filepath.Join(repo, name(n))), 0o755))
		check(b, os.WriteFile(filepath.Join(repo, name(n)), []byte(source+"}\n"), 0o644))
	}
	candidates := make([]api.Candidate, 20)
	for i := range candidates {
		for n := range 10 {
			candidates[i].Diff += fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n", name(n))
			for m := range methods {
				before, after := strings.Split(fmt.Sprintf(method, m, ""), "\n"), strings.Split(fmt.Sprintf(method, m, fmt.Sprint(i)), "\n")
				candidates[i].Diff += fmt.Sprintf("@@ -%d,3 +%[1]d,3 @@\n %s\n-%s\n+%s\n %s\n", 3+5*m, before[1], before[2], after[2], before[3])
			}
		}
	}
	rank := []string{*binary, "rank", "--bug", save(b, "bug.json", api.Bug{Title: "Store.total ignores the price of an item"}), "--input", save(b, "in.jsonl", candidates...)}
	b.Run("via=cli", func(b *testing.B) { timeProcess(b, nil, rank...) })
	b.Run("via=cli-repo", func(b *testing.B) { timeProcess(b, nil, append(rank, "--repo", repo)...) })
}
