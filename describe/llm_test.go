package describe

import (
	"testing"

	"qtr/data/patch"
	"qtr/internal/chattest"
)

func TestLLMGivesOneParagraph(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	p, _ := patch.Parse([]byte("@@ -1 +1 @@\n-a\n+b\n"))
	for answer, want := range map[string]string{
		"Replace a\nwith b.\n\nHope that helps!":   "Replace a with b.",
		"It does this:\n\nreplace a.\n```\nb\n```": "It does this: replace a.",
		"...": "",
	} {
		server := chattest.New(t, func(chattest.Request) chattest.Reply { return chattest.Reply{Text: answer} })
		if got, err := LLM(t.Context(), server.Client(t), p); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", answer, got, err)
		}
	}
}
