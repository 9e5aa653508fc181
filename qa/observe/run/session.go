package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/internal/sandbox"
	"qtr/qa/observe"
	"qtr/qa/observe/run/suite"
)

// A session is the work on one task.
type session struct {
	Observer
	bug        *report.Report
	suite      *suite.Suite
	contenders []*contender
	// base holds the runs of the source as it is.
	base record
	// whole is the base's run of all tests, once that has ended.
	whole atomic.Pointer[pass]
	// usual is the first run of all tests that a contender finished. It stands in until then.
	usual atomic.Pointer[pass]
	// startTook is how long the base took for the tests in first.
	startTook time.Duration
	// first are the tests that are run before the rest, or none if that would save nothing.
	first []suite.Target
	// shortcut, if set, runs some tests faster than the command does.
	shortcut *suite.Shortcut
	// bugTests fail on the base because of the bug.
	bugTests []string
	// confirmed holds the tests that were run again to see that they are not flaky.
	confirmed map[string]bool
	shared    []sharedTest
	// isGuessing says that no generated input is known to reach the changes.
	isGuessing bool
}

// A contender is a candidate that applies.
type contender struct {
	edit
	found *observe.Evidence
	// wasDropped says that an earlier observer dropped it.
	wasDropped bool
	// runs are of its code with the base's tests.
	runs record
	// isComplete says that all tests have been run, as far as they can be.
	isComplete bool
	// refusal says why its files cannot be laid.
	refusal error
	// hasOwnBuild says that the base's tests do not build with its code, so that code includes its own tests.
	hasOwnBuild bool
	// isUnloaded says that the tests never load the code that it changes.
	isUnloaded bool
	own        *ownTests
	verdict
	// sharedTaken counts the tests of others that it was run on.
	sharedTaken, sharedFailed int
}

// A BaseError reports that the tests say nothing even about the unpatched source.
type BaseError struct{ Problem, Output string }

func (e *BaseError) Error() string {
	return fmt.Sprintf("without any patch, the test command %s. It printed:\n%s", e.Problem, e.Output)
}

