package chat_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"qtr/internal/chattest"
	"qtr/model/chat"
)

func prompt(i int) chat.Prompt { return chat.Prompt{System: "rule", User: fmt.Sprint("question ", i)} }

func newClient(t *testing.T, config chat.Config) *chat.Client {
	t.Helper()
	t.Setenv("QTR_CACHE", t.TempDir())
	client, err := chat.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func always(t *testing.T, reply chattest.Reply) *chattest.Server {
	t.Helper()
	return chattest.New(t, func(chattest.Request) chattest.Reply { return reply })
}

func TestGoodAnswersAreReadAndCached(t *testing.T) {
	for name, reply := range map[string]chattest.Reply{
		"bare":              chattest.Probability(0.7),
		"in prose":          {Text: "With `if (a) { b }` or {\"probability\": 0.1}, hm.\n```json\n{\"note\": {\"a\": \"}\"}, \"probability\": \"0.7\"}\n```\nDone {."},
		"after reasoning":   {Text: `<think>{"probability": 0.1}</think>{"probability": 0.7}`},
		"vLLM, tag unasked": {Text: "so {\n</think>\n\n" + `{"probability": 0.7}`},
		"Mistral's parts": {Body: `{"choices": [{"message": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
			{"type": "text", "text": "{\"probability\":"}, {"type": "text", "text": " 0.7}"}]}}]}`},
	} {
		client := newClient(t, chat.Config{URL: always(t, reply).URL})
		for range 2 {
			if got, err := client.Probability(t.Context(), prompt(0)); got != 0.7 || err != nil {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
		if usage := client.Usage(); usage.Calls != 1 || usage.Cached != 1 || usage.PromptTokens == 0 || !usage.Estimated {
			t.Errorf("%s: got %+v", name, usage)
		}
	}
}

func TestBadAnswersAreAskedForAgainOnceAndNeverCached(t *testing.T) {
	for name, reply := range map[string]chattest.Reply{
		"no idea":           {Text: "No idea, sorry."},
		"empty":             {},
		"cut off":           {Text: `{"probability": 0.7}`, Finish: "length"},
		"endless reasoning": {Text: `<think>{"probability": 0.7}`},
		"only reasoning":    {Text: `{"probability": 0.7}</think>`},
		"filtered":          {Text: `{"probability": 0.7}`, Finish: "content_filter"},
		"unclosed":          {Text: `{"probability": 0.7`},
		"a percentage":      {Text: `{"probability": 70}`},
		"null":              {Text: `{"probability": null}`},
		"not a number":      {Text: `{"probability": "NaN"}`},
	} {
		client := newClient(t, chat.Config{URL: always(t, reply).URL})
		for range 2 {
			if got, err := client.Probability(t.Context(), prompt(0)); !errors.Is(err, chat.ErrAnswer) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
		if usage := client.Usage(); usage.Calls != 4 || usage.Failed != 2 || usage.Cached != 0 {
			t.Errorf("%s: got %+v", name, usage)
		}
	}
}

func TestSecondAnswerIsCachedForTheFirstPrompt(t *testing.T) {
	server := chattest.New(t, func(r chattest.Request) chattest.Reply {
		if strings.Contains(r.User, "last answer") {
			return chattest.Probability(0.3)
		}
		return chattest.Reply{Text: "Perhaps."}
	})
	client := newClient(t, chat.Config{URL: server.URL})
	for range 2 {
		if got, err := client.Probability(t.Context(), prompt(0)); got != 0.3 || err != nil || len(server.Requests()) != 2 {
			t.Errorf("got %v, %v in %d requests", got, err, len(server.Requests()))
		}
	}
}

func TestRequestsHoldOnlyWhatWasAskedFor(t *testing.T) {
	for name, test := range map[string]struct {
		config chat.Config
		want   map[string]float64
	}{
		"by default":        {chat.Config{Model: "gpt-5"}, nil},
		"a limit":           {chat.Config{MaxTokens: 500}, map[string]float64{"max_tokens": 500}},
		"a reasoning model": {chat.Config{Model: "o3", Reasoning: true}, map[string]float64{"max_completion_tokens": 16384}},
	} {
		server := always(t, chattest.Probability(1))
		test.config.URL = server.URL + "/chat/completions"
		if _, err := newClient(t, test.config).Probability(t.Context(), prompt(0)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		fields := server.Requests()[0].Fields
		delete(fields, "stream")
		for field, want := range test.want {
			if fields[field] != want {
				t.Errorf("%s: %s is %v", name, field, fields[field])
			}
		}
		if len(fields) != len(test.want)+2 {
			t.Errorf("%s: got %v", name, fields)
		}
	}
}

func TestAzureGetsItsQueryAndHeader(t *testing.T) {
	var got *http.Request
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r
		fmt.Fprint(w, `{"choices": [{"message": {"content": "{\"probability\": 1}"}}], "usage": {"prompt_tokens": 30, "completion_tokens": 7}}`)
	}))
	const address = "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
	client := newClient(t, chat.Config{URL: server.URL + address, Environ: []string{"QTR_LLM_KEY=k"}})
	_, err := client.Probability(t.Context(), prompt(0))
	if server.Close(); err != nil || got.RequestURI != address || got.Header.Get("Api-Key") != "k" || got.Header.Get("Authorization") != "" {
		t.Errorf("got %v for %+v", err, got)
	}
	if usage := client.Usage(); usage != (chat.Usage{Calls: 1, PromptTokens: 30, AnswerTokens: 7}) {
		t.Errorf("got %+v", usage)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for want, test := range map[string]struct {
		reply   chattest.Reply
		tooLong bool
	}{
		"Provider returned error: no such field": {reply: chattest.Reply{Status: 400, Body: `{"error": {"message": "Provider returned error", "metadata": {"raw": "{\"error\": {\"message\": \"no such field\"}}"}}}`}},
		"failed: upstream is down":               {reply: chattest.Reply{Body: `{"error": {"code": 502, "message": "upstream is down"}}`}},
		"failed: gave up midway":                 {reply: chattest.Reply{Body: `{"choices": [{"message": {"content": "a"}, "error": {"message": "gave up midway"}}]}`}},
		"API key not valid":                      {reply: chattest.Reply{Status: 400, Body: `[{"error": {"code": 400, "message": "API key not valid"}}]`}},
		"output limit was reached":               {reply: chattest.Reply{Status: 400, Text: "max_tokens or model output limit was reached"}},
		"bad (key); set $QTR_LLM_KEY":            {reply: chattest.Reply{Status: 401, Text: "bad secret"}},
		"not a chat completion":                  {reply: chattest.Reply{Body: "<html>"}},
		"usually ends in /v1":                    {reply: chattest.Reply{Body: `{"choices": []}`}},
		"4096 tokens":                            {chattest.Reply{Status: 400, Body: `{"object": "error", "message": "This model's maximum context length is 4096 tokens."}`}, true},
		"available context size":                 {chattest.Reply{Status: 400, Text: "the request exceeds the available context size"}, true},
		"read only 4096 tokens":                  {chattest.Reply{Body: `{"choices": [{"message": {"content": "{\"probability\": 1}"}}], "usage": {"prompt_tokens": 4096}}`}, true},
	} {
		client := newClient(t, chat.Config{URL: always(t, test.reply).URL, Environ: []string{"QTR_LLM_KEY=secret"}})
		_, err := client.Probability(t.Context(), chat.Prompt{System: "rule", User: strings.Repeat("word ", 5000)})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, chat.ErrTooLong) != test.tooLong {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBudgetAndParallelismHold(t *testing.T) {
	var running atomic.Int32
	server := chattest.New(t, func(chattest.Request) chattest.Reply {
		defer running.Add(-1)
		if running.Add(1) > 2 {
			t.Error("more than 2 calls at once")
		}
		time.Sleep(time.Millisecond)
		return chattest.Probability(1)
	})
	client := newClient(t, chat.Config{URL: server.URL, Budget: 5, Parallel: 2})
	var refused atomic.Int32
	var callers sync.WaitGroup
	for i := range 12 {
		callers.Go(func() {
			if _, err := client.Probability(t.Context(), prompt(i)); errors.Is(err, chat.ErrBudget) {
				refused.Add(1)
			}
		})
	}
	callers.Wait()
	if len(server.Requests()) != 5 || refused.Load() != 7 {
		t.Errorf("%d sent and %d refused", len(server.Requests()), refused.Load())
	}
}

func TestAServerThatStallsIsSoonLeftAlone(t *testing.T) {
	ended := make(chan struct{})
	server := chattest.New(t, func(chattest.Request) chattest.Reply { <-ended; return chattest.Reply{} })
	defer close(ended)
	client := newClient(t, chat.Config{URL: server.URL, Model: "m", Timeout: 20 * time.Millisecond})
	for i := range 10 {
		if _, err := client.Probability(t.Context(), prompt(i)); err == nil || !strings.Contains(err.Error(), "did not answer within") {
			t.Errorf("got %v", err)
		}
	}
	if calls := client.Usage().Calls; calls != 3 {
		t.Errorf("asked %d times", calls)
	}
}
