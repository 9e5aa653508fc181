package train

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"qtr/data/corpus"
	"qtr/internal/fold"
	"qtr/internal/stats"
	"qtr/qa/network"
)

// Five folds of bug groups, each with a network trained as the default model's is.
func TestUnseenFixesPreferTheirOwnReports(t *testing.T) {
	data := os.Getenv("QTR_TEST_DATA")
	if data == "" {
		t.Skip("set QTR_TEST_DATA to the folder that holds corpus/")
	}
	c, err := corpus.Load(filepath.Join(data, "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	fixes, err := fixRows(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	const folds = 5
	groups := groupsOf(fixes)
	foldOf, wins := fold.ByGroup(groups, folds, 1), map[string][]float64{}
	for number := range folds {
		unseen, rest := splitRows(fixes, func(group string) bool {
			at, _ := slices.BinarySearch(groups, group)
			return foldOf[at] == number
		})
		_, spare := splitRows(rest, attempted(c))
		model, err := trainNetwork(t.Context(), spare, network.Matching, Options{Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		unseen = slices.DeleteFunc(unseen, func(r row) bool { return r.bug.Title == "" })
		for i, share := range ownReportWins(t, model, unseen) {
			kind := "built-in descriptions"
			if unseen[i].patch == nil {
				kind = "commit messages"
			}
			for _, name := range []string{kind, kind + ", " + unseen[i].bug.Benchmark} {
				wins[name] = append(wins[name], share)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wins)) {
		t.Logf("%s: %.1f%% of %d fixes", name, 100*stats.Mean(wins[name])(nil), len(wins[name]))
	}
	for _, kind := range []string{"built-in descriptions", "commit messages"} {
		if !(stats.Mean(wins[kind])(nil) >= 0.9) {
			t.Errorf("%s: under 90%%", kind)
		}
	}
}

// ownReportWins gives, for each row whose project has other reports among the rows,
// the share of those that its own report beats. A tie is a loss.
func ownReportWins(t *testing.T, model *trainedNetwork, rows []row) map[int]float64 {
	t.Helper()
	var pairs []row
	counts := make([]int, len(rows))
	for i, fix := range rows {
		asked := []*corpus.Bug{fix.bug}
		for _, other := range rows {
			if other.bug.Project == fix.bug.Project && other.bug.Group != fix.bug.Group && !slices.Contains(asked, other.bug) {
				asked = append(asked, other.bug)
			}
		}
		counts[i] = len(asked)
		for _, bug := range asked {
			pairs = append(pairs, row{bug: bug, description: fix.description})
		}
	}
	relevances, err := model.relevances(t.Context(), pairs)
	if err != nil {
		t.Fatal(err)
	}
	wins := map[int]float64{}
	for i, count := range counts {
		own, others := relevances[0], relevances[1:count]
		if len(others) > 0 {
			beaten := slices.DeleteFunc(slices.Clone(others), func(other float64) bool { return other >= own })
			wins[i] = float64(len(beaten)) / float64(len(others))
		}
		relevances = relevances[count:]
	}
	return wins
}