// test runs the base and the contenders until each has a flag or has been through all tests.
func (s *session) test(ctx context.Context) error {
	if err := s.startBase(ctx); err != nil {
		return err
	}
	if err := s.runNearest(ctx); err != nil {
		return err
	}
	for {
		waiting := slices.DeleteFunc(slices.Clone(s.contenders), func(c *contender) bool { return c.isComplete || s.drops(c) })
		if len(waiting) == 0 {
			return nil
		}
		err := parallel.Do(ctx,
			func(ctx context.Context) error { return s.each(ctx, "running all tests on", waiting, s.complete) },
			func(ctx context.Context) error {
				if len(waiting) < max(2, s.workers-1) { // A core is free.
					return s.finishBase(ctx)
				}
				return nil
			})
		if err == nil {
			err = s.explain(ctx, waiting)
		}
		if err == nil {
			err = s.settle(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// startBase builds the source and finds the bug's tests. If the bug names some, it needs only those and their neighbours.
func (s *session) startBase(ctx context.Context) error {
	progress.Printf(ctx, "running the tests without a patch")
	named, related := s.namedTargets(), s.relatedTargets(min(maxRelated, len(s.suite.TestFiles)/2))
	if len(named) > 0 {
		s.first = withoutRepeats(slices.Concat(related, named))
		start, err := s.run(ctx, suite.Request{Only: s.first, Timeout: s.fullTime})
		if err != nil {
			return err
		}
		switch {
		case start.Exceeded != "" || start.BuildFailure != "" && !start.RanTests():
			return s.checkBase(start)
		case !start.IsQuiet() && slices.ContainsFunc(start.failures(), s.isNamed):
			s.base, s.startTook = record{start}, start.Took
			if s.mayBeAll(start) {
				return s.finishBase(ctx)
			}
			return nil
		}
	}
	if err := s.finishBase(ctx); err != nil {
		return err
	}
	s.base = record{*s.whole.Load()}
	if s.first = s.targets(s.base.failures(), nil); len(s.first) > 0 || len(s.base.failures()) == 0 {
		s.first = withoutRepeats(slices.Concat(related, s.first))
	}
	if !s.savesTime(s.first) {
		s.first = nil
	}
	return nil
}

func (s *session) finishBase(ctx context.Context) error {
	if s.whole.Load() != nil {
		return nil
	}
	whole, err := s.run(ctx, suite.Request{Timeout: s.fullTime})
	if err != nil {
		return err
	}
	s.whole.Store(&whole)
	return s.checkBase(whole)
}

func (s *session) checkBase(p pass) error {
	if problem := p.Trouble(); problem != "" {
		if s.sandbox.Confined() {
			problem += ". It has no network, and sees only the project, toolchains and package caches"
		}
		return &BaseError{problem, p.Output}
	}
	return nil
}

// explain runs as much of the base as it takes to judge some contenders' runs of all tests. If they end alike,
// and fail only what the base fails, its own run of all tests could change no verdict.
func (s *session) explain(ctx context.Context, contenders []*contender) error {
	var failures []string
	isPlain := s.whole.Load() == nil
	for _, c := range contenders {
		if isPlain && len(c.runs) > 0 {
			last, usual := c.runs[len(c.runs)-1], s.usual.Load()
			isPlain = usual != nil && len(last.Tests) == len(usual.Tests) && last.BuildFailure == "" && !c.runs.fails(wholeCommand)
			failures = append(failures, slices.DeleteFunc(last.failures(), s.base.fails)...)
		}
	}
	slices.Sort(failures)
	if only := s.targets(failures[:min(len(failures), 100)], nil); isPlain && len(only) > 0 {
		p, err := s.run(ctx, suite.Request{Only: only, Timeout: s.fullTime})
		if err != nil {
			return err
		}
		s.base = append(s.base, p)
	}
	if isPlain && len(slices.DeleteFunc(failures, s.base.fails)) == 0 {
		return nil
	}
	if err := s.finishBase(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.base, func(p pass) bool { return len(p.only) == 0 }) {
		s.base = append(s.base, *s.whole.Load())
	}
	// A run that was cut short by the measure of a rival gets the time that the base has shown to be fair.
	for _, c := range contenders {
		if n := len(c.runs) - 1; n >= 0 && c.runs[n].Exceeded == sandbox.Time && c.runs[n].Took < s.fairTime(false) {
			c.runs, c.isComplete = c.runs[:n], false
		}
	}
	return nil
}

// runNearest spares the contenders that fail the first tests all the others.
func (s *session) runNearest(ctx context.Context) error {
	if err := s.findShortcut(ctx); err != nil || len(s.first) == 0 {
		return err
	}
	nearest := func(ctx context.Context, c *contender) error { return s.runCode(ctx, c, s.first) }
	err := s.each(ctx, "running the nearest tests on", s.contenders, nearest)
	if shortcut := s.shortcut; err == nil && shortcut != nil && s.doubtsShortcut() {
		for _, c := range s.contenders {
			c.forgetShortcuts()
		}
		s.shortcut = nil
		err = s.each(ctx, "running them by the command on", slices.DeleteFunc(slices.Clone(s.contenders), func(c *contender) bool { return len(c.runs) > 0 }), nearest)
		s.shortcut = shortcut
	}
	if err != nil {
		return err
	}
	return s.settle(ctx)
}

// complete runs all tests, unless the nearest were all that there are.
func (s *session) complete(ctx context.Context, c *contender) error {
	c.isComplete = true
	c.forgetShortcuts()
	if whole := s.whole.Load(); whole != nil && len(c.runs) > 0 && c.runs.hasAll(*whole) {
		return nil
	}
	err := s.runCode(ctx, c, nil)
	if err == nil && c.refusal == nil {
		if last := c.runs[len(c.runs)-1]; last.Exceeded == "" && len(last.Tests) >= len(s.base[0].Tests) {
			s.usual.CompareAndSwap(nil, &last)
		}
	}
	return err
}

// runCode runs a contender's code against the base's tests.
func (s *session) runCode(ctx context.Context, c *contender, only []suite.Target) error {
	p, err := s.runQuickly(ctx, suite.Request{Files: c.code, Only: only, Local: c.isLocal})
	if errors.Is(err, sandbox.ErrUnsafePath) {
		c.refusal, c.isComplete = err, true
		return nil
	}
	if err == nil && s.buildFailure(p) != "" && len(c.tests) > 0 && !c.hasOwnBuild {
		p, err = s.retryWithOwnTests(ctx, c, p)
	}
	if err == nil {
		c.runs = append(c.runs, p)
		c.isComplete = c.isComplete || p.Exceeded != "" || s.buildFailure(p) != ""
	}
	return err
}

func (s *session) run(ctx context.Context, request suite.Request) (pass, error) {
	if request.Timeout == nil {
		request.Timeout = func() time.Duration { return s.fairTime(len(request.Only) > 0) }
	}
	outcome, err := s.suite.Run(ctx, request)
	return pass{Outcome: outcome, only: request.Only}, err
}

func (s *session) fullTime() time.Duration { return s.options.Timeout }

// fairTime is how long a patched run may take before it counts as endless. The base may have had
// all cores to itself, and the machine may have got busy.
func (s *session) fairTime(isPart bool) time.Duration {
	took := s.startTook
	if whole := cmp.Or(s.whole.Load(), s.usual.Load()); whole != nil {
		took = max(took, whole.Took)
	} else if !isPart {
		return s.options.Timeout
	}
	return min(s.options.Timeout, 20*time.Second+took*time.Duration(max(5, 2*s.workers)))
}

// each does some work for several contenders at once.
func (s *session) each(ctx context.Context, doing string, contenders []*contender, work func(context.Context, *contender) error) error {
	if len(contenders) == 0 {
		return nil
	}
	bar := progress.Start(ctx, doing+" "+counted(len(contenders), "patch", "patches"), len(contenders))
	defer bar.Done()
	return parallel.Limited(ctx, len(contenders), s.workers, func(ctx context.Context, i int) error {
		defer bar.Add(1)
		return work(ctx, contenders[i])
	})
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
