package serve

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"

	"qtr/data/report"
	"qtr/internal/servetest"
	"qtr/serve/api"
)

// knowing returns a service that can look up one bug.
func knowing(key string) *api.Service {
	return &api.Service{Bugs: api.BugFinder{Known: report.SetOf(&report.Report{ID: key, Title: "Upload stops"})}}
}

func TestPageKeepsWork(t *testing.T) {
	page := openPage(t, Config{Service: knowing("UP-1")})
	page.fill(2)
	page.Click(`label:has([value="key"])`)
	page.Type("key", "UP-1")
	page.rank()
	const everything = "#key, #title, #patches .name, #kept b, .score, #stale"
	const ranked = "UP-1|1.diff|2.diff|2 of 2 patches kept|0.50|0.33"
	page.Reload()
	page.want(everything, ranked)
	page.Click(`[href="openapi.json"]`)
	page.Await(`location.pathname === "/openapi.json" && document.readyState === "complete"`)
	page.Eval("history.back()")
	page.await("#model", "test")
	page.want(everything, ranked)

	// Neither a second Clear nor the example takes the place of the user's own work.
	page.Click("#clear")
	page.Click("#clear")
	page.want(everything, "")
	page.Click("#example")
	page.await("#kept b", "kept")
	page.Click("#clear")
	page.Reload()
	page.Click("#undo")
	page.want(everything+", #undo", ranked)

	// This is more than session storage holds.
	large := servetest.Diff(1)
	for len(large) < 5<<20 {
		large += strings.Replace(servetest.Diff(1), "stop()", strings.Repeat(rand.Text(), 2000), 1)
	}
	page.drop(map[string]string{"large.diff": strings.ReplaceAll(large, "App", "Large")})
	page.await("#rank", "Rank 3 patches")
	page.Reload()
	page.want("#patches .name", "1.diff|2.diff|large.diff")
}

func TestPageReadsFilesAsTheCommandLineDoes(t *testing.T) {
	page := openPage(t, Config{Service: knowing("Lang-8")})
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(servetest.Diff(3)))
	must(t, errors.Join(err, packer.Close()))
	files := map[string]string{
		"tbar/FixedBugs/Lang_7/Patch_1.txt": servetest.Diff(1),
		"tbar/FixedBugs/Lang_8/Patch_1.txt": servetest.Diff(5),
		"tbar/run.log":                      "Compiling",
		"arja/Patch_1.txt":                  "1 Delete App.java 7",
		"arja/Patch_1/diff":                 servetest.Diff(2),
		"packed.diff.gz":                    packed.String(),
		"result.json":                       fmt.Sprintf(`{"patches": [{"patch": %q}]}`, servetest.Diff(4)),
	}
	page.Type("title", "Upload stops")
	page.drop(files)
	page.drop(files)
	page.await("#rank", "Rank 5 patches")
	page.Click("#rank")
	page.await("#problem", "patches for 2 bugs")
	page.Eval(`document.activeElement.value = "Lang-7"; document.activeElement.dispatchEvent(new Event("change"))`)
	page.rank()
	page.Screenshot("folders")
	page.want(".card .name", "tbar/FixedBugs/Lang_7/Patch_1.txt|arja/Patch_1/diff|packed.diff.gz|result.json#1")

	// A key chooses by itself.
	page.Click(`label:has([value="key"])`)
	page.Type("key", "Lang-8")
	page.rank()
	page.want(".card .name", "arja/Patch_1/diff|packed.diff.gz|result.json#1|tbar/FixedBugs/Lang_8/Patch_1.txt")

	page.drop(map[string]string{"logs/run.log": "Compiling"})
	page.await("#problem", "No patch was found")
}

func TestPageShowsWhatIsInUse(t *testing.T) {
	page := openPage(t, Config{})
	page.Type("title", "Upload stops")
	page.Click("#paste-box summary")
	page.Type("paste", "Not yet a patch\n")
	page.Click("#rank")
	page.await("#problem", "The pasted patch cannot be read")
	page.want("#paste, #patches li", "Not yet a patch\n")
	page.Type("paste", servetest.Diff(1))
	page.rank()
	page.want("#paste, .card .name", "|pasted")

	page.Click(`[aria-label="Edit pasted"]`)
	page.await("#stale", "The input has changed")
	page.want("#paste, #patches li", "Not yet a patch\n"+servetest.Diff(1))
	page.wantTrue(`document.getElementById("download").disabled`)
	page.rank()

	page.Click("summary:has(#tests-used)")
	page.Type("tests", "--- FAIL: TestRetry (0.00s)\n    upload_test.go:9: stopped\nFAIL\n")
	page.Click("summary:has(#tests-used)")
	page.want("#tests, #tests-used", "in use: 3 lines")
	page.rank()
	page.await("#basis", "1 failing test")

	page.server.halt()
	page.Click("#rank")
	page.await("#problem", "The server did not answer")
	page.await("#stale", "The last try failed")
}

func TestPageAsksForTheToken(t *testing.T) {
	page := openPage(t, Config{Token: "open-sesame"})
	page.await("#problem", "needs its access token")
	page.Type("token", "“open-sesame”")
	page.Press("Enter")
	page.await("#problem", "Wrong token")
	page.Screenshot("token")
	page.Eval(`document.getElementById("token").select()`)
	page.Type("token", "open-sesame")
	page.Press("Enter")
	page.await("#model", "test")
	page.Reload()
	page.fill(1)
	page.rank()
}

func TestPageKeepsItsControlsInView(t *testing.T) {
	service, _ := held()
	page := openPage(t, Config{Service: service})
	page.fill(8)
	for name, size := range map[string][2]int{"laptop": {1366, 650}, "phone-form": {360, 700}} {
		page.Screen(size[0], size[1], "light")
		page.Click("#rank")
		page.await("#rank-screen .elapsed", " s")
		page.Screenshot(name)
		page.wantTrue(`["#rank", "#rank-screen progress", "#rank-screen .cancel"].map(s => document.querySelector(s)).every(e => {
			const {x, bottom} = e.getBoundingClientRect();
			return e.contains(document.elementFromPoint(x + 10, bottom - 3));
		})`)
		page.Click("#rank-screen .cancel")
		servetest.Eventually(t, "the server to stop work", func() bool { return len(page.server.gate.working) == 0 })
		page.want("#problem, .progress, #rank-label", "Rank 8 patches")
	}
}
