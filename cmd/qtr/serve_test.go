package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qtr/internal/chattest"
	"qtr/internal/git/gittest"
	"qtr/internal/servetest"
	"qtr/qa"
	"qtr/serve/jobs"
)

// A serviceCase is a request, and what the command line answers to the same question.
type serviceCase struct {
	name          string
	request, want map[string]any
}

func jsonLinesOf(t *testing.T, text string) (rows []any) {
	for line := range strings.Lines(text) {
		rows = append(rows, fromJSON[any](t, line))
	}
	return rows
}

// common removes from an answer what only files have: a place, and errors that name their fields.
func common(answer any) any {
	switch answer := answer.(type) {
	case []any:
		for _, child := range answer {
			common(child)
		}
	case map[string]any:
		if answer["id"] != nil {
			delete(answer, "source")
		}
		if answer["error"] != nil {
			answer["error"] = true
		}
		common(answer["results"])
	}
	return answer
}

// cloneWithAFix returns the folder of a repository.
func cloneWithAFix(t *testing.T) string {
	repo := gittest.New(t)
	repo.Commit("Start", map[string]string{"gif.c": "copy(frame, size);\n"})
	repo.Commit("Check the frame size", map[string]string{"gif.c": "if (size < max) copy(frame, size);\n"})
	return repo.Dir
}

func serviceCases(t *testing.T, clone string) []serviceCase {
	bug := jsonLinesOf(t, contentOf(t, exampleIssues))[0].(map[string]any)
	id := bug["instance_id"].(string)
	var candidates []any
	var lines string
	for _, candidate := range jsonLinesOf(t, contentOf(t, examplePredictions)) {
		if candidate.(map[string]any)["instance_id"] == id {
			candidates, lines = append(candidates, candidate), lines+toJSON(t, candidate)+"\n"
		}
	}
	ranked := qtr(t, lines, "rank", "--bugs", exampleIssues, "--input", "-", "--format", "jsonl")
	flaw := map[string]any{"id": "CVE-2020-9000", "description": "A buffer overflow in gif.c through a large frame size."}
	return []serviceCase{
		{"locate", map[string]any{"repo": "widget", "advisory": flaw, "top": 2},
			qtrJSON[map[string]any](t, toJSON(t, flaw), "locate", "--advisory", "-", "--repo", clone, "--top", "2")},
		{"score", map[string]any{"bug": bug, "patch": contentOf(t, exampleFix), "message": "Reject blanks"},
			qtrJSON[map[string]any](t, "", "score", "--bugs", exampleIssues, "--bug", id, "--patch", exampleFix, "--message", "Reject blanks")},
		{"rank", map[string]any{"bug": map[string]any{"id": id}, "candidates": candidates}, map[string]any{"results": jsonLinesOf(t, ranked.stdout)}},
	}
}

func TestServeAnswersAsTheCommandLine(t *testing.T) {
	clone := cloneWithAFix(t)
	server := startDaemon(t, "serve", "--repo", "widget="+clone, "--bugs", exampleIssues, "--database", tempFile(t, "jobs.db", ""))
	describe := serviceCase{"describe", map[string]any{"patch": contentOf(t, exampleFix), "reverse": true},
		qtrJSON[map[string]any](t, "", "describe", "--patch", exampleFix, "--reverse")}
	for _, c := range append(serviceCases(t, clone), describe) {
		if got := fromJSON[map[string]any](t, server.call("/v1/"+c.name, c.request)); !reflect.DeepEqual(common(got), common(c.want)) {
			t.Errorf("%s:\n got %v\nwant %v", c.name, got, c.want)
		}
	}

	job := fromJSON[jobs.Job](t, server.call("/v1/jobs", map[string]any{"candidates": jsonLinesOf(t, contentOf(t, examplePredictions))}))
	byID := func(lines string) map[any]any {
		rows := map[any]any{}
		for _, row := range jsonLinesOf(t, lines) {
			rows[row.(map[string]any)["id"]] = common(row)
		}
		return rows
	}
	want := byID(qtr(t, "", "rank", "--bugs", exampleIssues, "--input", examplePredictions, "--format", "jsonl").stdout)
	if got := byID(server.call("/v1/jobs/"+job.ID+"/results", nil)); len(got) != job.Total || !reflect.DeepEqual(got, want) {
		t.Errorf("job:\n got %v\nwant %v", got, want)
	}
	server.terminate()
}

