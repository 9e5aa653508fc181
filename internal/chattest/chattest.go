// Package chattest runs an OpenAI-compatible server on loopback, for tests.
package chattest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"

	"qtr/model/chat"
)

// Model is the one model that a Server lists.
const Model = "test-model"

// A Request is a chat completion as the server received it.
type Request struct {
	System, User string
	Header       http.Header
	Query        string
	// Fields holds the whole body.
	Fields map[string]any
}

// A Reply is what the server answers.
type Reply struct {
	Text string
	// Body, if set, is sent as it is, with Status.
	Body string
	// Finish is the finish reason, by default "stop".
	Finish openai.FinishReason
	// Status, if set, makes the reply an error whose message is Text.
	Status int
}

// Probability returns a reply to chat.Client.Probability.
func Probability(probability float64) Reply {
	return Reply{Text: fmt.Sprintf(`{"reason": "So it seems.", "probability": %g}`, probability)}
}

// A Server answers until its test ends.
type Server struct {
	// URL is the value for --llm.
	URL string

	mu       sync.Mutex
	requests []Request
}

// New starts a server. Its answers are cached under $QTR_CACHE as any others are,
// but under a name that no other Server has, even on the same port.
func New(t testing.TB, answer func(Request) Reply) *Server {
	t.Helper()
	s, base := new(Server), "/"+rand.Text()+"/v1"
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+base+"/models", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(openai.ModelsList{Models: []openai.Model{{ID: Model}}})
	})
	mux.HandleFunc("POST "+base+"/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request := Request{Header: r.Header, Query: r.URL.RawQuery}
		if err := json.NewDecoder(r.Body).Decode(&request.Fields); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.System, request.User = request.message(0), request.message(1)
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		answer(request).write(w)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + base
	return s
}

// Client returns a client of the server, with default settings.
func (s *Server) Client(t testing.TB) *chat.Client {
	t.Helper()
	client, err := chat.New(chat.Config{URL: s.URL})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Requests returns the completions asked for so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (r Request) message(i int) string {
	return r.Fields["messages"].([]any)[i].(map[string]any)["content"].(string)
}

func (r Reply) write(w http.ResponseWriter) {
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	switch {
	case r.Body != "":
		_, _ = io.WriteString(w, r.Body)
	case r.Status != 0:
		_ = json.NewEncoder(w).Encode(openai.ErrorResponse{Error: &openai.APIError{Message: r.Text}})
	default:
		_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{Choices: []openai.ChatCompletionChoice{{
			Message:      openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: r.Text},
			FinishReason: cmp.Or(r.Finish, openai.FinishReasonStop),
		}}})
	}
}
