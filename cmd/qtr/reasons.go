package main

import (
	"fmt"
	"path"
	"strings"

	"qtr/qa"
)

// reasonText writes a reason for people, with its sign and its place.
func reasonText(reason qa.Reason) string {
	signed := "- " + reason.Text
	if reason.Effect > 0 {
		signed = "+ " + reason.Text
	}
	switch {
	case reason.Line > 0 && reason.File != "":
		return fmt.Sprintf("%s (%s:%d)", signed, path.Base(reason.File), reason.Line)
	case reason.Line > 0:
		return fmt.Sprintf("%s (line %d)", signed, reason.Line)
	}
	return signed
}

// reasonsCell joins reasons into one cell of CSV.
func reasonsCell(reasons []qa.Reason) string {
	texts := make([]string, len(reasons))
	for i, reason := range reasons {
		texts[i] = reason.Text
	}
	return strings.Join(texts, "; ")
}
