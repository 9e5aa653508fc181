package chat

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"qtr/internal/web"
)

// ownKey is the variable with the key for whichever server the user names.
const ownKey = "QTR_LLM_KEY"

// hostedContext is what the hosted providers' current models hold, at the least.
const hostedContext = 128_000

// Ollama may default to a small context, which no request can raise.
const ollamaPort, ollamaContext = "11434", 4096

// A provider is a service that users may give by name.
type provider struct {
	name, address string
	// moved is the variable with which the provider's own clients are sent elsewhere, and suffix what it leaves out.
	moved, suffix string
	// keys are the variables that may hold its key.
	keys []string
	// local marks a server of the user's, which needs no key and may have a single model.
	local   bool
	context int
	// completionTokens is true if it wants max_completion_tokens in place of max_tokens.
	completionTokens bool
}

var providers = []provider{
	{name: "openai", address: "https://api.openai.com/v1", moved: "OPENAI_BASE_URL", keys: []string{"OPENAI_API_KEY"}, context: hostedContext, completionTokens: true},
	{name: "anthropic", address: "https://api.anthropic.com/v1", moved: "ANTHROPIC_BASE_URL", suffix: "/v1", keys: []string{"ANTHROPIC_API_KEY"}, context: hostedContext},
	{name: "gemini", address: "https://generativelanguage.googleapis.com/v1beta/openai", moved: "GOOGLE_GEMINI_BASE_URL", suffix: "/v1beta/openai", keys: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, context: hostedContext},
	{name: "openrouter", address: "https://openrouter.ai/api/v1", keys: []string{"OPENROUTER_API_KEY"}, context: hostedContext},
	{name: "ollama", address: "http://127.0.0.1:" + ollamaPort, moved: "OLLAMA_HOST", suffix: "/v1", keys: []string{"OLLAMA_API_KEY"}, local: true, context: ollamaContext},
}

// Providers lists the names that may stand for a server's address.
func Providers() []string {
	names := make([]string, len(providers))
	for i, p := range providers {
		names[i] = p.name
	}
	return names
}

// An endpoint is a server, with the key that may go to it.
type endpoint struct {
	provider
	base *url.URL
	// keyVariable is where key came from, or where one should be put.
	key, keyVariable string
}

// endpointOf resolves a provider's name or an address. Providers' keys are often
// set for other programs, so each goes only to the server that those would send it to.
func endpointOf(config Config) (endpoint, error) {
	if i := slices.Index(Providers(), strings.ToLower(config.URL)); i >= 0 {
		return providers[i].endpoint(config)
	}
	base, err := parseBase(config.URL)
	if err != nil {
		return endpoint{}, fmt.Errorf("the LLM server is %w, nor one of %s", err, strings.Join(Providers(), ", "))
	}
	e := endpoint{base: base}
	for _, p := range providers {
		if home, err := p.base(config.Environ); err == nil && web.SameOrigin(base, home) {
			e.provider = p
			break
		}
	}
	if e.context == 0 && base.Port() == ollamaPort {
		e.context = ollamaContext
	}
	e.key, e.keyVariable = firstSet(config.Environ, append([]string{ownKey}, e.keys...)...)
	return e, nil
}

func (p provider) endpoint(config Config) (endpoint, error) {
	base, err := p.base(config.Environ)
	if err != nil {
		return endpoint{}, fmt.Errorf("$%s is %w", p.moved, err)
	}
	e := endpoint{provider: p, base: base}
	e.key, e.keyVariable = firstSet(config.Environ, append(slices.Clone(p.keys), ownKey)...)
	switch elsewhere, _ := firstSet(config.Environ, p.moved); {
	case p.local || elsewhere != "":
	case e.key == "":
		return endpoint{}, fmt.Errorf("%s needs a key in $%s", p.name, e.keyVariable)
	case config.Model == "":
		return endpoint{}, fmt.Errorf("%s has many models; name the LLM model to use", p.name)
	}
	return e, nil
}

func (p provider) base(environ []string) (*url.URL, error) {
	address, _ := firstSet(environ, p.moved)
	if address == "" {
		return parseBase(p.address)
	}
	if p.local && !strings.Contains(address, "://") { // Ollama takes a host, with or without a port.
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort(strings.Trim(address, "[]"), ollamaPort)
		}
		if strings.HasPrefix(address, ":") {
			address = "127.0.0.1" + address
		}
		address = "http://" + address
	}
	return parseBase(strings.TrimSuffix(strings.TrimRight(address, "/"), p.suffix) + p.suffix)
}

func parseBase(address string) (*url.URL, error) {
	base, err := web.ParseURL(address)
	if err == nil {
		base.Path = cmp.Or(strings.TrimSuffix(base.Path, "/chat/completions"), "/v1")
	}
	return base, err
}

// firstSet returns the value and name of the first variable that has a value, or else the first name.
func firstSet(environ []string, names ...string) (value, name string) {
	for _, name := range names {
		for _, entry := range environ {
			if value, ok := strings.CutPrefix(entry, name+"="); ok && name != "" && strings.TrimSpace(value) != "" {
				return strings.TrimSpace(value), name
			}
		}
	}
	return "", names[0]
}