func TestMCPAnswersAsTheCommandLine(t *testing.T) {
	clone := cloneWithAFix(t)
	transport := &mcp.CommandTransport{Command: qtrProcess(t, "mcp", "--repo", "widget="+clone, "--bugs", exampleIssues)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	tools, err := session.ListTools(t.Context(), nil)
	if err != nil || len(tools.Tools) != 3 || strings.Contains(toJSON(t, tools), "$ref") {
		t.Errorf("tools: %s, %v", toJSON(t, tools), err)
	}
	for _, c := range serviceCases(t, clone) {
		if c.name == "score" {
			c.request["explain"] = true
		} else if c.name == "rank" {
			continue // Its short answer has a test of its own.
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.name, Arguments: c.request})
		if err != nil || !reflect.DeepEqual(common(fromJSON[any](t, toJSON(t, result.StructuredContent))), common(c.want)) {
			t.Errorf("%s: %v\n got %s\nwant %v", c.name, err, toJSON(t, result), c.want)
		}
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "score", Arguments: map[string]any{"bug": map[string]any{"id": exampleReport}, "patch": contentOf(t, exampleFix)}})
	if err != nil || !result.IsError || !strings.Contains(toJSON(t, result), "unknown bug") {
		t.Errorf("a path as the bug: %s, %v", toJSON(t, result), err)
	}
	if err := session.Close(); err != nil {
		t.Error("at the end of its input:", err)
	}
}

func TestServiceUsage(t *testing.T) {
	t.Setenv("QTR_TOKEN", "")
	t.Setenv("QTR_DATABASE", "")
	for line, want := range map[string]string{
		"serve --addr 0.0.0.0:0":    "QTR_TOKEN",
		"serve --run true --repo .": "QTR_TOKEN",
		"serve --addr 8080":         "HOST:PORT",
		"serve --workers 0":         "postgres://",
		"serve --retention 0s":      "above 0",
		"worker --database jobs.db": "postgres://",
	} {
		if got := qtr(t, "", strings.Fields(line)...); got.status != statusUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("qtr %s: %+v", line, got)
		}
	}
}

func TestServeAsksItsLLM(t *testing.T) {
	llm := agreeableLLM(t, 0.02)
	server := startDaemon(t, "serve", "--llm", llm.URL, "--llm-weight", "1", "--database", tempFile(t, "jobs.db", ""))
	bug := map[string]string{"id": "blank", "title": "Durations.parse fails on blank text"}
	args := []string{"score", "--bug", "-", "--patch", exampleFix}
	got := fromJSON[qa.Result](t, server.call("/v1/score", map[string]any{"bug": bug, "patch": contentOf(t, exampleFix)}))
	if calls := len(llm.Requests()); calls != 1 || got.Description != chattest.Summary || got.Score >= qtrJSON[qa.Result](t, toJSON(t, bug), args...).Score {
		t.Errorf("after %d calls: %+v", calls, got)
	}
	if want := qtrJSON[qa.Result](t, toJSON(t, bug), append(args, "--llm", llm.URL, "--llm-weight", "1")...); !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
	server.terminate()
}

func TestManualsRequestsWork(t *testing.T) {
	servetest.FindProgram(t, "jq", "jq")
	servetest.FindProgram(t, "curl", "curl")
	server := startDaemon(t, "serve", "--database", tempFile(t, "jobs.db", ""))
	var answers string
	for _, block := range shellBlocks(t, "../../docs/service.md") {
		if strings.Contains(block, "curl ") {
			answers += shell(t, "../..", strings.ReplaceAll(block, "http://127.0.0.1:8080", server.url), "no_proxy=127.0.0.1")
		}
	}
	// One score, and the job's row for each prediction.
	if got, want := strings.Count(answers, `"bug":`), 1+len(jsonLinesOf(t, contentOf(t, examplePredictions))); got != want {
		t.Errorf("%d answers, want %d:\n%s", got, want, answers)
	}
	server.terminate()
}
