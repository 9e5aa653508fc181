package main

import (
	"strings"
	"testing"

	"qtr/internal/chattest"
	"qtr/qa"
)

func TestCodeAndKeysLeaveOnlyWhenAsked(t *testing.T) {
	server := chattest.New(t, func(chattest.Request) chattest.Reply { return chattest.Reply{Text: "Words of the model."} })
	t.Setenv("QTR_LLM_KEY", "")
	t.Setenv("OPENAI_API_KEY", "openai")
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("QTR_CACHE", t.TempDir())
	if got := qtr(t, "", "describe", "--patch", exampleFix); got.status != 0 || len(server.Requests()) > 0 {
		t.Fatalf("without --llm: got %+v and %d requests", got, len(server.Requests()))
	}
	for i, test := range []struct{ variable, value, want string }{
		{"OPENAI_BASE_URL", server.URL, "Bearer openai"},
		{"OPENAI_BASE_URL", "", ""},
		{"QTR_LLM_KEY", "own", "Bearer own"},
	} {
		t.Setenv("QTR_CACHE", t.TempDir())
		t.Setenv(test.variable, test.value)
		got := qtr(t, "", "describe", "--patch", exampleFix, "--llm", server.URL)
		if !strings.Contains(got.stdout, "Words of the model.") || !strings.Contains(got.stderr, "LLM calls: 1 made") {
			t.Fatalf("got %+v", got)
		}
		if key := server.Requests()[i].Header.Get("Authorization"); key != test.want {
			t.Errorf("%s=%s: the server got %q", test.variable, test.value, key)
		}
	}
	if got := qtr(t, "", "describe", "--patch", exampleFix, "--llm", "llama3"); got.status != statusUsage {
		t.Errorf("a model's name as the server: got %+v", got)
	}
}

func TestAProgramReviews(t *testing.T) {
	const body = `sed -n 's/^<candidate id=\(.*\)>$/{"candidates": [{"id": \1, "probability": 0.03, "reason": "No."}]}/p'`
	command := "sh " + tempFile(t, "review.sh", body)
	args := []string{"--llm-command", command, "--llm-weight", "1"}
	if got := scoreExample(t, contentOf(t, exampleFix), args...); got.Review == nil || got.Review.Reason != "No." || got.Verdict != qa.Drop {
		t.Errorf("got %+v", got)
	}
	// It answers for one of the test's six candidates.
	if got := qtr(t, "", "doctor", "--llm-command", command); !strings.Contains(got.stdout, "did not finish the built-in test") || !strings.Contains(got.stderr, "LLM calls: 2 made (about") {
		t.Errorf("got %+v", got)
	}
}

func TestDoctorShowsTheGrade(t *testing.T) {
	if got := qtr(t, "", "doctor", "--llm", agreeableLLM(t, 0.1).URL); !strings.Contains(got.stdout, "test-model judged 14 of 24 patches rightly in the built-in test, so its reviews have weight 0") {
		t.Errorf("got %+v", got)
	}
}

func TestLLMFlagsAreChecked(t *testing.T) {
	for line, want := range map[string]string{
		"--llm-weight 1":                           "name the LLM",
		"--llm-command cat --llm-weight 2":         "from 0 to 1",
		"--llm-command cat --llm-weight NaN":       "from 0 to 1",
		"--llm-command cat --llm http://a.invalid": "not both",
	} {
		got := qtr(t, "A title", append([]string{"score", "--bug", "-", "--patch", exampleFix}, strings.Fields(line)...)...)
		if got.status != statusUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}
