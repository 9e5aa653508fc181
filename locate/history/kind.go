package history

import (
	"path"
	"slices"
	"strings"
)

// A Kind says what a file is for.
type Kind uint8

// The kinds of file.
const (
	Source Kind = iota
	Test
	// Notes are documentation and change logs.
	Notes
	// Support is the rest: build files, translations, pictures and others' code.
	Support
	Kinds
)

// KindOf judges a file by its path.
func KindOf(name string) Kind {
	file := path.Base(name)
	bare := strings.TrimSuffix(file, path.Ext(file))
	folders := strings.Split(strings.ToLower(path.Dir(name)), "/")
	inside := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	lower := strings.ToLower(bare)
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
	is := func(word string, list string) bool { return slices.Contains(strings.Fields(list), word) }
	switch {
	case inside("test", "tests", "testing", "testdata", "spec", "__tests__", "systests", "e2e", "fuzz", "fixtures"),
		strings.HasPrefix(lower, "test_"), strings.HasSuffix(lower, "_test"), strings.HasSuffix(lower, ".test"), strings.HasSuffix(lower, ".spec"),
		strings.HasSuffix(bare, "Test"), strings.HasSuffix(bare, "Tests"):
		return Test
	case inside("doc", "docs", "documentation", "changelog.d", "changelogs", "changes", "release-notes", "man"),
		is(extension, "md rst txt adoc man 1 3") && lower != "cmakelists",
		is(lower, "changelog changes news readme release-notes authors credits thanks") && is("."+extension, ". .html .xml"):
		return Notes
	case inside("vendor", "node_modules", ".github", "locale", "locales", "lang"),
		is(extension, "po pot png jpg gif svg ico lock sum mod gradle am ac m4 cmake toml cfg"),
		is(strings.ToLower(file), "pom.xml build.xml makefile configure cmakelists.txt package.json package-lock.json composer.json dockerfile version"),
		strings.HasPrefix(file, "."):
		return Support
	}
	return Source
}
