package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"

	"qtr/internal/web"
)

const (
	// thinkingTokens is the room that a reasoning model gets beyond its answer.
	thinkingTokens = 4096
	// topTokens is the most alternatives that OpenAI and Ollama list.
	topTokens = 20
)

type question struct {
	Prompt
	maxTokens int
	logprobs  bool
}

type answer struct {
	text string
	// tokens are those of text. They are absent where the server gives none or the model reasoned first.
	tokens []openai.LogProb
}

// A dialect is what a server has shown to need. Servers differ, and none says how beforehand.
type dialect struct {
	// completionTokens sends max_completion_tokens, which OpenAI's reasoning models require and Ollama ignores.
	completionTokens                  bool
	thinks, noLogprobs, noTemperature bool
}

var errThinking = fmt.Errorf("%w: it spent its tokens on reasoning; choose a model that reasons less", errPrompt)

// adapted returns the dialect that a failure asks for.
func (d dialect) adapted(err error) dialect {
	complaint := ""
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		// OpenAI refuses logprobs with 403, and servers built on FastAPI refuse a field with 422.
		if status.Code == http.StatusBadRequest || status.Code == http.StatusForbidden || status.Code == http.StatusUnprocessableEntity {
			complaint = strings.ToLower(string(status.Body))
		}
	}
	switch {
	case errors.Is(err, errThinking):
		d.thinks = true
	case !d.completionTokens && (errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) || strings.Contains(complaint, "max_completion_tokens") && !strings.Contains(complaint, "context")):
		d.completionTokens, d.thinks = true, true
	case !d.noLogprobs && (errors.Is(err, openai.ErrReasoningModelLimitationsLogprobs) || errors.Is(err, openai.ErrReasoningSamplingUnsupported) || strings.Contains(complaint, "logprob")):
		d.noLogprobs = true
	case strings.Contains(complaint, "temperature"):
		d.noTemperature = true
	}
	return d
}

// negotiate asks until the server accepts the form of the request. Each round sets a flag, so it ends.
func (c *Client) negotiate(ctx context.Context, model string, q question) (answer, error) {
	c.mu.Lock()
	spoken := c.dialect
	c.mu.Unlock()
	for {
		reply, err := c.send(ctx, model, q, spoken)
		if err == nil {
			c.mu.Lock()
			c.dialect = spoken
			c.mu.Unlock()
			return reply, nil
		}
		next := spoken.adapted(err)
		if next == spoken {
			return answer{}, c.explain(err)
		}
		spoken = next
	}
}

func (c *Client) send(ctx context.Context, model string, q question, d dialect) (answer, error) {
	request := openai.ChatCompletionRequest{Model: model, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: q.System},
		{Role: openai.ChatMessageRoleUser, Content: q.User},
	}}
	if d.thinks {
		q.maxTokens += thinkingTokens
	}
	if d.completionTokens {
		request.MaxCompletionTokens = q.maxTokens
	} else {
		request.MaxTokens = q.maxTokens //nolint:staticcheck // Ollama reads only this field.
	}
	if q.logprobs && !d.noLogprobs && !d.thinks {
		request.LogProbs, request.TopLogProbs = true, topTokens
	}
	response, err := c.api(!d.noTemperature).CreateChatCompletion(ctx, request)
	if err != nil {
		return answer{}, err
	}
	c.count(func(u *Usage) {
		u.PromptTokens += response.Usage.PromptTokens
		u.AnswerTokens += response.Usage.CompletionTokens
	})
	if len(response.Choices) == 0 {
		return answer{}, errNotChat
	}
	return answerOf(response.Choices[0])
}

func answerOf(choice openai.ChatCompletionChoice) (answer, error) {
	text := strings.TrimSpace(choice.Message.Content)
	reasoned := choice.Message.ReasoningContent != ""
	if _, conclusion, closed := strings.Cut(text, "</think>"); closed || strings.HasPrefix(text, "<think>") {
		text, reasoned = strings.TrimSpace(conclusion), true
	}
	switch {
	case text == "" && choice.FinishReason == openai.FinishReasonLength:
		return answer{}, errThinking
	case text == "" || choice.FinishReason == openai.FinishReasonContentFilter:
		return answer{}, fmt.Errorf("%w: its reply is empty or was withheld", errPrompt)
	case choice.LogProbs == nil || reasoned:
		return answer{text: text}, nil
	}
	return answer{text, choice.LogProbs.Content}, nil
}

func (c *Client) onlyModel(ctx context.Context) (string, error) {
	list, err := c.api(false).ListModels(ctx)
	switch {
	case web.Status(err) == http.StatusNotFound || (err == nil && (len(list.Models) == 0 || list.Models[0].ID == "")):
		return "", fmt.Errorf("%s lists no models; check the address, or name one with --llm-model", c.base.Redacted())
	case err != nil:
		return "", c.explain(err)
	case len(list.Models) > 1:
		return "", fmt.Errorf("%s offers %d models, such as %s; choose one with --llm-model", c.base.Host, len(list.Models), list.Models[0].ID)
	}
	return list.Models[0].ID, nil
}

var errNotChat = errors.New("the LLM server's reply is not a chat completion; check the address, which usually ends in /v1")

// explain adds the server's own words, and what to do, to a failure.
func (c *Client) explain(err error) error {
	status, refused := errors.AsType[*web.StatusError](err)
	if !refused {
		// Transport errors come wrapped, so a bare end of input is the JSON decoder's.
		if errors.As(err, new(*json.SyntaxError)) || errors.As(err, new(*json.UnmarshalTypeError)) || err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint
			return errNotChat
		}
		return err
	}
	var body openai.ErrorResponse
	if json.Unmarshal(status.Body, &body) == nil && body.Error != nil {
		message := body.Error.Message
		if c.config.Key != "" {
			message = strings.ReplaceAll(message, c.config.Key, "(key)")
		}
		err = fmt.Errorf("%w: %.200s", err, strings.Join(strings.Fields(message), " "))
	}
	switch status.Code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w; set QTR_LLM_KEY to this server's key", err)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check --llm and --llm-model", err)
	}
	return err
}

func (c *Client) api(greedy bool) *openai.Client {
	config := openai.DefaultConfig(c.config.Key)
	config.BaseURL = c.base.String()
	config.HTTPClient = transport{web.Client{Timeout: c.config.Timeout, MaxBytes: 16 << 20}, greedy}
	return openai.NewClientWithConfig(config)
}

// A transport carries go-openai's requests. If greedy, it adds the temperature
// of 0 that the library leaves out, which servers would replace with about 1.
type transport struct {
	web    web.Client
	greedy bool
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	if t.greedy {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		body = bytes.Replace(body, []byte("{"), []byte(`{"temperature":0,`), 1)
		request.ContentLength = int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return t.web.Do(request)
}
