package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/sashabaranov/go-openai"

	"qtr/internal/web"
)

// reasoningTokens is the room of a model that is said to reason, unless the user gives another.
const reasoningTokens = 16384

// A server speaks OpenAI's chat completions. Servers disagree on temperature, token
// probabilities and the limit on output, so a request holds none of them by default.
type server struct {
	endpoint
	api       *openai.Client
	web       web.Client
	maxTokens int
}

func newServer(config Config) (backend, int, error) {
	e, err := endpointOf(config)
	if err != nil {
		return nil, 0, err
	}
	s := &server{endpoint: e, web: web.Client{Timeout: config.Timeout, MaxBytes: maxAnswerBytes}, maxTokens: config.MaxTokens}
	if config.Reasoning {
		s.completionTokens, s.maxTokens = true, cmp.Or(s.maxTokens, reasoningTokens)
	}
	bare := *s.base
	bare.RawQuery, bare.Fragment = "", ""
	api := openai.DefaultConfig(s.key)
	api.BaseURL, api.HTTPClient = bare.String(), s
	s.api = openai.NewClientWithConfig(api)
	return s, s.context, nil
}

func (s *server) address() string { return s.base.String() }

// Do carries go-openai's requests, with the query that the base address has.
func (s *server) Do(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery = s.base.RawQuery
	if s.key != "" && s.base.Query().Has("api-version") { // Azure
		request.Header.Del("Authorization")
		request.Header.Set(openai.AzureAPIKeyHeader, s.key)
	}
	response, err := s.web.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	// OpenRouter has sent its status by the time that the model fails.
	if complaint := s.complaint(body); complaint != "" {
		return nil, markTooLong(fmt.Errorf("%s failed: %s", s.base.Host, complaint))
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

func (s *server) send(ctx context.Context, model string, prompt Prompt) (reply, error) {
	request := openai.ChatCompletionRequest{Model: model, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: prompt.System},
		{Role: openai.ChatMessageRoleUser, Content: prompt.User},
	}}
	if s.completionTokens {
		request.MaxCompletionTokens = s.maxTokens
	} else {
		request.MaxTokens = s.maxTokens //nolint:staticcheck // Ollama reads only this field.
	}
	response, err := s.api.CreateChatCompletion(ctx, request)
	if err != nil {
		return reply{}, s.explain(err)
	}
	if len(response.Choices) == 0 {
		return reply{}, errNotChat
	}
	choice := response.Choices[0]
	got := reply{text: choice.Message.Content, promptTokens: response.Usage.PromptTokens, answerTokens: response.Usage.CompletionTokens}
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			got.text += part.Text
		}
	}
	switch choice.FinishReason {
	case openai.FinishReasonLength, "model_length": // The second is Mistral's.
		got.cutOff = true
	case openai.FinishReasonContentFilter, "error":
		got.text = ""
	default:
	}
	return got, nil
}

func (s *server) defaultModel(ctx context.Context) (string, error) {
	if _, deployment, ok := strings.Cut(s.base.Path, "/openai/deployments/"); ok { // Azure
		return deployment, nil
	}
	list, err := s.api.ListModels(ctx)
	switch {
	case web.Status(err) == http.StatusNotFound || (err == nil && (len(list.Models) == 0 || list.Models[0].ID == "")):
		return "", fmt.Errorf("%s%s lists no models; check the address, or name the LLM model to use", s.base.Host, s.base.Path)
	case err != nil:
		return "", s.explain(err)
	case len(list.Models) > 1:
		return "", fmt.Errorf("%s offers %d models, such as %s; name the LLM model to use", s.base.Host, len(list.Models), list.Models[0].ID)
	}
	return list.Models[0].ID, nil
}

var errNotChat = errors.New("the LLM server's reply is not a chat completion; check the address, which usually ends in /v1")

// explain adds the server's own words, and what to do, to a failure.
func (s *server) explain(err error) error {
	status, refused := errors.AsType[*web.StatusError](err)
	if !refused {
		// Transport errors come wrapped, so a bare end of input is the JSON decoder's.
		if errors.As(err, new(*json.SyntaxError)) || errors.As(err, new(*json.UnmarshalTypeError)) || err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint
			return errNotChat
		}
		return err
	}
	if complaint := s.complaint(status.Body); complaint != "" {
		err = fmt.Errorf("%w: %s", err, complaint)
	}
	switch status.Code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w; set $%s to this server's key", err, s.keyVariable)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check the server's address and the model's name", err)
	case http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w: %w", ErrTooLong, err)
	}
	return markTooLong(err)
}

// No status sets a long prompt apart from other bad requests.
var tooLong = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)context[ _](length|size|window)|(prompt|input) is too long|maximum (number of tokens|model length)`)
})

func markTooLong(err error) error {
	if tooLong().MatchString(err.Error()) {
		return fmt.Errorf("%w: %w", ErrTooLong, err)
	}
	return err
}

// complaint returns the words of an error in a body, on one line and without the key.
func (s *server) complaint(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return ""
	}
	words := strings.Join(causes(value), ": ")
	if s.key != "" {
		words = strings.ReplaceAll(words, s.key, "(key)")
	}
	return oneLine(words)
}

// causes follows the fields in which servers nest an error's words.
func causes(value any) (words []string) {
	switch value := value.(type) {
	case string:
		var inner map[string]any
		if json.Unmarshal([]byte(value), &inner) == nil { // OpenRouter passes on the provider's whole body.
			return causes(inner)
		}
		return []string{value}
	case []any: // Gemini
		if len(value) > 0 {
			return causes(value[0])
		}
	case map[string]any:
		if choices, ok := value["choices"].([]any); ok && len(choices) > 0 {
			choice, _ := choices[0].(map[string]any)
			return causes(choice["error"])
		}
		for _, field := range []string{"error", "message", "detail", "msg", "metadata", "raw"} {
			words = append(words, causes(value[field])...)
		}
	}
	return words
}

func oneLine(text string) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}
