// Package run observes candidates by running the project's tests on them, in a sandbox.
//
// It finds which candidates build, fix the bug's tests and break no other. Those that do are then
// run on each other's tests, and on generated inputs that may tell them apart.
package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"qtr/internal/sandbox"
	"qtr/internal/workspace"
	"qtr/model/chat"
	"qtr/qa/observe"
	"qtr/qa/observe/run/suite"
)

// The defaults of Options.
const (
	DefaultBudget  = 2 * time.Minute
	DefaultTimeout = 30 * time.Minute
)

// Options come from the operator alone: nothing in a task may name a command or a folder.
type Options struct {
	// Command is the project's test command, for the shell.
	Command string
	// Budget bounds the search for witnesses, for each bug. With 0 there is none.
	Budget time.Duration
	// Timeout bounds each run of the command; 0 means DefaultTimeout.
	Timeout time.Duration
	Sandbox sandbox.Options
}

// A Runner runs one test command. It is safe for concurrent use, and shares the cores among its tasks.
type Runner struct {
	options Options
	sandbox *sandbox.Sandbox
	workers int
	turns   *semaphore.Weighted
}

// New checks the options. Without a sandbox, the error is a *sandbox.UnavailableError.
func New(ctx context.Context, options Options) (*Runner, error) {
	switch {
	case strings.TrimSpace(options.Command) == "":
		return nil, errors.New("the test command is empty")
	case options.Budget < 0 || options.Timeout < 0 || options.Sandbox.Memory < 0:
		return nil, errors.New("a limit on the tests is negative")
	}
	box, err := sandbox.New(ctx, options.Sandbox)
	if err != nil {
		return nil, err
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	workers := sandbox.Capacity()
	return &Runner{options, box, workers, semaphore.NewWeighted(int64(workers))}, nil
}

// An Observer is a Runner with the settings of one model.
type Observer struct {
	*Runner
	// Ignored are the flags that drop nothing.
	Ignored []observe.Code
	// LLM, if set, is asked for a test of a report that has none.
	LLM *chat.Client
}

// Observe runs the candidates that apply to the source. If the tests cannot run on the source as it is,
// the error is a *BaseError.
func (o Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	if task.Source == nil {
		return nil, errors.New("running the tests needs the project's source")
	}
	s := &session{Observer: o, bug: task.Bug, confirmed: map[string]bool{}}
	evidence := make([]observe.Evidence, len(task.Candidates))
	for i, c := range task.Candidates {
		if c.Placed == nil {
			continue
		}
		trial, err := task.Source.Apply(ctx, c.Patch)
		if errors.As(err, new(*workspace.Rejection)) {
			continue
		} else if err != nil {
			return nil, err
		}
		// That a patch is off the topic is a guess, which running it may disprove.
		wasDropped := slices.ContainsFunc(c.Flags, func(flag observe.Flag) bool { return !flag.Ignored && flag.Code != observe.OffTopic })
		s.contenders = append(s.contenders, &contender{edit: split(trial.Files, o.options.Command), found: &evidence[i], wasDropped: wasDropped})
	}
	if len(s.contenders) == 0 {
		return evidence, nil
	}
	var err error
	s.suite, err = suite.Open(ctx, suite.Options{
		Sandbox: o.sandbox, Command: o.options.Command, Dir: task.Source.Dir(), Commit: task.Source.Commit(), Turns: o.turns, Workers: o.workers,
	})
	if err != nil {
		return nil, err
	}
	defer s.suite.Close()
	for _, step := range []func(context.Context) error{s.test, s.checkLoaded, s.report, s.share, s.search, s.conclude} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return evidence, nil
}
