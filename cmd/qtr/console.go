package main

import (
	"context"
	"fmt"
	"io"
)

// A console is all that a command's work gets of the process: its context and its streams.
// Flags and arguments reach the work through the command's options.
type console interface {
	Context() context.Context
	InOrStdin() io.Reader
	OutOrStdout() io.Writer
	ErrOrStderr() io.Writer
}

// warn writes one line to standard error.
func warn(c console, message string) {
	fmt.Fprintln(c.ErrOrStderr(), "qtr: warning:", printable(message))
}
