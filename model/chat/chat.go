// Package chat asks a language model, on an OpenAI-compatible server or through a program,
// within a budget, and caches its answers.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"time"

	"qtr/internal/cache"
)

// The defaults of a Config.
const (
	DefaultParallel = 4
	DefaultTimeout  = 5 * time.Minute
	DefaultContext  = 32768
)

const (
	// minContext leaves room for instructions, a short report, a few hunks and the answer.
	minContext = 2048
	// maxAnswerBytes bounds what a server or a program may send back.
	maxAnswerBytes = 16 << 20
)

var (
	// ErrBudget reports that every call which the user allowed has been made.
	ErrBudget = errors.New("the budget of LLM calls is spent")
	// ErrTooLong reports a prompt that the server refused or cut. A shorter one may pass.
	ErrTooLong = errors.New("the prompt does not fit the LLM's context")
	// ErrAnswer reports an answer that is empty, cut off or not what was asked for.
	ErrAnswer = errors.New("the LLM's answer cannot be used")
)

// A Config says whom to ask, and how much. It needs either URL or Command.
type Config struct {
	// URL is a provider's name, or an API's base such as http://localhost:8080/v1. A bare host gets "/v1".
	URL string
	// Command is a program with its arguments, quoted as for a shell, that reads a prompt and prints the answer.
	Command string
	// Model may be empty for a program, and for a server that offers only one.
	Model string
	// Environ, in the form of os.Environ, holds keys and providers' addresses. A program inherits it, less qtr's secrets.
	Environ []string
	// Budget is the most prompts to send; 0 means no limit. Cached answers are free.
	Budget int
	// Parallel is the most calls under way at once.
	Parallel int
	// Timeout bounds one call.
	Timeout time.Duration
	// Context is how many tokens the model holds, prompt and answer together.
	Context int
	// MaxTokens bounds an answer with its reasoning; 0 leaves that to the server.
	MaxTokens int
	// Reasoning sends that bound as max_completion_tokens, which OpenAI's reasoning models require.
	Reasoning bool
}

// A Prompt holds our instructions in System, and the data and question in User.
type Prompt struct{ System, User string }

// Usage counts a client's work so far.
type Usage struct {
	// Calls counts prompts sent, Cached those answered from the cache, and Failed questions left without an answer.
	Calls, Cached, Failed      int
	PromptTokens, AnswerTokens int
	// Estimated is true if some tokens were counted from bytes, because the model's side gave no count.
	Estimated bool
}

// A backend carries one prompt to a model.
type backend interface {
	// address tells this backend's cached answers from those of others.
	address() string
	// defaultModel names the model that answers if none is configured.
	defaultModel(ctx context.Context) (string, error)
	send(ctx context.Context, model string, prompt Prompt) (reply, error)
}

type reply struct {
	text                       string
	cutOff                     bool
	promptTokens, answerTokens int
}

// A Client is safe for concurrent use.
type Client struct {
	config  Config
	backend backend
	slots   chan struct{}
	// naming guards config.Model.
	naming sync.Mutex

	mu     sync.Mutex
	usage  Usage
	outage outage
}

// New checks the configuration. It contacts nobody.
func New(config Config) (*Client, error) {
	switch {
	case config.URL != "" && config.Command != "":
		return nil, errors.New("give an LLM server or an LLM command, not both")
	case config.Budget < 0 || config.Parallel < 0 || config.Timeout < 0 || config.MaxTokens < 0:
		return nil, errors.New("the LLM's budget, calls at once, timeout and tokens cannot be negative")
	case config.Context != 0 && config.Context < minContext:
		return nil, fmt.Errorf("the LLM's context must hold at least %d tokens", minContext)
	}
	config.Parallel, config.Timeout = cmp.Or(config.Parallel, DefaultParallel), cmp.Or(config.Timeout, DefaultTimeout)
	open := newServer
	if config.Command != "" {
		open = newProgram
	}
	backend, usualContext, err := open(config)
	if err != nil {
		return nil, err
	}
	config.Context = cmp.Or(config.Context, usualContext, DefaultContext)
	return &Client{config: config, backend: backend, slots: make(chan struct{}, config.Parallel)}, nil
}

