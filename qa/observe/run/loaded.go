package run

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"qtr/internal/lang"
	"qtr/internal/workspace"
	"qtr/qa/observe/run/suite"
)

// checkLoaded makes sure that the patched code is what ran, and not an installed copy. A contender passes if it
// changed an outcome or one of its files was read. Otherwise, breaking the code around its files must show.
func (s *session) checkLoaded(ctx context.Context) error {
	isLoaded := map[string]bool{}
	for _, c := range s.contenders {
		files := slices.DeleteFunc(slices.Sorted(maps.Keys(c.code)), func(file string) bool { return !suite.IsCode(file) })
		isRead := slices.ContainsFunc(c.runs, func(p pass) bool {
			return slices.ContainsFunc(p.Read, func(file string) bool { return slices.Contains(files, file) })
		})
		if len(files) == 0 || isRead || c.refusal != nil || c.unbuilt != "" || len(c.fixed)+len(c.broken) > 0 {
			continue
		}
		c.isUnloaded = true
		for _, file := range files {
			folder := topFolder(file)
			if _, known := isLoaded[folder]; !known {
				var err error
				if isLoaded[folder], err = s.notices(ctx, func(other string) bool { return topFolder(other) == folder }); err != nil {
					return err
				}
			}
			c.isUnloaded = c.isUnloaded && !isLoaded[folder]
		}
	}
	if slices.ContainsFunc(s.contenders, func(c *contender) bool { return !c.isUnloaded }) {
		return nil
	}
	// With a failing test at stake, or with no code loaded at all, the set-up is wrong.
	if anyLoaded, err := s.notices(ctx, func(string) bool { return true }); err != nil || anyLoaded && len(s.bugTests) == 0 {
		return err
	}
	return &BaseError{"does not load the code that the patches change: it ends the same way with that code broken. " +
		"It may be testing an installed copy", s.base[0].Output}
}

func topFolder(file string) string {
	if top, _, ok := strings.Cut(file, "/"); ok {
		return top
	}
	return "."
}

var digits = pattern(`\d+`)

// notices reports whether the tests end differently when the chosen source files hold no valid code.
func (s *session) notices(ctx context.Context, chosen func(file string) bool) (bool, error) {
	files := suite.Files{}
	for _, file := range s.suite.Paths {
		isHarness := lang.IsTest(file) || isSetup(workspace.File{Path: file}, s.options.Command) || path.Base(file) == "setup.py"
		if chosen(file) && suite.IsCode(file) && !isHarness {
			files[file] = []byte(") qtr checks that the tests load this file (\n")
		}
	}
	if len(files) == 0 {
		return true, nil
	}
	if err := s.finishBase(ctx); err != nil {
		return false, err
	}
	p, err := s.run(ctx, suite.Request{Files: files})
	if err != nil {
		return false, err
	}
	whole := s.whole.Load()
	isAlike := p.Status == whole.Status && p.Counts == whole.Counts && (p.BuildFailure == "") == (whole.BuildFailure == "")
	return !isAlike || !whole.RanTests() && digits().ReplaceAllString(p.Output, "") != digits().ReplaceAllString(whole.Output, ""), nil
}
