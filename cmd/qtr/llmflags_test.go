package main

import (
	"strings"
	"testing"

	"qtr/internal/chattest"
)

func TestCodeAndKeysLeaveOnlyWhenAsked(t *testing.T) {
	server := chattest.New(t, func(chattest.Request) chattest.Reply { return chattest.Reply{Text: "Words of the model."} })
	t.Setenv("QTR_LLM_KEY", "")
	t.Setenv("OPENAI_API_KEY", "openai")
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("QTR_CACHE", t.TempDir())
	if got := qtr(t, "", "describe", "--patch", exampleFix); got.status != 0 || len(server.Requests()) > 0 {
		t.Fatalf("without --llm: got %+v and %d requests", got, len(server.Requests()))
	}
	for i, test := range []struct{ variable, value, want string }{
		{"OPENAI_BASE_URL", server.URL, "Bearer openai"},
		{"OPENAI_BASE_URL", "", ""},
		{"QTR_LLM_KEY", "own", "Bearer own"},
	} {
		t.Setenv("QTR_CACHE", t.TempDir())
		t.Setenv(test.variable, test.value)
		got := qtr(t, "", "describe", "--patch", exampleFix, "--llm", server.URL)
		if !strings.Contains(got.stdout, "Words of the model.") || !strings.Contains(got.stderr, "LLM calls: 1 made") {
			t.Fatalf("got %+v", got)
		}
		if key := server.Requests()[i].Header.Get("Authorization"); key != test.want {
			t.Errorf("%s=%s: the server got %q", test.variable, test.value, key)
		}
	}
	if got := qtr(t, "", "describe", "--patch", exampleFix, "--llm", "llama3"); got.status != statusUsage {
		t.Errorf("a model's name as the server: got %+v", got)
	}
}
