package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var errCutOff = errors.New("it is cut off; allow the model more tokens or a larger context")

// conclusion returns the text that follows any reasoning.
func (r reply) conclusion() (string, error) {
	text := strings.TrimSpace(r.text)
	// Where the chat template opens the tag, the reply only closes it.
	if _, after, closed := strings.Cut(text, "</think>"); closed {
		text = strings.TrimSpace(after)
	}
	switch {
	case r.cutOff || strings.HasPrefix(text, "<think>"):
		return "", errCutOff
	case text == "":
		return "", errors.New("it is empty or was withheld")
	}
	return text, nil
}

// DecodeJSON decodes the last JSON object in an answer that has a key. Models put prose and code fences around it.
func DecodeJSON(answer, key string, value any) error {
	// Each try may read to the end, so a model that repeats itself must not get one for every brace.
	const maxTries = 200
	end := strings.LastIndex(answer, `"`+key+`"`)
	for range maxTries {
		if end = strings.LastIndexByte(answer[:max(end, 0)], '{'); end < 0 {
			break
		}
		var object json.RawMessage
		var fields map[string]json.RawMessage
		if json.NewDecoder(strings.NewReader(answer[end:])).Decode(&object) == nil && json.Unmarshal(object, &fields) == nil && fields[key] != nil {
			return json.Unmarshal(object, value)
		}
	}
	return fmt.Errorf("it holds no whole JSON object with %q: %.60q", key, answer)
}

// A Probability is a number from 0 to 1 in a model's JSON, with or without quotes.
type Probability float64

// UnmarshalJSON refuses anything else, since 80 or "high" could only be guessed at.
func (p *Probability) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || !(number >= 0 && number <= 1) {
		return fmt.Errorf("%.20s is not a probability from 0 to 1", data)
	}
	*p = Probability(number)
	return nil
}

// Probability returns the model's probability of yes to the question that ends the prompt.
func (c *Client) Probability(ctx context.Context, prompt Prompt) (float64, error) {
	prompt.User += "\nAnswer in JSON: " + `{"reason": "one short sentence", "probability": the probability of yes, from 0 to 1}`
	return Ask(ctx, c, prompt, func(answer string) (float64, error) {
		var got struct {
			Probability Probability `json:"probability"`
		}
		err := DecodeJSON(answer, "probability", &got)
		return float64(got.Probability), err
	})
}
