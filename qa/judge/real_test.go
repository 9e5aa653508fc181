package judge

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/internal/stats"
	"qtr/model/chat"
)

// TestRealJudge measures the model at $QTR_TEST_LLM on up to four random
// patches of each of $QTR_TEST_LLM_BUGS random bugs of the "tools" protocol.
func TestRealJudge(t *testing.T) {
	data, server := os.Getenv("QTR_TEST_DATA"), os.Getenv("QTR_TEST_LLM")
	if data == "" || server == "" {
		t.Skip("QTR_TEST_DATA or QTR_TEST_LLM is not set")
	}
	bugCount, err := strconv.Atoi(cmp.Or(os.Getenv("QTR_TEST_LLM_BUGS"), "40"))
	if err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Load(filepath.Join(data, "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	client, err := chat.New(chat.Config{URL: server, Model: os.Getenv("QTR_TEST_LLM_MODEL"), Key: os.Getenv("QTR_LLM_KEY"), Timeout: 5 * chat.DefaultTimeout})
	if err != nil {
		t.Fatal(err)
	}
	rows := sample(c.ToolRows(), bugCount)
	var scores []float64
	var labels []bool
	var bugs, groups []string
	for _, row := range rows {
		parsed, err := patch.Parse([]byte(row.Diff))
		if err != nil {
			t.Fatal(err)
		}
		probability, err := Ask(t.Context(), client, c.Bug(row.Bug).Visible(), parsed)
		if err != nil {
			t.Logf("%s: %v", row.ID, err)
			continue
		}
		scores, labels = append(scores, probability), append(labels, row.Correct())
		bugs, groups = append(bugs, row.Bug), append(groups, c.Bug(row.Bug).Group)
	}
	if len(scores) < len(rows)*9/10 {
		t.Fatalf("the judge answered only %d of %d rows", len(scores), len(rows))
	}
	resample := stats.NewBootstrap(groups, 2000, 1)
	pooled, within := resample.Estimate(t.Context(), stats.AUC(scores, labels)), resample.Estimate(t.Context(), stats.WithinAUC(scores, labels, bugs))
	t.Logf("%d of %d rows answered, %d bugs with both labels; %+v", len(scores), len(rows), stats.MixedBugs(labels, bugs), client.Usage())
	t.Logf("AUC %.2f [%.2f, %.2f], within a bug %.2f [%.2f, %.2f]", pooled.Value, pooled.Low, pooled.High, within.Value, within.Low, within.High)
}

// sample is seeded, and a larger one starts with the rows of a smaller.
func sample(rows []*corpus.Patch, bugCount int) []*corpus.Patch {
	byBug := map[string][]*corpus.Patch{}
	for _, row := range rows {
		byBug[row.Bug] = append(byBug[row.Bug], row)
	}
	random := rand.New(rand.NewPCG(1, 0))
	bugs := slices.Sorted(maps.Keys(byBug))
	var chosen []*corpus.Patch
	for _, i := range random.Perm(len(bugs))[:min(bugCount, len(bugs))] {
		own := byBug[bugs[i]]
		for _, j := range random.Perm(len(own))[:min(4, len(own))] {
			chosen = append(chosen, own[j])
		}
	}
	return chosen
}
