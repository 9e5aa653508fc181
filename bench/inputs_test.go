package bench

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/serve/api"
)

func loadCorpus(b *testing.B) *corpus.Corpus {
	if *data == "" {
		b.Skip("needs -data")
	}
	c, err := corpus.Load(filepath.Join(*data, "corpus"))
	check(b, err)
	return c
}

// toolBugs are the rows of the protocol "tools".
func toolBugs(c *corpus.Corpus) (bugs []api.RankRequest) {
	place := map[string]int{}
	for _, row := range c.ToolRows() {
		if _, seen := place[row.Bug]; !seen {
			place[row.Bug] = len(bugs)
			bug := c.Bug(row.Bug)
			bugs = append(bugs, api.RankRequest{Bug: api.Bug{ID: bug.ID, Title: bug.Title, Description: bug.Description, FailingTests: bug.FailingTests}})
		}
		request := &bugs[place[row.Bug]]
		request.Candidates = append(request.Candidates, api.Candidate{ID: row.ID, Bug: row.Bug, Diff: row.Diff})
	}
	return bugs
}

// smallPairs are each bug of "tools" with one of its patches.
func smallPairs(c *corpus.Corpus) []api.RankRequest {
	bugs := toolBugs(c)
	for i := range bugs {
		bugs[i].Candidates = bugs[i].Candidates[:1]
	}
	return bugs
}

// largePairs each join 50 reports and their fixes.
func largePairs(c *corpus.Corpus) (pairs []api.RankRequest) {
	const parts, most = 50, 21
	fixes := slices.DeleteFunc(c.DeveloperFixes(), func(fix *corpus.Patch) bool { return !strings.HasPrefix(fix.DeveloperFix(), "diff --git") })
	for some := range slices.Chunk(fixes[:min(len(fixes), most*parts)], parts) {
		joined := api.RankRequest{Bug: api.Bug{Title: cmp.Or(c.Bug(some[0].Bug).Title, some[0].Bug)}, Candidates: make([]api.Candidate, 1)}
		for _, fix := range some {
			joined.Bug.Description += c.Bug(fix.Bug).Description + "\n"
			// A folder for each keeps the fixes of one file from being read as a series.
			diff := strings.NewReplacer(" a/", " a/"+fix.Bug+"/", " b/", " b/"+fix.Bug+"/").Replace(fix.DeveloperFix())
			joined.Candidates[0].Diff += strings.TrimRight(diff, "\n") + "\n"
		}
		pairs = append(pairs, joined)
	}
	return pairs
}

// crowd is one bug with n different candidates.
func crowd(c *corpus.Corpus, n int) []api.RankRequest {
	bug, rows := toolBugs(c)[0], c.ToolRows()
	bug.Candidates = make([]api.Candidate, n)
	for i := range bug.Candidates {
		extra := fmt.Sprintf("\n--- a/Aa.java\n+++ b/Aa.java\n@@ -1 +1 @@\n-limit = 0;\n+limit = %d;\n", i+1)
		// A prime step gives every size the same mix of rows.
		bug.Candidates[i] = api.Candidate{ID: fmt.Sprint(i), Bug: bug.Bug.ID, Diff: strings.TrimRight(rows[i*7919%len(rows)].Diff, "\n") + extra}
	}
	return []api.RankRequest{bug}
}

// middle returns the pair of median size.
func middle(pairs []api.RankRequest) api.RankRequest {
	size := func(pair api.RankRequest) int { return len(pair.Bug.Description) + len(pair.Candidates[0].Diff) }
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b api.RankRequest) int { return size(a) - size(b) })[len(pairs)/2]
}
