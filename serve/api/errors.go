package api

import (
	"errors"
	"fmt"
	"log/slog"

	"qtr/internal/parallel"
)

// The kinds of error that are not the service's own fault.
var (
	ErrInvalid  = errors.New("the request makes no sense")
	ErrTooLarge = errors.New("the request is past a limit")
	ErrNotFound = errors.New("the request names something unknown")
	ErrUpstream = errors.New("another service failed")
)

// A kindError has a kind that errors.Is sees and that its message leaves out.
type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }

func errorf(kind error, format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), kind}
}

// LogPanic logs the stack of a panic that was just recovered, and returns the error for the client.
// The panic's value stays out of the log, as it may quote a request.
func LogPanic(log *slog.Logger, recovered any) error {
	log.Error("panic", "stack", string(parallel.Recovered(recovered).Stack))
	return errors.New("qtr failed on this input; the server's log says where")
}
