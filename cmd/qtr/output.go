package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// writeJSON writes value indented for the format "json", and on one line for any other.
func writeJSON(w io.Writer, format string, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if format == "json" {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

// printable makes users' text one line that cannot steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func integerCells(values ...int) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = strconv.Itoa(value)
	}
	return cells
}
