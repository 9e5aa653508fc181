package run

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"qtr/internal/sandbox"
	"qtr/qa/observe/run/suite"
)

// ownTests is what a contender's new and edited tests do.
type ownTests struct {
	// before is their run on the base, and after with the contender's code.
	before, after pass
	// shown fail before and pass after. failing fail both times, though the base has no such failure.
	shown, failing []string
}

// updates reports whether the contender rewrote an old test to expect what its code does. One that was only
// skipped, deleted or emptied does not count: the new version must fail on the base.
func (o *ownTests) updates(test string) bool {
	if o == nil {
		return false
	}
	owner, _, _ := strings.Cut(test, "::")
	isReplaced := (record{o.after}).status(test) == 0 && slices.ContainsFunc(o.shown, func(other string) bool {
		return strings.HasPrefix(other, owner+"::") && alike(suite.Function(other), suite.Function(test))
	})
	return isReplaced || slices.Contains(o.shown, test)
}

// alike reports whether two names of tests start with the same subject, as after a renaming.
func alike(a, b string) bool {
	n := len("test_") + 3
	return a == b || len(a) >= n && len(b) >= n && a[:n] == b[:n]
}

func (s *session) runOwnTests(ctx context.Context) error {
	authors := slices.DeleteFunc(slices.Clone(s.contenders), func(c *contender) bool {
		return len(c.tests) == 0 || c.own != nil || c.refusal != nil || c.unbuilt != "" || len(c.failing) > 0 || c.exceeded()
	})
	return s.each(ctx, "running the new tests of", authors, func(ctx context.Context, c *contender) error {
		var only []suite.Target
		for _, file := range slices.Sorted(maps.Keys(c.tests)) {
			if !suite.IsCode(file) || strings.HasSuffix(file, "conftest.py") || !s.canNarrow() {
				only = nil // Any test may use it.
				break
			}
			only = append(only, suite.Target{File: file})
		}
		own := new(ownTests)
		var err error
		if own.after, err = s.run(ctx, suite.Request{Files: c.both, Only: only}); err == nil {
			own.before, err = s.run(ctx, suite.Request{Files: c.tests, Only: only})
		}
		if errors.Is(err, sandbox.ErrUnsafePath) {
			c.refusal = err
			return nil
		}
		if err == nil {
			c.own = own
			s.sortOwnTests(c)
		}
		return err
	})
}

// canNarrow is false for a runner that does not name the tests that pass, since only a run of all shows those.
func (s *session) canNarrow() bool { return len(s.base[0].Tests) > 0 && !s.base[0].IsQuiet() }

func (s *session) sortOwnTests(c *contender) {
	own := c.own
	before, after := record{own.before}, record{own.after}
	names := before.failures()
	if s.buildFailure(own.before) != "" || own.before.Exceeded != "" {
		// The new tests need the patch even to load, or to end.
		for _, name := range slices.Sorted(maps.Keys(own.after.Tests)) {
			if before.status(name) == 0 && (s.isAdded(c, name) || c.runs.fails(name)) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		switch {
		case s.base.fails(name) || own.before.Tests[name].Suite && len(own.after.Tests) > 0 || name == wholeCommand && s.base[0].RanTests():
		case after.passes(name):
			own.shown = append(own.shown, name)
		case after.fails(name) && (name == wholeCommand || s.isAdded(c, name) || s.base.passes(name)):
			own.failing = append(own.failing, name)
		}
	}
}

// isAdded reports whether a test is in one of the contender's files, and was not before.
func (s *session) isAdded(c *contender, test string) bool {
	function := []byte(suite.Function(test) + "(")
	for file, content := range c.tests {
		if bytes.Contains(content, function) && !bytes.Contains(s.suite.Read(file), function) {
			return true
		}
	}
	return s.base.status(test) == 0 && s.whole.Load() != nil && s.whole.Load().of(test).Status == 0
}

// retryWithOwnTests is for a patch that changes what the old tests are compiled against. Its versions of them
// stand in, but never for a file that holds one of the base's failures.
func (s *session) retryWithOwnTests(ctx context.Context, c *contender, failed pass) (pass, error) {
	files := c.both.With(nil)
	for _, test := range s.base.failures() {
		target, found := s.suite.Find(test, nil)
		if _, isCode := c.code[target.File]; !found || isCode {
			return failed, nil
		}
		delete(files, target.File)
	}
	p, err := s.run(ctx, suite.Request{Files: files, Only: failed.only})
	if errors.Is(err, sandbox.ErrUnsafePath) || err == nil && s.buildFailure(p) != "" {
		return failed, nil
	}
	c.code, c.isLocal, c.hasOwnBuild = files, false, true
	return p, err
}
