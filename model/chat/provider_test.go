package chat

import (
	"strings"
	"testing"
)

func TestEachKeyGoesToItsProviderAlone(t *testing.T) {
	keys := []string{"OPENAI_API_KEY=openai", "ANTHROPIC_API_KEY=anthropic", "GOOGLE_API_KEY=google", "OPENROUTER_API_KEY=router "}
	for _, test := range []struct{ server, variable, address, key string }{
		{"openai", "QTR_LLM_KEY=own", "https://api.openai.com/v1", "openai"},
		{"anthropic", "", "https://api.anthropic.com/v1", "anthropic"},
		{"gemini", "", "https://generativelanguage.googleapis.com/v1beta/openai", "google"},
		{"gemini", "GEMINI_API_KEY=gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini"},
		{"OpenRouter", "", "https://openrouter.ai/api/v1", "router"},
		{"ollama", "", "http://127.0.0.1:11434/v1", ""},
		{"ollama", "OLLAMA_HOST=gpu.example", "http://gpu.example:11434/v1", ""},
		{"ollama", "OLLAMA_HOST=:9", "http://127.0.0.1:9/v1", ""},
		{"ollama", "OLLAMA_HOST=https://gpu.example/", "https://gpu.example/v1", ""},
		{"anthropic", "ANTHROPIC_BASE_URL=https://gate.example/a", "https://gate.example/a/v1", "anthropic"},
		{"https://api.openai.com", "", "https://api.openai.com/v1", "openai"},
		{"https://api.openai.com", "OPENAI_BASE_URL=https://gate.example", "https://api.openai.com/v1", ""},
		{"http://api.openai.com", "", "http://api.openai.com/v1", ""},
		{"https://api.openai.com.example", "", "https://api.openai.com.example/v1", ""},
		{"https://gate.example/x", "QTR_LLM_KEY=own", "https://gate.example/x", "own"},
	} {
		e, err := endpointOf(Config{URL: test.server, Model: "m", Environ: append([]string{test.variable}, keys...)})
		if err != nil || e.base.String() != test.address || e.key != test.key {
			t.Errorf("%+v: got %v with key %q, %v", test, e.base, e.key, err)
		}
	}
}

func TestWhatIsMissingIsSaidBeforeAnyCall(t *testing.T) {
	for want, config := range map[string]Config{
		"needs a key in $ANTHROPIC_API_KEY": {URL: "anthropic", Model: "m", Environ: []string{"OPENAI_API_KEY=k"}},
		"name the LLM model":                {URL: "openai", Environ: []string{"OPENAI_API_KEY=k"}},
		"nor one of openai, anthropic":      {URL: "llama3"},
		"not both":                          {URL: "ollama", Command: "cat"},
		"cannot be run":                     {Command: "./no-such-program"},
		"cannot be read":                    {Command: "cat 'a"},
		"without a shell":                   {Command: "cat | cat"},
		"is empty":                          {Command: " "},
		"at least 2048":                     {Command: "cat", Context: 100},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOllamasPortHasItsSmallContext(t *testing.T) {
	for address, want := range map[string]int{"ollama": 3072, "http://gpu.example:11434/v1": 3072, "http://gpu.example:8080": 24576} {
		if client, err := New(Config{URL: address}); err != nil || client.Room() != want {
			t.Errorf("%s: got %+v, %v", address, client, err)
		}
	}
}

func TestOnlyACountThatIsTooLowShowsACut(t *testing.T) {
	prompt := Prompt{User: strings.Repeat("a", 20_000)}
	for counted, want := range map[int]bool{0: false, 100: false, 2048: true, 2500: true, 3500: false, 4095: true, 5000: false, 8192: false} {
		if wasCut(prompt, counted) != want {
			t.Errorf("%d tokens: want %v", counted, want)
		}
	}
}
