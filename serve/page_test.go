package serve

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/data/report"
	"qtr/internal/servetest"
	"qtr/qa"
	"qtr/serve/api"
)

const ranked = `!document.getElementById("results").hidden`

// texts is an expression for the text of the elements that a selector finds.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector)
}

func TestPage(t *testing.T) {
	browser := servetest.NewBrowser(t)
	want := func(expression, value string) {
		t.Helper()
		if got := browser.Eval(expression); got != value {
			t.Errorf("%s = %q, want %q", expression, got, value)
		}
	}
	tabTo := func(id string) {
		t.Helper()
		for range 50 {
			if browser.Press("Tab"); browser.Eval("document.activeElement.id") == id {
				return
			}
		}
		t.Fatal("the keyboard cannot reach", id)
	}

	// The example, with the real model, from the keyboard alone.
	model, err := qa.Open(t.Context(), "")
	must(t, err)
	t.Cleanup(model.Close)
	s := start(t, Config{Service: &api.Service{Scorer: model}})
	browser.Screen(1280, 1020, "light")
	browser.Open(s.url)
	browser.Screenshot("welcome")
	tabTo("example")
	browser.Press("Enter")
	browser.Await(ranked)
	browser.Screenshot("page")
	want(`document.querySelectorAll(".card").length`, "4")
	want(texts(".card .tag"), "+1 equivalent")
	want(`document.querySelectorAll(".report mark").length > 0`, "true")
	tabTo("threshold")
	browser.Press("End")
	want(texts("#kept b"), "0 of 5 patches kept")
	browser.Press("Home")
	want(texts("#kept b, .verdict"), "5 of 5 patches kept|keep|keep|keep|keep")
	browser.Press("Tab")
	browser.Press("Enter")
	want(`document.querySelectorAll(".card [open]").length`, "0")

	light := browser.Eval("getComputedStyle(document.body).backgroundColor")
	for name, width := range map[string]int{"dark": 1280, "phone": 360} {
		browser.Screen(width, 900, "dark")
		browser.Open(s.url + "/?" + name)
		browser.Screenshot(name + "-welcome")
		browser.Eval(`document.getElementById("example").click()`)
		browser.Await(ranked)
		browser.Screenshot(name)
		want("document.documentElement.scrollWidth", fmt.Sprint(width))
		want(fmt.Sprintf("getComputedStyle(document.body).backgroundColor === %q", light), "false")
	}
	for _, address := range browser.Requests {
		if !strings.HasPrefix(address, s.url) {
			t.Error("the page loaded", address)
		}
	}

	// A bug key, a token, and files whose names and contents look like markup and formulas.
	const markup = `<img src=x onerror="document.title='ran'">`
	known := report.SetOf(&report.Report{ID: "UP-1", Title: "UploadTask " + markup, Description: markup})
	s = start(t, Config{Token: "open-sesame", Service: &api.Service{Bugs: api.BugFinder{Known: known}}})
	browser.Screen(1280, 1020, "light")
	browser.Open(s.url)
	browser.Await(`!document.getElementById("token-field").hidden`)
	browser.Type("token", "open-sesame")
	browser.Eval(`document.querySelector("[value=key]").click()`)
	browser.Type("key", "UP-1")
	browser.Press("Enter")
	browser.Await(texts("#problem") + ` === "Add at least one patch."`)

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(servetest.Diff(3))
	must(t, err)
	dropped := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dropped, "=tool"), 0o755))
	for name, content := range map[string]string{
		"=tool/<b>é,\".diff": strings.NewReplacer("stop();", markup, "App", "<u>").Replace(servetest.Diff(1)),
		"utf16.diff":         utf16,
		"notes.txt":          "Only words.",
	} {
		must(t, os.WriteFile(filepath.Join(dropped, name), []byte(content), 0o644))
	}
	files, err := filepath.Glob(filepath.Join(dropped, "*"))
	must(t, err)
	for _, step := range []string{"dragEnter", "dragOver", "drop"} {
		browser.Call("Input.dispatchDragEvent", object{"type": step, "x": 800, "y": 300, "data": object{"items": []any{}, "files": files, "dragOperationsMask": 1}}, nil)
	}
	browser.Await(`document.querySelectorAll("#patches li").length === 3`)
	browser.Eval(`document.getElementById("paste-box").open = true`)
	browser.Type("paste", servetest.Diff(4))
	browser.Eval(`document.getElementById("rank").click()`)
	browser.Await(ranked)
	browser.Screenshot("files")
	want(texts(".card .name"), `=tool/<b>é,".diff|utf16.diff|pasted|notes.txt`)
	want(texts(".score, .verdict"), "0.50|keep|0.25|drop|0.20|drop|error")
	want(texts(".removed .text, .added .text, .report p"), markup+"|"+markup+"|retryUpload();")
	want(texts(".report mark"), "Upload")
	want(`document.querySelectorAll("main img, main u").length`, "0")

	downloads := t.TempDir()
	browser.Call("Page.setDownloadBehavior", object{"behavior": "allow", "downloadPath": downloads}, nil)
	tabTo("threshold")
	browser.Press("Home")
	browser.Eval(`document.getElementById("download").click()`)
	var sheet []byte
	servetest.Eventually(t, "the download", func() bool {
		sheet, _ = os.ReadFile(filepath.Join(downloads, "ranking.csv"))
		return len(sheet) > 0
	})
	rows, err := csv.NewReader(strings.NewReader(string(sheet))).ReadAll()
	must(t, err)
	if len(rows) != 5 || rows[1][0] != `'=tool/<b>é,".diff` || !slices.Equal(rows[2][:5], []string{"utf16.diff", "UP-1", "2", "0.25", "keep"}) {
		t.Errorf("CSV:\n%s", sheet)
	}
	if len(browser.Complaints) > 0 {
		t.Errorf("the browser complained: %v", browser.Complaints)
	}
}
