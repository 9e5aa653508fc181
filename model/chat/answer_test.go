package chat

import (
	"encoding/json"
	"testing"

	"github.com/sashabaranov/go-openai"
)

func FuzzAnswer(f *testing.F) {
	f.Add(`{"message":{"content":"<think>no</think> **Yes**"},"finish_reason":"length"}`)
	f.Add(`{"message":{"content":"No"},"logprobs":{"content":[{"token":"**"},{"token":"No","top_logprobs":[{"token":"Ġno","logprob":-0.1},{"token":"Yes","logprob":-3}]}]}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var choice openai.ChatCompletionChoice
		if json.Unmarshal([]byte(reply), &choice) != nil {
			return
		}
		if answer, err := answerOf(choice); err == nil {
			if p, err := probabilityOfYes(answer); err == nil && !(0 < p && p < 1) {
				t.Errorf("a probability of %v", p)
			}
		}
	})
}
