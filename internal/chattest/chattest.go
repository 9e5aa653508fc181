// Package chattest runs an OpenAI-compatible server on loopback, for tests.
package chattest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"math"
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
	// Fields holds the whole body.
	Fields map[string]any
}

// A Reply is what the server answers.
type Reply struct {
	Text string
	// Top gives the probabilities of first tokens, sent if they were asked for.
	Top map[string]float64
	// Finish is the finish reason, by default "stop".
	Finish openai.FinishReason
	// Status, if set, makes the reply an error whose message is Text.
	Status int
}

// Yes returns a reply that says yes with a probability.
func Yes(probability float64) Reply {
	reply := Reply{Text: "No", Top: map[string]float64{"Yes": probability, "No": 1 - probability}}
	if probability >= 0.5 {
		reply.Text = "Yes"
	}
	return reply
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
		request := Request{Header: r.Header}
		if err := json.NewDecoder(r.Body).Decode(&request.Fields); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.System, request.User = request.message(0), request.message(1)
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		answer(request).write(w, request.Fields["logprobs"] == true)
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

func (r Reply) write(w http.ResponseWriter, logprobs bool) {
	if r.Status != 0 {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(r.Status)
		_ = json.NewEncoder(w).Encode(openai.ErrorResponse{Error: &openai.APIError{Message: r.Text}})
		return
	}
	choice := openai.ChatCompletionChoice{
		Message:      openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: r.Text},
		FinishReason: cmp.Or(r.Finish, openai.FinishReasonStop),
	}
	if logprobs && r.Top != nil {
		first := openai.LogProb{Token: r.Text}
		for token, probability := range r.Top {
			first.TopLogProbs = append(first.TopLogProbs, openai.TopLogProbs{Token: token, LogProb: max(math.Log(probability), -9999)})
		}
		choice.LogProbs = &openai.LogProbs{Content: []openai.LogProb{first}}
	}
	_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{Choices: []openai.ChatCompletionChoice{choice}})
}
