package feature

import (
	"slices"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/git"
	"qtr/internal/git/gittest"
	"qtr/locate/history"
)

func TestProseGivesVersionsTheirRoles(t *testing.T) {
	for prose, want := range map[string][]Role{
		"Widget before 1.2.3 and 2.x before 2.0.1 crashes":    {Fixed, Fixed},
		"Widget 1.0.0 through 1.2.2, and 2.0.0 to 2.0.4":      {LastAffected, LastAffected},
		"Widget 1.2.2 and earlier":                            {LastAffected},
		"Starting in version 1.0. Fixed in 1.2.3, 2.0.1.":     {Fixed, Fixed},
		"prior to versions 1.6.38, 1.7.27, and 2.0.4 it does": {Fixed, Fixed, Fixed},
		"Widget 7.0.6-2 has a leak":                           {Mentioned},
	} {
		var got []Role
		for _, c := range proseClaims(prose) {
			got = append(got, c.role)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", prose, got, want)
		}
	}
}

func smallIndex(t testing.TB) *history.Index {
	t.Setenv("QTR_CACHE", t.TempDir())
	source := gittest.New(t)
	source.Commit("Start", map[string]string{"lib/gif.c": "int ReadFrame() {\n\ta();\n\tb();\n\tc();\n\tcopy();\n}\n"})
	source.Git("tag", "v1.0")
	source.Commit("Check the size (#123)", map[string]string{"lib/gif.c": "int ReadFrame() {\n\ta();\n\tb();\n\tc();\n\tif (size > limit) return -1;\n\tcopy();\n}\n"})
	source.Git("tag", "v1.1")
	source.Commit("Mention CVE-2020-1111", map[string]string{"NEWS": "news\n"})
	repo, err := git.Open(t.Context(), source.Dir)
	if err != nil {
		t.Fatal(err)
	}
	x, err := history.Open(t.Context(), repo)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestMeasuresWhatTheAdvisorySays(t *testing.T) {
	search := NewSearch(smallIndex(t), &advisory.Advisory{
		ID: "CVE-2020-1111", Description: "A buffer overflow in ReadFrame in lib/gif.c before 1.1.", References: []string{"https://example.com/issues/123"},
	})
	candidates := []*Candidate{{Commit: 0}, {Commit: 1}, {Commit: 2}}
	for _, c := range candidates {
		search.Measure(c.Commit, &c.Indexed)
	}
	if err := search.MeasureDiffs(t.Context(), candidates); err != nil {
		t.Fatal(err)
	}
	start, fix, news := candidates[0], candidates[1], candidates[2]
	for claim, holds := range map[string]bool{
		"only the fix is new in 1.1":    fix.InFixed > 0 && start.InFixed == 0 && news.InFixed == 0,
		"the start is already affected": start.AlreadyAffected == 1 && fix.AlreadyAffected == 0,
		"the fix shares the ticket":     fix.SharesTicket > 0 && news.SharesTicket == 0,
		"the news names the CVE":        news.NamesAdvisory == 1 && fix.NamesAdvisory == 0,
		"the path is named":             fix.NamesFile == 3 && news.NamesFile == 0,
		"the fix is in the function":    fix.SymbolsInSection > 0,
		"the fix adds a size check":     fix.Guards == 1 && fix.Comparisons == 1 && fix.RepairHunks == 1,
	} {
		if !holds {
			t.Errorf("it is not seen that %s", claim)
		}
	}
	if names, _ := Describe[Features](); len(names) != len(Row(&fix.Features)) {
		t.Error("a feature is no float32")
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("CVE-2020-1111", "A buffer overflow in ReadFrame in lib/gif.c 1.0 through 1.1, see https://example.com/issues/123.")
	x := smallIndex(f)
	f.Fuzz(func(t *testing.T, id, description string) {
		search := NewSearch(x, &advisory.Advisory{ID: id, Description: description})
		pool := search.Pool(10, func(int) bool { return true })
		if len(pool) != x.Len() {
			t.Fatalf("the pool is %v", pool)
		}
		search.Measure(pool[0], new(Indexed))
	})
}
