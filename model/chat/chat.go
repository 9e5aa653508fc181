// Package chat asks a language model on any OpenAI-compatible server, within a budget, and caches its answers.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"qtr/internal/cache"
	"qtr/internal/web"
)

// The defaults of a Config.
const (
	DefaultParallel = 4
	DefaultTimeout  = 2 * time.Minute
)

// ErrBudget reports that every call which the user allowed has been made.
var ErrBudget = errors.New("the budget of LLM calls is spent; raise --llm-budget")

// A Config says whom to ask, and how much.
type Config struct {
	// URL is the API's base, such as http://localhost:11434/v1. A bare host gets "/v1".
	URL string
	// Model may be empty if the server offers only one.
	Model string
	Key   string
	// Budget is the most prompts to send; 0 means no limit. Cached answers and retries are free.
	Budget int
	// Parallel is the most calls under way at once.
	Parallel int
	// Timeout bounds one call.
	Timeout time.Duration
	// Reasoning starts with max_completion_tokens and room to think, where
	// the client would otherwise learn the need from the server's first answer.
	Reasoning bool
}

// A Prompt holds our instructions in System, and the data and question in User.
type Prompt struct{ System, User string }

// Usage counts a client's work so far.
type Usage struct {
	Calls, Cached, Failed      int
	PromptTokens, AnswerTokens int
}

// A Client is safe for concurrent use.
type Client struct {
	config Config
	base   *url.URL
	slots  chan struct{}
	// naming guards config.Model.
	naming sync.Mutex

	mu      sync.Mutex
	dialect dialect
	usage   Usage
	outage  outage
}

// New checks the configuration. It contacts nobody.
func New(config Config) (*Client, error) {
	base, err := web.ParseURL(config.URL)
	if err != nil {
		return nil, fmt.Errorf("the LLM server is %w, such as http://localhost:11434/v1", err)
	}
	base.Path = cmp.Or(strings.TrimSuffix(base.Path, "/chat/completions"), "/v1")
	if config.Budget < 0 || config.Parallel < 0 || config.Timeout < 0 {
		return nil, errors.New("the LLM's budget, calls at once and timeout cannot be negative")
	}
	config.Parallel, config.Timeout = cmp.Or(config.Parallel, DefaultParallel), cmp.Or(config.Timeout, DefaultTimeout)
	return &Client{
		config: config, base: base, slots: make(chan struct{}, config.Parallel),
		dialect: dialect{completionTokens: config.Reasoning, thinks: config.Reasoning},
	}, nil
}

// Parallel returns how many callers it takes to keep the client busy.
func (c *Client) Parallel() int { return c.config.Parallel }

// Usage returns the work done so far.
func (c *Client) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

// Model returns the model's name, which it asks of the server if none was configured.
func (c *Client) Model(ctx context.Context) (string, error) {
	c.naming.Lock()
	defer c.naming.Unlock()
	if c.config.Model != "" {
		return c.config.Model, nil
	}
	err := c.guard(ctx, func() (err error) {
		c.config.Model, err = c.onlyModel(ctx)
		return err
	})
	return c.config.Model, err
}

// Complete returns the model's answer of at most maxTokens tokens, less any reasoning.
func (c *Client) Complete(ctx context.Context, prompt Prompt, maxTokens int) (string, error) {
	return ask(ctx, c, question{prompt, maxTokens, false}, func(a answer) (string, error) { return a.text, nil })
}

// YesNo returns the probability that the model answers yes rather than no.
// Any other answer is an error.
func (c *Client) YesNo(ctx context.Context, prompt Prompt) (float64, error) {
	const roomForMarkup = 4 // As in "**Yes**".
	return ask(ctx, c, question{prompt, roomForMarkup, true}, probabilityOfYes)
}

const answers = cache.Store("llm")

// ask caches only what read accepts, so a failure is never remembered as an answer.
func ask[T any](ctx context.Context, c *Client, q question, read func(answer) (T, error)) (value T, err error) {
	defer func() {
		if err != nil && ctx.Err() == nil {
			c.count(func(u *Usage) { u.Failed++ })
		}
	}()
	model, err := c.Model(ctx)
	if err != nil {
		return value, err
	}
	key := cache.Key("1", c.base.String(), model, q.System, q.User, strconv.Itoa(q.maxTokens), strconv.FormatBool(q.logprobs))
	if answers.GetJSON(key, &value) {
		c.count(func(u *Usage) { u.Cached++ })
		return value, nil
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	var reply answer
	if err = c.guard(ctx, func() (err error) {
		if err = c.spend(); err == nil {
			reply, err = c.negotiate(ctx, model, q)
		}
		return err
	}); err != nil {
		return value, err
	}
	if value, err = read(reply); err == nil {
		answers.PutJSON(key, value)
	}
	return value, err
}

func (c *Client) count(change func(*Usage)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.usage)
}

func (c *Client) spend() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.Budget > 0 && c.usage.Calls >= c.config.Budget {
		return ErrBudget
	}
	c.usage.Calls++
	return nil
}
