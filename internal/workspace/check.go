package workspace

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// checkSyntax rejects a patch that breaks a file which has to be valid.
func (t *trial) checkSyntax(ctx context.Context, c *change.Change) error {
	for _, file := range c.Files {
		after := t.changed[file.Path]
		if after == nil || t.opaque[file.Path] || !mustParse(file, c) || after.excerpt != nil && !after.excerpt().IsSuspect() {
			continue
		}
		var before *syntax.File
		if original := t.original[file.Path]; original != nil {
			before = original.code()
		}
		if line := after.code().NewFault(before); line > 0 {
			return &Rejection{NoLongerParses, fmt.Sprintf("%s has a syntax error at line %d", file.Path, line), file.Path, line}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// mustParse is false for a fixture or a template, which may be invalid on purpose, and for a new script that nothing uses.
func mustParse(file change.File, c *change.Change) bool {
	const sampleFolders lang.Words = "fixtures fixture __fixtures__ testdata test-data test_data data inputs input cases samples " +
		"examples doc docs corpus resources templates template snapshots baselines functional invalid roots"
	inSamples := slices.ContainsFunc(strings.Split(path.Dir(file.Path), "/"), func(folder string) bool {
		// Most of these are also the names of ordinary packages.
		return sampleFolders.Has(folder) && (file.Role == change.Test || file.Created || lang.Words("fixtures templates").Has(folder)) || strings.Contains(folder, "{{")
	})
	switch language := lang.Of(file.Path); {
	case inSamples:
		return false
	case file.Role == change.Test:
		return lang.IsTest(file.Name) && !file.Created
	case !file.Created, language != lang.Python && !language.IsECMAScript():
		return true
	}
	edited := slices.ContainsFunc(c.Files, func(other change.File) bool { return other.Role == change.Source && !other.Created })
	return !edited || file.Stem() == "__init__" || slices.ContainsFunc(c.Files, func(other change.File) bool {
		return other.Path != file.Path && strings.Contains((&change.Change{Files: []change.File{other}}).Added(), file.Stem())
	})
}
