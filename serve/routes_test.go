package serve

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/internal/servetest"
	"qtr/serve/api"
)

func TestScoreReadsBodiesAsClientsSendThem(t *testing.T) {
	s := start(t, Config{})
	plain, err := json.Marshal(object{"bug": object{"title": "Café stops", "description": "Twice.\nAlways."}, "patch": servetest.Diff(1)})
	must(t, err)
	want := s.call("POST /v1/score", string(plain)).want(200, `"score":0.5`, `"title":"Café stops"`, `"files":1`).body
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(plain))
	must(t, err)
	for name, got := range map[string]answer{
		"curl --data":     s.call("POST /v1/score", string(plain), "Content-Type", "application/x-www-form-urlencoded"),
		"charset":         s.call("POST /v1/score", string(plain), "Content-Type", "application/json; charset=utf-8"),
		"byte-order mark": s.call("POST /v1/score", "\ufeff"+string(plain)),
		"UTF-16":          s.call("POST /v1/score", utf16),
		"CRLF":            s.call("POST /v1/score", strings.ReplaceAll(string(plain), `\n`, `\r\n`)),
		"chunked":         s.call("POST /v1/score", io.MultiReader(strings.NewReader(string(plain)))),
		"SWE-bench":       s.call("POST /v1/score", object{"bug": object{"problem_statement": "Café stops\nTwice."}, "patch": servetest.Diff(1)}),
		"null fields":     s.call("POST /v1/score", object{"bug": object{"title": "Café stops", "description": nil}, "patch": servetest.Diff(1), "message": nil}),
	} {
		if got.body != want {
			t.Errorf("%s: %s", name, got.body)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := start(t, Config{})
	s.call("POST /v1/score", "").want(400, "required")
	s.call("POST /v1/score", "{\"patch\": \"caf\xe9\"}").want(400, "save it as UTF-8")
	s.call("POST /v1/score", strings.Repeat("[", 100_000)).want(400, "depth")
	s.call("POST /v1/score", object{"bug": uploadBug}).want(422, "patch")
	s.call("POST /v1/score", object{"bug": uploadBug, "patch": "return 1;"}).want(422, "no diff")
	s.call("POST /v1/score", object{"bug": object{}, "patch": servetest.Diff(1)}).want(422, "give it a title")
	s.call("POST /v1/score", object{"bug": uploadBug, "patch": servetest.Diff(5000), "folder": "."}).want(422, "unexpected property")
	s.call("POST /v1/score", scoreBody(), "Content-Encoding", "gzip").want(415, "Content-Encoding")
	s.call("POST /v1/rank", object{"bug": uploadBug, "candidates": nil}).want(422, "candidates")
	s.call("POST /v1/rank", object{"bug": uploadBug, "candidates": make([]int, 5000)}).want(422, "candidates[0]")
	s.call("POST /v1/rank", object{"bug": uploadBug, "candidates": make([]struct{}, api.MaxBugCandidates+1)}).want(413, "limit of 10000")
	s.call("POST /v1/rank", "["+strings.Repeat("{},", maxValues)+"{}]").want(413, "limit of 1000000 JSON values")
	s.call("GET /v1/score", nil).want(405, "use POST")
	s.call("GET /docs", nil).want(404, "openapi.json")
	s.call("GET /page/page.go", nil).want(404)
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestLargeBodies(t *testing.T) {
	s := start(t, Config{})
	s.call("POST /v1/score", strings.Repeat(" ", maxBody+1), "Expect", "100-continue").want(413, "32 MiB")
	s.call("POST /v1/score", io.LimitReader(spaces{}, maxBody+1)).want(413)

	servetest.Eventually(t, "all bytes to be given back", func() bool { return s.gate.bytes.TryAcquire(maxBodies) })
	s.call("POST /v1/score", scoreBody()).want(429)
	s.call("POST /v1/score", io.LimitReader(spaces{}, 10)).want(429)
	s.gate.bytes.Release(maxBodies)
	s.call("POST /v1/score", scoreBody()).want(200)
}

func TestOverload(t *testing.T) {
	service, release := held()
	s := start(t, Config{Service: service, Concurrency: 1, Queue: 2})
	answers := make(chan answer)
	for range 8 {
		go func() { answers <- s.call("POST /v1/score", scoreBody()) }()
	}
	for range 5 {
		(<-answers).want(429)
	}
	s.call("GET /readyz", nil).want(200)
	release()
	for range 3 {
		(<-answers).want(200)
	}
}

func TestRankGivesEveryCandidateARow(t *testing.T) {
	s := start(t, Config{})
	request := object{"bug": uploadBug, "candidates": []object{
		{"id": "long", "diff": servetest.Diff(3), "tool": "ignored"},
		{"id": "null", "diff": nil},
		{"id": "other", "bug": "UP-2", "diff": servetest.Diff(1)},
		{"diff_base64": []byte(servetest.Diff(1))},
		{"instance_id": "UP-1", "model_name_or_path": "agent", "model_patch": servetest.Diff(4)},
	}}
	plain := s.call("POST /v1/rank", request).want(200, `{"id":"other","bug":"UP-2","error":"it is for UP-2`)
	var ranking api.Ranking
	must(t, json.Unmarshal([]byte(plain.body), &ranking))
	var got []string
	for _, row := range ranking.Results {
		if row.Ranked == nil {
			got = append(got, row.ID+" error")
		} else {
			got = append(got, fmt.Sprint(row.ID, " ", row.Score))
		}
	}
	if want := []string{"4 0.5", "long 0.25", "UP-1:agent 0.2", "null error", "other error"}; !slices.Equal(got, want) || strings.Contains(plain.body, "hunks") {
		t.Errorf("got %v, want %v", got, want)
	}
	request["explain"] = true
	s.call("POST /v1/rank", request).want(200, `"lines":["-stop();","+retryUpload();"]`, `"report":{"id":"UP-1"`, `"attention"`)
}

func TestJobs(t *testing.T) {
	service, release := held()
	s := start(t, Config{Service: service})
	batch := object{"bugs": []object{uploadBug}, "candidates": slices.Repeat([]object{
		{"bug": "UP-1", "diff": servetest.Diff(1)}, {"bug": "UP-9", "diff": servetest.Diff(1)}}, 2)}
	kept := s.call("POST /v1/jobs", batch).want(202, `"state":"running"`, `"total":4`).header.Get("Location")
	cancelled := s.call("POST /v1/jobs", batch).want(202).header.Get("Location")
	s.call("POST /v1/jobs", object{"bug": uploadBug, "candidates": make([]struct{}, 7)}).want(429)
	s.call("DELETE "+cancelled, nil).want(200, `"state":"cancelled"`)
	s.call("GET "+kept+"/results?follow=false", nil).want(200)

	stream := make(chan answer)
	go func() { stream <- s.call("GET "+kept+"/results", nil) }()
	release()
	if rows := (<-stream).want(200, `{"id":"1","bug":"UP-1"`, `{"id":"4","bug":"UP-9","error":"unknown bug`); strings.Count(rows.body, "\n") != 4 {
		t.Errorf("results:\n%s", rows.body)
	}
	s.call("GET "+kept, nil).want(200, `"state":"completed"`, `"done":4`, `"failed":2`, `"expires"`)

	s.call("GET /v1/jobs/unknown/results", nil).want(404)
	s.call("DELETE /v1/jobs/unknown", nil).want(404)
	s.call("POST /v1/jobs", object{"candidates": []object{{"diff": "x"}}}).want(422, "names no bug")
	s.call("POST /v1/jobs", object{"bugs": []object{uploadBug, {"id": "UP-1", "title": "Other"}}, "candidates": []object{{}}}).want(422, "another report")
	s.call("POST /v1/jobs", object{"candidates": make([]struct{}, api.MaxBatchCandidates+1)}).want(413, "limit of 100000")
}

func TestAStreamCutShortIsAnError(t *testing.T) {
	service, _ := held()
	s := start(t, Config{Service: service})
	job := s.call("POST /v1/jobs", object{"bug": uploadBug, "candidates": []object{{"diff": servetest.Diff(1)}}}).want(202)
	response, err := http.Get(s.url + job.header.Get("Location") + "/results")
	must(t, err)
	defer response.Body.Close()
	s.halt()
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("the stream ended as if the job had finished")
	}
}

func TestOpenAPI(t *testing.T) {
	var document struct {
		Paths      map[string]any
		Components struct {
			Schemas map[string]struct{ Required []string }
		}
	}
	must(t, json.Unmarshal([]byte(start(t, Config{}).call("GET /openapi.json", nil).want(200).body), &document))
	for _, path := range []string{"/v1/score", "/v1/rank", "/v1/describe", "/v1/locate", "/v1/candidates", "/v1/jobs", "/v1/jobs/{id}", "/v1/jobs/{id}/results", "/readyz"} {
		if document.Paths[path] == nil {
			t.Error("no", path)
		}
	}
	if required := document.Components.Schemas["Row"].Required; !slices.Equal(required, []string{"id", "bug"}) {
		t.Errorf("an error row lacks some of %v", required)
	}
}

func FuzzCountValues(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2,{"b":"\\"}],"c":"\",["}`, `[[],{}]`, `"x"`} {
		f.Add([]byte(seed))
	}
	var count func(any) int
	count = func(value any) int {
		n := 1
		switch value := value.(type) {
		case []any:
			for _, child := range value {
				n += count(child)
			}
		case object:
			for _, child := range value {
				n += count(child)
			}
		}
		return n
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var value any
		if bound := countValues(data); json.Unmarshal(data, &value) == nil && bound < count(value) {
			t.Errorf("counted %d of %d values", bound, count(value))
		}
	})
}
