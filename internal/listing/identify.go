package listing

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/lang"
)

var sourceRoot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|/)((?:src|source)/.*)`) })

// identify returns a file's path without a tool's folders, its role, and whether it is generated.
func identify(written patch.File) (string, change.Role, bool) {
	name, role := written.Path(), change.Source
	base := path.Base(name)
	if files := change.Of(&patch.Patch{Files: []patch.File{written}}).Files; len(files) > 0 {
		base = files[0].Name
	}
	switch {
	case lang.IsTest(name):
		role = change.Test
	case lang.IsDocumentation(name):
		role = change.Documentation
	}
	if written.OldPath != "" && written.NewPath != "" && written.OldPath != written.NewPath && !written.Renamed || path.IsAbs(name) || strings.HasPrefix(name, "..") {
		if found := sourceRoot().FindStringSubmatch(name); found != nil && base != "" {
			return path.Join(path.Dir(found[1]), base), role, lang.IsGenerated(name)
		}
		return base, role, lang.IsGenerated(name)
	}
	return name, role, lang.IsGenerated(name)
}
