package serve

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/internal/servetest"
	"qtr/qa"
	"qtr/qa/observe"
	"qtr/serve/api"
)

const markup = `<img src=x onerror="document.title='ran'">`

// An amender changes the results of the test's scorer.
type amender struct {
	servetest.Scorer
	amend func([]qa.Ranked)
}

func (a amender) Judge(ctx context.Context, task qa.Task) ([]qa.Ranked, error) {
	ranked, err := a.Scorer.Judge(ctx, task)
	if err == nil {
		a.amend(ranked)
	}
	return ranked, err
}

func amending(amend func([]qa.Ranked)) Config {
	return Config{Service: &api.Service{Scorer: amender{amend: amend}}}
}

func (p *tab) downloadCSV() [][]string {
	p.t.Helper()
	dir := p.t.TempDir()
	p.Call("Page.setDownloadBehavior", object{"behavior": "allow", "downloadPath": dir}, nil)
	p.Click("#download")
	var sheet []byte
	servetest.Eventually(p.t, "the download", func() bool {
		sheet, _ = os.ReadFile(filepath.Join(dir, "ranking.csv"))
		return len(sheet) > 0
	})
	rows, err := csv.NewReader(strings.NewReader(string(sheet))).ReadAll()
	must(p.t, err)
	return rows
}

func TestPageThreshold(t *testing.T) {
	// The model's threshold lies between two steps of the slider, and so does a score.
	page := openPage(t, amending(func(ranked []qa.Ranked) {
		for i := range ranked {
			ranked[i].Threshold, ranked[i].Verdict = 0.334, qa.Drop
		}
		ranked[0].Verdict = qa.Keep
		ranked[2].Flags = []qa.Flag{{Code: observe.OffTopic}}
	}))
	page.fill(3)
	page.rank()
	const cut = "#threshold-value, .verdict"
	page.want(cut, "0.33|keep|drop|drop")
	page.tabTo("threshold")
	page.Press("ArrowRight")
	page.Press("ArrowLeft")
	page.want(cut, "0.33|keep|drop|drop")
	page.Press("Home")
	page.rank()
	page.want("#kept, "+cut, "2 of 3 patches kept · 1 flagged|0.00|keep|keep|drop")
	if rows := page.downloadCSV(); rows[2][4] != "keep" || rows[3][4] != "drop" {
		t.Errorf("CSV: %q", rows)
	}
	page.Click("#reset")
	page.want(cut, "0.33|keep|drop|drop")
}

func TestPageShowsFindings(t *testing.T) {
	page := openPage(t, amending(func(ranked []qa.Ranked) {
		for i := range ranked {
			ranked[i].Basis = []qa.Basis{qa.TextBasis, qa.RunBasis, qa.ReviewBasis}
			ranked[i].Run, ranked[i].Behaviour = &qa.Run{Fixed: []string{"UploadTest::retries"}}, 1
			ranked[i].Witnesses = []qa.Witness{{Input: "upload(3)", Result: "sent"}}
			ranked[i].Warnings = []string{"the report is short"}
		}
		ranked[1].Warnings = append(ranked[1].Warnings, "it fails a rival's test")
		ranked[0].Review = &qa.Review{Probability: 0.9, Reason: "It retries, as the report asks."}
		ranked[2].Review = &qa.Review{Probability: 0, Reason: markup}
		ranked[2].Run.Broken, ranked[2].Behaviour = []string{"UploadTest::stops"}, 2
		ranked[2].Witnesses = []qa.Witness{{Input: "upload(3)", Result: markup}}
		ranked[2].Flags = []qa.Flag{{Code: observe.BreaksTests, Text: "a test now fails", File: "App.java", Line: 8}}
		ranked[1].Flags = []qa.Flag{{Code: observe.OffTopic, Text: "it is about another thing", Ignored: true}}
	}))
	page.fill(3)
	page.rank()
	page.want("#basis", "Based on the patches' text, test runs and a language model's review.")
	page.want(".flag", "Off topic (ignored) it is about another thing|Breaks tests a test now fails App.java:8")
	page.want("#warnings, .note", "the report is short|Note it fails a rival's test")
	page.want(".review", "Reviewer 0.90 It retries, as the report asks.|Reviewer 0.00 "+markup)
	page.want(".card:last-child .title .tag", "fixes 1 test|breaks 1 test|behaviour 2")
	page.want("#groups .name, #groups .witnesses", "1.diff|2.diff|upload(3) → sent|3.diff|upload(3) → "+markup)
	page.Screenshot("findings")
	page.Click(`[aria-label="Show 3.diff"]`)
	page.await(".card:last-child .tests", "UploadTest::retries|UploadTest::stops")
	page.want(".flagged", "8+retryUpload();")
	page.Screen(360, 900, "light")
	page.Eval(`document.getElementById("behaviours").scrollIntoView()`)
	page.Screenshot("phone-findings")
	page.wantTrue(`document.documentElement.scrollWidth === 360 && !document.querySelector("main img")`)
}

func TestPageKeepsTextAsText(t *testing.T) {
	page := openPage(t, Config{})
	page.Type("title", "UploadTask "+markup)
	page.Type("description", markup)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(servetest.Diff(3))
	must(t, err)
	page.drop(map[string]string{
		"=tool/<b>é,\".diff": strings.NewReplacer("stop();", markup, "App", "<u>").Replace(servetest.Diff(1)),
		"utf16.diff":         utf16,
		"notes.txt":          "Only words.",
	})
	page.await("#rank", "Rank 3 patches")
	page.rank()
	page.want(".card .name", `=tool/<b>é,".diff|utf16.diff|notes.txt`)
	page.want(".score, .verdict", "0.50|keep|0.25|drop|error")
	page.want(".removed .text, .added .text, .report p", markup+"|"+markup+"|retryUpload();")
	page.want(".report mark", "Upload")
	page.wantTrue(`!document.querySelector("main img, main u")`)
	if rows := page.downloadCSV(); len(rows) != 4 || rows[1][0] != `'=tool/<b>é,".diff` || !slices.Equal(rows[2][2:5], []string{"2", "0.25", "drop"}) {
		t.Errorf("CSV: %q", rows)
	}
}