// Parallel returns how many callers it takes to keep the client busy.
func (c *Client) Parallel() int { return c.config.Parallel }

// Room returns how many tokens a prompt may take. The rest of the context is left for the answer.
func (c *Client) Room() int { return c.config.Context - c.config.Context/4 }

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
		c.config.Model, err = c.backend.defaultModel(ctx)
		return err
	})
	return c.config.Model, err
}

const answers = cache.Store("llm")

// Ask returns what read makes of the model's answer, which comes without any reasoning before it.
// An answer that is empty, cut off or refused by read is asked for again once, and then fails
// with ErrAnswer. Only an answer that read accepts is cached.
func Ask[T any](ctx context.Context, c *Client, prompt Prompt, read func(answer string) (T, error)) (T, error) {
	var value T
	err := c.ask(ctx, prompt, func(answer string) error {
		accepted, err := read(answer)
		if err == nil {
			value = accepted
		}
		return err
	})
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrTooLong) {
		c.count(func(u *Usage) { u.Failed++ })
	}
	return value, err
}

func (c *Client) ask(ctx context.Context, prompt Prompt, accept func(string) error) error {
	model, err := c.Model(ctx)
	if err != nil {
		return err
	}
	key := cache.Key("2", c.backend.address(), model, prompt.System, prompt.User)
	if answer, ok := answers.Get(key); ok && accept(string(answer)) == nil {
		c.count(func(u *Usage) { u.Cached++ })
		return nil
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var fault error
	for range 2 {
		got, err := c.call(ctx, model, prompt)
		if err != nil && fault != nil {
			return fmt.Errorf("%w: %w; on asking again: %w", ErrAnswer, fault, err)
		} else if err != nil {
			return err
		}
		var answer string
		if answer, fault = got.conclusion(); fault == nil {
			fault = accept(answer)
		}
		if fault == nil {
			answers.Put(key, []byte(answer))
			return nil
		}
		// The same prompt would get the same answer from a server that does not sample.
		prompt.User += "\n\nYour last answer could not be used. Be brief, and answer in exactly the form that is asked for."
	}
	return fmt.Errorf("%w: %w", ErrAnswer, fault)
}

// call sends one prompt, if the budget allows.
func (c *Client) call(ctx context.Context, model string, prompt Prompt) (got reply, err error) {
	if err = c.guard(ctx, func() (err error) {
		if err = c.spend(); err == nil {
			got, err = c.backend.send(ctx, model, prompt)
		}
		return err
	}); err != nil {
		return reply{}, err
	}
	c.count(func(u *Usage) {
		u.PromptTokens += cmp.Or(got.promptTokens, Tokens(prompt.System)+Tokens(prompt.User))
		u.AnswerTokens += cmp.Or(got.answerTokens, Tokens(got.text))
		u.Estimated = u.Estimated || got.promptTokens == 0
	})
	if wasCut(prompt, got.promptTokens) {
		return reply{}, fmt.Errorf("%w: the server read only %d tokens of it", ErrTooLong, got.promptTokens)
	}
	return got, nil
}

// wasCut reports whether a server counted too few tokens to have read a whole prompt. Ollama cuts one
// to its context without a word. Text has about four bytes a token, and contexts are mostly powers of two.
func wasCut(prompt Prompt, counted int) bool {
	const slack = 8
	bytesPerCounted := float64(len(prompt.System)+len(prompt.User)) / float64(counted)
	isRound := bits.Len(uint(counted+slack)) > bits.Len(uint(counted-slack))
	return counted+slack >= minContext && (bytesPerCounted > 7 || isRound && bytesPerCounted > 4.5)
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
