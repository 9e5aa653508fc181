package run

import (
	"cmp"
	"context"
	"slices"
	"time"

	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/internal/testlog"
	"qtr/qa/observe"
	"qtr/qa/observe/run/suite"
)

// A verdict is what the runs so far say of a contender.
type verdict struct {
	// unbuilt is the compiler's error.
	unbuilt string
	// fixed and failing part the bug's tests.
	fixed, failing []string
	// broken pass on the base, and fail here.
	broken []string
	// pinned are those of broken that many rivals break too, and updated those that it rewrote. They drop nothing.
	pinned, updated []string
}

// faults returns the broken tests that nothing excuses.
func (v *verdict) faults() []string {
	return slices.DeleteFunc(slices.Clone(v.broken), func(test string) bool {
		return slices.Contains(v.pinned, test) || slices.Contains(v.updated, test)
	})
}

// codes returns the flags that the verdict earns.
func (c *contender) codes() (codes []observe.Code) {
	switch {
	case c.refusal != nil:
		return []observe.Code{observe.DoesNotApply}
	case c.unbuilt != "":
		return []observe.Code{observe.DoesNotBuild}
	case len(c.failing) > 0:
		codes = append(codes, observe.DoesNotFix)
	}
	if len(c.faults()) > 0 {
		codes = append(codes, observe.BreaksTests)
	}
	return codes
}

func (s *session) drops(c *contender) bool {
	return slices.ContainsFunc(c.codes(), func(code observe.Code) bool { return !slices.Contains(s.Ignored, code) })
}

// settle gives each contender its verdict, with the further runs that this takes.
func (s *session) settle(ctx context.Context) error {
	s.assess()
	if err := s.runOwnTests(ctx); err != nil {
		return err
	}
	for {
		s.assess()
		if again, err := s.confirm(ctx); err != nil || !again {
			return err
		}
	}
}

// isFlaky reports whether a test has both passed and failed on one version.
func (s *session) isFlaky(test string) bool {
	_, steady := s.base.of(test)
	return !steady || slices.ContainsFunc(s.contenders, func(c *contender) bool {
		_, steady := c.runs.of(test)
		return !steady && !c.exceeded()
	})
}

func (c *contender) exceeded() bool {
	return slices.ContainsFunc(c.runs, func(p pass) bool { return p.Exceeded != "" })
}

// assess works the verdicts out from the runs.
func (s *session) assess() {
	s.bugTests = slices.DeleteFunc(s.base.failures(), func(test string) bool {
		isFixed := slices.ContainsFunc(s.contenders, func(c *contender) bool { return s.fixes(c, test) })
		return s.isFlaky(test) || !isFixed && !s.isGiven(test)
	})
	for _, c := range s.contenders {
		c.verdict = s.verdictOf(c)
	}
	for _, c := range s.contenders {
		for _, test := range c.broken {
			if c.own.updates(test) {
				c.updated = append(c.updated, test)
			} else if s.manyRivalsBreak(c, test) {
				c.pinned = append(c.pinned, test)
			}
		}
	}
}

// isGiven reports whether a failure of the base is the bug's even if no contender fixes it.
func (s *session) isGiven(test string) bool {
	if test == wholeCommand {
		return !s.base[0].RanTests()
	}
	return s.isNamed(test)
}

func (s *session) fixes(c *contender, test string) bool {
	// Where passes go unnamed, a test that is now skipped would look like one.
	hidesSkip := slices.ContainsFunc(c.runs, func(p pass) bool {
		_, isListed := p.Tests[test]
		return !isListed && p.IsQuiet() && p.Counts.Skipped > s.base[0].Counts.Skipped
	})
	return c.runs.passes(test) && !hidesSkip
}

func (s *session) verdictOf(c *contender) (v verdict) {
	for _, p := range c.runs {
		if v.unbuilt = s.buildFailure(p); v.unbuilt != "" {
			return v
		}
	}
	for _, test := range s.bugTests {
		if s.fixes(c, test) {
			v.fixed = append(v.fixed, test)
		} else if s.wasAsked(c, test) {
			v.failing = append(v.failing, test)
		}
	}
	if len(s.bugTests) == 0 && c.own != nil && len(c.own.shown) == 0 {
		v.failing = c.own.failing
	}
	for _, test := range c.runs.failures() {
		// A test that the base has not run is suspect until confirm has asked it.
		isUnknown := s.base.status(test) == 0 && !s.confirmed[test] && test != wholeCommand && !c.hasOwnBuild
		if (s.base.passes(test) || isUnknown) && !s.isFlaky(test) {
			v.broken = append(v.broken, test)
		}
	}
	if s.stopsTests(c) && len(v.failing)+len(v.broken) == 0 {
		v.broken = []string{wholeCommand}
	}
	return v
}

