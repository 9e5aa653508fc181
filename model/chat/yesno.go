package chat

import (
	"context"
	"fmt"
	"strings"
)

// YesNo returns 0.9 if the model answers yes, and 0.1 if it answers no.
func (c *Client) YesNo(ctx context.Context, prompt Prompt) (float64, error) {
	return Ask(ctx, c, prompt, func(answer string) (float64, error) {
		switch strings.ToLower(strings.Trim(answer, "*.!")) {
		case "yes":
			return 0.9, nil
		case "no":
			return 0.1, nil
		}
		return 0, fmt.Errorf("the LLM answered %.60q rather than yes or no", answer)
	})
}
