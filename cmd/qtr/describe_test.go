package main

import (
	"net/http"
	"strings"
	"testing"

	"qtr/internal/chattest"
	"qtr/qa"
)

// agreeableLLM describes every patch alike, and judges it with the given probability.
func agreeableLLM(t *testing.T, probability float64) *chattest.Server {
	t.Helper()
	return chattest.New(t, func(request chattest.Request) chattest.Reply {
		if strings.Contains(request.User, "StringIndexOutOfBoundsException") {
			return chattest.Yes(probability)
		}
		return chattest.Reply{Text: "Reject blank text."}
	})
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
		{diff, []string{"--llm", llm.URL}, qa.FromLLM, "Reject blank text."},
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

func TestJudgeMovesTheScoreAndItsFailureDoesNot(t *testing.T) {
	diff := contentOf(t, exampleFix)
	alone := scoreExample(t, diff)
	yes, no := scoreExample(t, diff, "--llm", agreeableLLM(t, 0.9).URL), scoreExample(t, diff, "--llm", agreeableLLM(t, 0.1).URL)
	if yes.Score <= no.Score || yes.Description != "Reject blank text." || !strings.Contains(no.Reasons[0].Text, "LLM judge") || no.Reasons[0].Effect >= 0 {
		t.Errorf("yes: %+v\nno: %+v", yes, no)
	}
	broken := chattest.New(t, func(chattest.Request) chattest.Reply {
		return chattest.Reply{Status: http.StatusUnauthorized, Text: "bad key"}
	})
	if got := scoreExample(t, diff, "--llm", broken.URL); got.Score != alone.Score || len(got.Warnings) != 2 {
		t.Errorf("a failing LLM gave %+v, want the score %v and two warnings", got, alone.Score)
	}
}
