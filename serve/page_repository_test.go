package serve

import (
	"testing"

	"qtr/internal/git/gittest"
	"qtr/locate"
	"qtr/serve/api"
)

func TestPageUsesTheServersRepository(t *testing.T) {
	repo := gittest.New(t)
	start := repo.Commit("Start", map[string]string{"src/gif.c": "copy(frame, size);\n"})
	fix := repo.Commit("gif: check the frame size to stop an overflow "+markup, map[string]string{"src/gif.c": "if (size > max) return;\ncopy(frame, size);\n"})
	repo.Git("branch", "buggy", start)
	model, err := locate.Open("")
	must(t, err)
	t.Cleanup(model.Close)
	page := openPage(t, Config{Service: &api.Service{Locator: api.Locator{Model: model, Repositories: map[string]*api.Repository{"widget": {Dir: repo.Dir}}}}})

	page.Type("title", "The gif reader overflows")
	page.Eval(`document.getElementById("repo").value = "widget"; document.getElementById("repo").dispatchEvent(new Event("input", {bubbles: true}))`)
	page.Type("base", "buggy")
	page.Type("refs", "main absent")
	page.rank()
	page.Screenshot("branches")
	page.want(".card .name, .verdict, .added .text", "main|keep|if (size > max) return;|absent|error")

	page.Click("#locate-tab")
	page.Screenshot("locate-welcome")
	page.Type("advisory", "CVE-2020-9000")
	page.Click("#locate")
	page.await(".problem", "CVE-2020-9000")
	page.drop(map[string]string{"osv.json": `{"id": "CVE-2020-9000", "modified": "2020-01-06T00:00:00Z",
		"details": "A heap buffer overflow in the gif reader, in src/gif.c, through a large frame size.",
		"references": [{"type": "FIX", "url": "https://example.com/o/widget/commit/` + fix + `"}]}`})
	page.await("#advisory", "heap buffer")
	page.Click("#locate")
	page.await("#fixed", fix[:12])
	page.Screenshot("locate")
	page.Reload()
	page.await(".fix .sha", fix)
	page.want("#locate-stale, main img", "")
	page.Type("advisory", " ")
	page.await("#locate-stale", "earlier search")
	page.Click("#rank-tab")
	page.want("#title, #repo, #refs, #stale", "The gif reader overflows|widget|main absent")
}
