package agent

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qtr/internal/servetest"
	"qtr/serve/api"
)

type object = map[string]any

func connect(t *testing.T, service *api.Service) *mcp.ClientSession {
	t.Helper()
	service.Scorer = servetest.Scorer{}
	near, far := mcp.NewInMemoryTransports()
	if _, err := NewServer(service, "test", slog.New(slog.DiscardHandler)).Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func checkPlain(t *testing.T, place string, schema object) {
	t.Helper()
	kind, _ := schema["type"].(string)
	properties, _ := schema["properties"].(object)
	items, _ := schema["items"].(object)
	if kind == "" || (kind == "object") != (len(properties) > 0) || (kind == "array") != (items != nil) {
		t.Errorf("%s is %v", place, schema)
	}
	for name, property := range properties {
		checkPlain(t, place+"."+name, property.(object))
	}
	if items != nil {
		checkPlain(t, place+"[]", items)
	}
}

func TestToolsHavePlainSchemasAndTrueHints(t *testing.T) {
	for _, runsCode := range []bool{false, true} {
		tools, err := connect(t, &api.Service{RunsCode: runsCode}).ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range tools.Tools {
			checkPlain(t, tool.Name, tool.InputSchema.(object))
			if runs := runsCode && tool.Name != "locate"; tool.Annotations.ReadOnlyHint == runs || strings.Contains(tool.Description, "runs code") != runs {
				t.Errorf("%s: %+v, %s", tool.Name, tool.Annotations, tool.Description)
			}
		}
	}
}

func TestAnswersAreShort(t *testing.T) {
	session := connect(t, new(api.Service))
	call := func(name string, arguments object) string {
		arguments["bug"] = object{"title": "It stops", "description": nil}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError == json.Valid([]byte(text)) {
			t.Errorf("%s: %+v", name, result)
		}
		return text
	}
	const brief = `"verdict":"keep","basis":["text"],"score":0.5,"threshold":0.3,"reasons":[{"text":"it adds lines","effect":-1,"file":"App.java","line":7}]`
	if got := call("score", object{"patch": servetest.Diff(1)}); got != `{`+brief+`,"title":"It stops"}` {
		t.Error(got)
	}
	candidates := []object{{"id": 7, "diff": servetest.Diff(1)}, {"error": "gave up"}}
	if got := call("rank", object{"candidates": candidates}); got != `{"results":[{"id":"7","rank":1,`+brief+`},{"id":"2","error":"gave up"}],"title":"It stops"}` {
		t.Error(got)
	}
	if got := call("score", object{"patch": servetest.Diff(1), "explain": true}); !strings.Contains(got, `"attention"`) {
		t.Error(got)
	}
	if got := call("score", object{"patch": servetest.Diff(1), "run": "make"}); got != "arguments.run: unexpected property" {
		t.Error(got)
	}
}
