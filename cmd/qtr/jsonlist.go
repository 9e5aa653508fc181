package main

import (
	"bufio"
	"bytes"
	"fmt"
)

// A jsonList writes one value a line, between a pair of brackets if it has any.
type jsonList struct {
	out      *bufio.Writer
	brackets string
	started  bool
}

func (l *jsonList) add(value []byte) {
	switch {
	case l.brackets == "":
		fmt.Fprintf(l.out, "%s\n", value)
	case l.started:
		fmt.Fprintf(l.out, ",\n%s", value)
	default:
		fmt.Fprintf(l.out, "%s\n%s", l.brackets[:1], value)
	}
	l.started = true
}

func (l *jsonList) finish() {
	switch {
	case l.brackets == "":
	case l.started:
		fmt.Fprintf(l.out, "\n%s\n", l.brackets[1:])
	default:
		fmt.Fprintln(l.out, l.brackets)
	}
}

func oneLineJSON(value any) ([]byte, error) {
	var line bytes.Buffer
	err := writeJSON(&line, "jsonl", value)
	return bytes.TrimSpace(line.Bytes()), err
}
