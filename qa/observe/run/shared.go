package run

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"qtr/internal/testlog"
	"qtr/qa/observe/run/suite"
)

// maxAuthors bounds the contenders whose tests are run on their rivals.
const maxAuthors = 5

// A sharedTest is a set of new tests that fail on the base, and that any fix should pass.
type sharedTest struct {
	// author is nil if the LLM wrote them.
	author *contender
	files  suite.Files
	names  []string
}

// survivors returns the contenders that no flag drops.
func (s *session) survivors() []*contender {
	return slices.DeleteFunc(slices.Clone(s.contenders), func(c *contender) bool { return c.wasDropped || c.isUnloaded || s.drops(c) || c.unbuilt != "" })
}

var missingName = pattern(`(?:cannot import name|has no attribute|unexpected keyword argument|No module named|NameError: name) '([\w.]+)'|(\w+) is not a function`)

// sharedTests gathers the tests that contenders add, but for those that use what only their author defines.
func (s *session) sharedTests() (shared []sharedTest) {
	for _, c := range s.survivors() {
		if c.own == nil || s.buildFailure(c.own.before) != "" || len(shared) == maxAuthors {
			continue
		}
		names := slices.DeleteFunc(slices.Clone(c.own.shown), func(test string) bool {
			match := missingName().FindStringSubmatch(c.own.before.of(test).Message)
			return match != nil && s.introduces(c, match[1]+match[2])
		})
		isRepeat := slices.ContainsFunc(shared, func(other sharedTest) bool { return maps.EqualFunc(other.files, c.tests, bytes.Equal) })
		if len(names) > 0 && !isRepeat {
			shared = append(shared, sharedTest{c, c.tests, names})
		}
	}
	return shared
}

func (s *session) introduces(c *contender, name string) bool {
	for file, content := range c.code {
		if bytes.Contains(content, []byte(name)) && !bytes.Contains(s.suite.Read(file), []byte(name)) {
			return true
		}
	}
	return false
}

// share runs each survivor on the tests that others wrote.
func (s *session) share(ctx context.Context) error {
	s.shared = s.sharedTests()
	if written, err := s.askForTest(ctx); err != nil {
		return err
	} else if written != nil {
		s.shared = append(s.shared, *written)
	}
	takers := slices.DeleteFunc(s.survivors(), func(c *contender) bool {
		return !slices.ContainsFunc(s.shared, func(t sharedTest) bool { return t.author != c })
	})
	return s.each(ctx, "running others' tests on", takers, func(ctx context.Context, c *contender) error {
		for _, t := range s.shared {
			// Where tests and code share a file, the two cannot be laid together.
			if t.author == c || len(c.code.With(t.files)) < len(c.code)+len(t.files) && !c.hasOwnBuild {
				continue
			}
			request := suite.Request{Files: c.code.With(t.files), Local: c.isLocal}
			if s.canNarrow() {
				request.Only = s.targets(t.names, t.files)
			}
			p, err := s.runQuickly(ctx, request)
			if err != nil {
				return err
			}
			if s.buildFailure(p) == "" {
				c.takeShared(t, p)
			}
		}
		return nil
	})
}

func (c *contender) takeShared(t sharedTest, p pass) {
	whose := "a rival"
	if t.author == nil {
		whose = "the LLM"
	}
	var failed []string
	for _, name := range t.names {
		switch test := p.of(name); {
		case test.Status == testlog.Passed:
			if c.sharedTaken++; !slices.Contains(c.found.Run.Fixed, name) {
				c.found.Run.Fixed = append(c.found.Run.Fixed, name)
			}
		case test.Status == testlog.Failed || p.Exceeded != "":
			c.sharedTaken, c.sharedFailed, failed = c.sharedTaken+1, c.sharedFailed+1, append(failed, name)
		}
	}
	if len(failed) > 0 {
		c.warn("fails a test that %s wrote, %s: %s", whose, listed(failed), gist(p.of(failed[0]).Message+p.of(wholeCommand).Message))
	}
}
