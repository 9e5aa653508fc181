package corpus

import (
	"cmp"
	"fmt"
	"strings"
)

// A Label says whether a patch is a correct fix.
type Label string

// The two labels.
const (
	Correct   Label = "correct"
	Incorrect Label = "incorrect"
)

// ParseLabel reads the words that people use for a label. "Plausible" is
// none: it means passing the tests, which both kinds of patch do.
func ParseLabel(word string) (Label, error) {
	switch strings.ToLower(strings.TrimSuffix(strings.TrimSpace(word), ".")) {
	case "correct", "resolved", "true", "yes", "1", "1.0", "1,0":
		return Correct, nil
	case "incorrect", "overfitting", "wrong", "unresolved", "false", "no", "0", "0.0", "0,0":
		return Incorrect, nil
	}
	return "", fmt.Errorf("the label is %.40q, not correct or incorrect", word)
}

// UnmarshalText takes any spelling that ParseLabel does, and leaves the rest for validation to name.
func (l *Label) UnmarshalText(word []byte) error {
	parsed, _ := ParseLabel(string(word))
	*l = cmp.Or(parsed, Label(word))
	return nil
}

// An Origin is the kind of author of a patch.
type Origin string

// The origins. Tool is a repair tool or model of unstated kind.
const (
	Developer Origin = "developer"
	APR       Origin = "apr"
	LLM       Origin = "llm"
	Tool      Origin = "tool"
)

// UnmarshalText ignores letter case and blanks.
func (o *Origin) UnmarshalText(word []byte) error {
	*o = Origin(strings.ToLower(strings.TrimSpace(string(word))))
	return nil
}

// Known reports whether the origin is one of those, or unstated.
func (o Origin) Known() bool { return o == "" || o == Developer || o == APR || o == LLM || o == Tool }
