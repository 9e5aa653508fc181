package chat

import "testing"

// FuzzAnswer checks that no text gives a probability out of range, or outweighs the object that ends an answer.
func FuzzAnswer(f *testing.F) {
	f.Add("<think>{\"probability\": 1}</think>\n```json\n{\"probability\": \"0.5\"}\n```")
	f.Add(`The comment says {"reason": "{", "probability": 80`)
	f.Add(`{"probability": null} {"probability": "NaN"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var got struct {
			Probability Probability `json:"probability"`
		}
		if answer, err := (reply{text: text}).conclusion(); err == nil && DecodeJSON(answer, "probability", &got) == nil {
			if !(got.Probability >= 0 && got.Probability <= 1) {
				t.Errorf("the probability is %v", got.Probability)
			}
		}
		if err := DecodeJSON(text+`{"reason": "}{", "probability": 0.25}`, "probability", &got); err != nil || got.Probability != 0.25 {
			t.Errorf("the last object gave %v, %v", got.Probability, err)
		}
	})
}
