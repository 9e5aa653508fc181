package run

import (
	"context"
	"slices"

	"qtr/qa/observe/run/suite"
)

// findShortcut takes the base's shortcut if, with the changed files compiled anew, it ends each of the first tests as the command did.
func (s *session) findShortcut(ctx context.Context) error {
	request := suite.Request{Files: suite.Files{}, Only: s.first, Local: true, Shortcut: s.base[0].Shortcut}
	if request.Shortcut == nil {
		return nil
	}
	if len(request.Only) == 0 {
		request.Only = withoutRepeats(slices.Concat(s.relatedTargets(1), s.targets(s.base.failures(), nil)))
	}
	for _, c := range s.contenders {
		if request.Shortcut.Fits(suite.Request{Files: c.code, Only: request.Only, Local: c.isLocal}) {
			for file := range c.code {
				request.Files[file] = s.suite.Read(file)
			}
		}
	}
	if len(request.Files) == 0 {
		return nil
	}
	control, err := s.run(ctx, request)
	if err != nil || !control.RanTests() {
		return err
	}
	for name, test := range control.Tests {
		if s.base[0].Tests[name].Status != test.Status {
			return nil
		}
	}
	if !slices.ContainsFunc(s.base.failures(), func(test string) bool { return s.lies(test, request.Only) && !(record{control}).fails(test) }) {
		s.shortcut, s.first = request.Shortcut, request.Only
	}
	return nil
}

// runQuickly takes the shortcut where it fits. Only the command itself can say that a patch does not build.
func (s *session) runQuickly(ctx context.Context, request suite.Request) (pass, error) {
	if s.shortcut != nil && s.shortcut.Fits(request) {
		quick := request
		quick.Shortcut = s.shortcut
		p, err := s.run(ctx, quick)
		if p.isShortcut = true; err != nil || p.RanTests() || p.Exceeded != "" || request.Generated {
			return p, err
		}
	}
	return s.run(ctx, request)
}

// doubtsShortcut reports whether one of the base's failures has never passed by the shortcut, which may lack something that it needs.
func (s *session) doubtsShortcut() bool {
	return slices.ContainsFunc(s.base.failures(), func(test string) bool {
		return s.isNamed(test) && !slices.ContainsFunc(s.contenders, func(c *contender) bool {
			return slices.ContainsFunc(c.runs, func(p pass) bool { return p.isShortcut && (record{p}).passes(test) })
		})
	})
}

// forgetShortcuts makes way for runs of the command itself, so that a difference between the two is not taken for a flaky test.
func (c *contender) forgetShortcuts() {
	c.runs = slices.DeleteFunc(c.runs, func(p pass) bool { return p.isShortcut })
}
