package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"qtr/internal/servetest"
	"qtr/qa"
	"qtr/serve/api"
)

// A tab is the page of a test server in a browser.
type tab struct {
	*servetest.Browser
	t      *testing.T
	server *testServer
}

func openPage(t *testing.T, config Config) *tab {
	t.Helper()
	page := &tab{servetest.NewBrowser(t), t, start(t, config)}
	page.Screen(1280, 1160, "light")
	page.Open(page.server.url)
	if config.Token == "" {
		page.await("#model", page.server.config.Service.Scorer.Name())
	}
	t.Cleanup(func() {
		if len(page.Complaints) > 0 {
			t.Errorf("the browser complained: %v", page.Complaints)
		}
		for _, address := range page.Requests {
			if !strings.HasPrefix(strings.TrimPrefix(address, "blob:"), page.server.url) {
				t.Error("the page loaded", address)
			}
		}
	})
	return page
}

// text joins what the user can read in the elements that a selector finds.
func (p *tab) text(selector string) string {
	p.t.Helper()
	return p.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.matches("input, textarea, select") ? e.value : e.textContent.trim()).join("|")`, selector))
}

func (p *tab) want(selector, text string) {
	p.t.Helper()
	if got := p.text(selector); got != text {
		p.t.Errorf("%s shows %q, want %q", selector, got, text)
	}
}

func (p *tab) wantTrue(expression string) {
	p.t.Helper()
	if p.Eval("Boolean("+expression+")") != "true" {
		p.t.Error("false:", expression)
	}
}

// await waits until the elements that a selector finds show some text, among other.
func (p *tab) await(selector, part string) {
	p.t.Helper()
	var shown string
	defer func() {
		if !strings.Contains(shown, part) {
			p.t.Logf("it shows %q; the problem is %q", shown, p.text(".problem"))
		}
	}()
	servetest.Eventually(p.t, selector+" to show "+part, func() bool {
		shown = p.text(selector)
		return strings.Contains(shown, part)
	})
	p.wantPlainWords()
}

func (p *tab) wantPlainWords() {
	p.t.Helper()
	messages := p.text(".problem, .warnings, .hint, .failed .description")
	if word := regexp.MustCompile(`--[a-z]+|qtr (rank|serve|score|locate)|QTR_`).FindString(messages); word != "" {
		p.t.Errorf("the command line's %q in %q", word, messages)
	}
}

// rank presses the button and waits for fresh results.
func (p *tab) rank() {
	p.t.Helper()
	p.Eval(`document.querySelector("#kept b")?.remove()`)
	p.Click("#rank")
	p.await("#kept b, #problem", " ")
	p.Await(`document.getElementById("output").ariaBusy === "false"`)
	p.want("#problem, #stale", "")
}

func (p *tab) tabTo(id string) {
	p.t.Helper()
	for range 80 {
		if p.Press("Tab"); p.Eval("document.activeElement.id") == id {
			return
		}
	}
	p.t.Fatal("the keyboard cannot reach", id)
}

// drop writes files, by their paths, and drops the top of that tree on the page.
func (p *tab) drop(files map[string]string) {
	p.t.Helper()
	dir := p.t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(p.t, os.WriteFile(path, []byte(content), 0o644))
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(p.t, err)
	p.Drop(paths...)
}

// fill gives a title, and patches that add 1 to n lines.
func (p *tab) fill(n int) {
	p.t.Helper()
	p.Type("title", "Upload stops")
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("%d.diff", i+1)] = servetest.Diff(i + 1)
	}
	p.drop(files)
	p.await("#rank", fmt.Sprintf("Rank %d patch", n))
}

func TestPageExample(t *testing.T) {
	model, err := qa.Open(t.Context(), "")
	must(t, err)
	t.Cleanup(model.Close)
	page := openPage(t, Config{Service: &api.Service{Scorer: model}})
	page.Screenshot("welcome")
	page.tabTo("example")
	page.Press("Enter")
	page.await("#kept b", "kept")
	page.Screenshot("page")

	// The shipped model must keep the right patches, by a wide margin, and nothing else.
	page.want(`[data-verdict="keep"] .title .name`, "handle-ms.diff|split-unit.diff")
	page.want(".card .tag", "+1 equivalent")
	page.want(".flag b", "Special-cases a test|Weakens tests")
	page.wantTrue(`document.querySelector(".score").textContent >= Math.max(0.5, 2 * document.querySelector("[data-verdict=drop] .score").textContent)`)
	page.wantTrue(`document.querySelector(".report mark")`)

	light := page.Eval("getComputedStyle(document.body).backgroundColor")
	for name, width := range map[string]int{"dark": 1280, "phone": 360} {
		page.Screen(width, 900, "dark")
		page.Eval(`document.getElementById("output").scrollIntoView()`)
		page.Screenshot(name)
		page.wantTrue(fmt.Sprintf("document.documentElement.scrollWidth === %d && getComputedStyle(document.body).backgroundColor !== %q", width, light))
	}
}
