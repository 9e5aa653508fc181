package qa

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"qtr/data/corpus"
	"qtr/internal/fold"
	"qtr/internal/stats"
	"qtr/model/bert"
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
		model, err := trainNetwork(t.Context(), spare, network.Matching, TrainOptions{Seed: 1})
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
		model.Close()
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
func ownReportWins(t *testing.T, model *Model, rows []row) map[int]float64 {
	t.Helper()
	examples, err := embedRows(t.Context(), model.reader.encoder, rows)
	if err != nil {
		t.Fatal(err)
	}
	var reports, descriptions []*bert.Embedding
	counts := make([]int, len(examples))
	for i, fix := range examples {
		asked := []*bert.Embedding{fix.Report}
		for _, other := range examples {
			if other.Project == fix.Project && other.Group != fix.Group && !slices.Contains(asked, other.Report) {
				asked = append(asked, other.Report)
			}
		}
		counts[i], reports = len(asked), append(reports, asked...)
		descriptions = append(descriptions, slices.Repeat([]*bert.Embedding{fix.Description}, len(asked))...)
	}
	relevances, err := model.reader.network.Relevances(t.Context(), reports, descriptions)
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
