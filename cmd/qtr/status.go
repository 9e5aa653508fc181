package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qtr/qa"
)

const (
	statusFailed = 1
	statusUsage  = 2
	statusGate   = 3
)

// A statusError carries the exit status of an error.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// usageErrorf reports flags or arguments that make no sense.
func usageErrorf(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), statusUsage}
}

// gateErrorf reports that a gate which the user asked for was not met.
func gateErrorf(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), statusGate}
}

// markFailures gives the commands' own errors a status, so that any error
// without one is cobra's complaint about the command line.
func markFailures(command *cobra.Command) {
	if work := command.RunE; work != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			err := work(command, args)
			if err == nil || errors.As(err, new(statusError)) {
				return err
			}
			return statusError{err, statusFailed}
		}
	}
	for _, child := range command.Commands() {
		markFailures(child)
	}
}

func reportError(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	marked := statusError{err, statusUsage}
	errors.As(err, &marked)
	switch {
	case errors.Is(err, context.Canceled):
		command.PrintErrln("qtr: interrupted")
	case marked.status == statusUsage:
		command.PrintErrf("qtr: %s; see '%s --help'\n", printable(err.Error()), command.CommandPath())
	default:
		command.PrintErrln("qtr:", errorText(err))
	}
	return marked.status
}

// errorText is one line, but for the output of a test command, which follows indented.
func errorText(err error) string {
	if !errors.As(err, new(*qa.BaseError)) {
		return printable(err.Error())
	}
	return strings.Join(each(strings.Split(strings.TrimSpace(err.Error()), "\n"), printable), "\n    ")
}
