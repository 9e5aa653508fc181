package main

import (
	"strings"
	"testing"

	"qtr/internal/chattest"
	"qtr/qa"
)

// agreeableLLM describes every patch alike, and gives each the same probability.
func agreeableLLM(t *testing.T, probability float64) *chattest.Server {
	t.Helper()
	return chattest.New(t, chattest.Reviewer(func(string) float64 { return probability }))
}

func TestDescribeSources(t *testing.T) {
	llm, diff := agreeableLLM(t, 0.5), contentOf(t, exampleFix)
	// Keys and addresses in the environment must not send code anywhere.
	t.Setenv("OPENAI_API_KEY", "key")
	t.Setenv("OPENAI_BASE_URL", llm.URL)
	mail := "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Check for blanks\n\n---\n" + diff
	for _, test := range []struct {
		stdin  string
		flags  []string
		source qa.Author
		want   string
	}{
		{diff, nil, qa.FromBuiltin, "In Durations.parse, "},
		{mail, nil, qa.FromMessage, "Check for blanks"},
		{mail, []string{"--reverse"}, qa.FromBuiltin, "remove"},
		{mail, []string{"--message", "Mine", "--llm", llm.URL}, qa.FromMessage, "Mine"},
		{diff, []string{"--llm", llm.URL}, qa.FromLLM, chattest.Description},
	} {
		if len(llm.Requests()) > 0 {
			t.Fatal("the LLM was asked before it was needed")
		}
		got := qtrJSON[qa.Description](t, test.stdin, append([]string{"describe", "--patch", "-"}, test.flags...)...)
		if got.Source != test.source || !strings.Contains(got.Text, test.want) || got.Added+got.Removed != 3 {
			t.Errorf("%v: %+v, want %q from %s", test.flags, got, test.want, test.source)
		}
	}
}
