package serve

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/git/gittest"
	"qtr/locate"
	"qtr/serve/api"
)

func TestLocate(t *testing.T) {
	const flaw = "A heap buffer overflow in the gif reader, in src/gif.c, through a large frame size."
	repo, other := gittest.New(t), gittest.New(t)
	repo.Commit("Start", map[string]string{"src/gif.c": "copy(frame, size);\n"})
	model, err := locate.Open("")
	must(t, err)
	t.Cleanup(model.Close)
	locator := api.Locator{Model: model, Repositories: map[string]*api.Repository{"widget": {Dir: repo.Dir}}}
	s := start(t, Config{Service: &api.Service{Locator: locator}})

	s.call("POST /v1/locate", object{"advisory": flaw}).want(200, `"commits":[`)
	fix := repo.Commit("gif: check the frame size to stop an overflow", map[string]string{"src/gif.c": "if (size > max) return;\ncopy(frame, size);\n"})
	s.call("POST /v1/locate", object{"repo": "widget", "advisory": flaw, "top": 1}).want(200, fix)

	for _, name := range []string{other.Dir, repo.Dir, "file://" + other.Dir, "../widget"} {
		s.call("POST /v1/locate", object{"repo": name, "advisory": flaw}).want(404, "the registered repositories are widget")
	}
	s.call("POST /v1/locate", object{"advisory": flaw, "top": locate.MaxTop + 1}).want(422, "limit")
	for _, nonsense := range []any{nil, 7, "", object{}, "CVE-2020-9000\nCVE-2020-9001"} {
		s.call("POST /v1/locate", object{"advisory": nonsense}).want(422)
	}
	s.call("POST /v1/locate", object{"advisory": "CVE-2020-9000"}).want(404, "does not fetch advisories")

	osv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"id": "CVE-2020-9000", "modified": "2020-01-06T00:00:00Z", "details": %q}`, flaw)
	}))
	defer osv.Close()
	locator.Advisories = &advisory.Client{OSV: osv.URL, Refresh: true}
	start(t, Config{Service: &api.Service{Locator: locator}}).call("POST /v1/locate", object{"advisory": "CVE-2020-9000", "top": 1}).want(200, fix)
}
