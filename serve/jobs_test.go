package serve

import (
	"strings"
	"testing"

	"qtr/internal/servetest"
)

func TestADatabaseOutageIsTemporary(t *testing.T) {
	s := start(t, Config{})
	batch := object{"bug": uploadBug, "candidates": []object{{"diff": servetest.Diff(1)}}}
	job := s.call("POST /v1/jobs", batch).want(202).header.Get("Location")
	s.call("GET "+job+"/results", nil).want(200, "score")
	must(t, s.config.Jobs.Close())
	for route, body := range map[string]any{
		"POST /v1/jobs": batch, "GET " + job: nil, "GET " + job + "/results": nil, "DELETE " + job: nil, "GET /readyz": nil,
	} {
		if got := s.call(route, body).want(503, "try again later"); strings.Contains(got.body, "sql") {
			t.Errorf("%s: %s", route, got.body)
		}
	}
	s.call("GET /healthz", nil).want(200)
	s.call("POST /v1/score", scoreBody()).want(200)
}
