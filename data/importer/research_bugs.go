package importer

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"qtr/data/report"
	"qtr/internal/jsonl"
	"qtr/internal/sheet"
)

const (
	libroReports = "data/Defects4J/bug_report"
	d4cTests     = "data/defects4j_artifact.csv"
)

// addReports reads LIBRO's copies of the trackers' pages.
func (r *research) addReports(_ context.Context, dir string) error {
	files, err := os.ReadDir(filepath.Join(dir, libroReports))
	for _, file := range files {
		bug := researchBug(strings.TrimSuffix(file.Name(), ".json"))
		pages, err := jsonl.ReadFile[struct {
			Number             report.Name `json:"issue_id"`
			Title, Description string
		}](filepath.Join(dir, libroReports, file.Name()))
		if err != nil {
			r.Skip(err)
		} else if len(pages) == 1 && r.Corpus.Bug(bug.ID) != nil {
			// SourceForge's titles start with the number, and have links below them.
			title, _, _ := strings.Cut(strings.TrimSpace(pages[0].Title), "\n")
			written := report.New(strings.TrimPrefix(title, "#"+string(pages[0].Number)+" "), htmlText(pages[0].Description))
			bug.Title, bug.Description, bug.ReportFrom = written.Title, written.Description, "coinse/libro"
			r.AddBug(bug)
		}
	}
	return err
}

// htmlText drops the tags of a page whose paragraphs stand on lines of their own.
func htmlText(page string) string {
	var plain strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			plain.Write(tokens.Text())
		}
	}
	return plain.String()
}

// addTestSources gives failing tests the methods that D4C extracted, which BATS compares.
func (r *research) addTestSources(_ context.Context, dir string) error {
	file, err := os.Open(filepath.Join(dir, d4cTests))
	if err != nil {
		return err
	}
	defer file.Close()
	for row, err := range sheet.Read(d4cTests, file, "slug", "path", "method_name", "test_method") {
		if err = cmp.Or(err, row.Err); err != nil {
			return err
		}
		bug := r.Corpus.Bug(researchBug(row.Cells["slug"]).ID)
		if bug == nil {
			continue
		}
		name := "." + strings.TrimSuffix(filepath.Base(row.Cells["path"]), ".java") + "::" + row.Cells["method_name"]
		if i := slices.IndexFunc(bug.FailingTests, func(test report.FailingTest) bool { return strings.HasSuffix(test.Name, name) }); i >= 0 {
			bug.FailingTests[i].Source = cmp.Or(bug.FailingTests[i].Source, row.Cells["test_method"])
		}
	}
	return nil
}