// wasAsked reports whether a contender's runs should have shown a test.
func (s *session) wasAsked(c *contender, test string) bool {
	return c.runs.status(test) != 0 || slices.ContainsFunc(c.runs, func(p pass) bool {
		return len(p.only) == 0 || slices.Equal(p.only, s.first) && s.lies(test, s.first)
	})
}

// stopsTests reports whether a contender keeps the tests from ending, or ends them early as if all were well.
func (s *session) stopsTests(c *contender) bool {
	whole := s.whole.Load()
	return c.exceeded() || slices.ContainsFunc(c.runs, func(p pass) bool {
		return len(p.only) == 0 && whole != nil && whole.Counts.Passed > 0 && len(p.failures()) == 0 && 2*p.Counts.Passed < whole.Counts.Passed
	})
}

// buildFailure returns the error of a compiler, or of loading tests, that the base does not have.
func (s *session) buildFailure(p pass) string {
	if p.BuildFailure == "" {
		return ""
	}
	hasSuite := false
	for _, name := range slices.Sorted(slices.Values(p.failures())) {
		if test := p.Tests[name]; test.Suite {
			if hasSuite = true; !slices.ContainsFunc(s.base, func(base pass) bool { return base.Tests[name].Suite }) && test.Message != "" {
				return cmp.Or(test.Message, p.BuildFailure)
			}
		}
	}
	if hasSuite || p.RanTests() && s.base[0].BuildFailure != "" {
		return ""
	}
	return p.BuildFailure
}

// manyRivalsBreak counts the rivals that fix the bug's tests. A command that fails as a whole may do so for any reason.
func (s *session) manyRivalsBreak(c *contender, test string) bool {
	counts := map[testlog.Status]int{}
	for _, rival := range s.contenders {
		if rival != c && !rival.wasDropped && rival.unbuilt == "" && len(rival.failing) == 0 {
			counts[rival.runs.status(test)]++
		}
	}
	failed, passed := counts[testlog.Failed], counts[testlog.Passed]
	// Without a test of the bug, rivals that fix nothing vote too, so a third is enough.
	return test != wholeCommand && (failed > passed || len(s.bugTests) == 0 && failed > 1 && 2*failed >= passed)
}

// doubts returns the tests on which a contender's verdict rests, unless one of them is certain.
func (s *session) doubts(c *contender) []string {
	tests := c.failing
	if len(tests) == 0 {
		tests = c.faults()
	} else if len(s.bugTests) == 0 {
		return nil
	}
	if len(tests) == 0 {
		tests = c.fixed
	}
	isCertain := func(test string) bool {
		return s.confirmed[test] || slices.Contains(s.bugTests, test) && s.isGiven(test)
	}
	if c.exceeded() || slices.ContainsFunc(tests, isCertain) {
		return nil
	}
	return tests[:min(len(tests), 10)]
}

// confirm repeats the tests in doubt on the base and on a contender that differs from it, so that a flaky test shows
// itself. It reports whether there were any.
func (s *session) confirm(ctx context.Context) (bool, error) {
	type repeat struct {
		runs    *record
		request suite.Request
		result  pass
	}
	var repeats []repeat
	add := func(runs *record, files suite.Files, isLocal bool, tests []string, times int) {
		// Short runs are repeated more often.
		if s.base[0].Took > 3*time.Second {
			times = 1
		}
		for attempt := range times {
			repeats = append(repeats, repeat{runs: runs, request: suite.Request{Files: files, Local: isLocal, Only: s.targets(tests, files), Attempt: attempt + 1}})
		}
	}
	var all []string
	for _, c := range s.contenders {
		tests := s.doubts(c)
		if len(tests) == 0 {
			continue
		}
		if fixer := slices.IndexFunc(s.contenders, func(c *contender) bool { return slices.Contains(c.fixed, tests[0]) }); fixer >= 0 {
			c = s.contenders[fixer]
		}
		add(&c.runs, c.code, c.isLocal, tests, 2)
		for _, test := range tests {
			s.confirmed[test], all = true, append(all, test)
		}
	}
	if len(all) == 0 {
		return false, nil
	}
	// A failure that crashes the runner would keep the others from being asked.
	for _, fails := range []bool{true, false} {
		if tests := slices.DeleteFunc(slices.Clone(all), func(test string) bool { return s.base.fails(test) != fails }); len(tests) > 0 {
			add(&s.base, nil, false, tests, 4)
		}
	}
	bar := progress.Start(ctx, "repeating "+counted(len(all), "test", "tests")+" that may be flaky", len(repeats))
	defer bar.Done()
	err := parallel.Limited(ctx, len(repeats), s.workers, func(ctx context.Context, i int) (err error) {
		defer bar.Add(1)
		repeats[i].result, err = s.run(ctx, repeats[i].request)
		return err
	})
	for _, r := range repeats {
		if err == nil && r.result.Exceeded == "" && s.buildFailure(r.result) == "" {
			*r.runs = append(*r.runs, r.result)
		}
	}
	return true, err
}
