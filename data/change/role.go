package change

import (
	"path"
	"strings"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// A Role says what a file is for. It follows from the file's name alone, since folders vary with the path prefix.
type Role uint8

// The roles, the most telling first.
const (
	Source Role = iota
	// Data is configuration, a template or a format that is not known.
	Data
	Test
	Documentation
)

func roleOf(name string, language syntax.Language) Role {
	stem := strings.TrimSuffix(name, path.Ext(name))
	if isProse(name) {
		return Documentation
	}
	for _, suffix := range []string{"Test", "Tests", "TestCase", "_test", "_tests", "_spec", ".test", ".spec"} {
		if strings.HasSuffix(stem, suffix) {
			return Test
		}
	}
	switch {
	case stem == "tests", stem == "conftest", strings.HasPrefix(stem, "test_"),
		strings.HasPrefix(stem, "Test") && syntax.IsCapitalised(stem[len("Test"):]):
		return Test
	case language == syntax.Text:
		return Data
	}
	return Source
}

// Stem returns the file's name without its extension: in Java, that of its class.
func (f File) Stem() string { return strings.TrimSuffix(f.Name, path.Ext(f.Name)) }

// identify finds a file's name and language. Tools often diff a copy, such as "Parser.java.orig" or
// "patch-3.fixed"; the name is empty if it is no more than such a copy's.
func identify(written patch.File) (string, syntax.Language) {
	newName, oldName := baseName(written.Path()), baseName(written.OldPath)
	for _, name := range []string{newName, oldName, strings.TrimSuffix(newName, path.Ext(newName))} {
		if language := syntax.LanguageOf(name); language != syntax.Text {
			if language == syntax.Java && strings.Contains(name, "-") && !strings.HasSuffix(name, "-info.java") {
				name = ""
			}
			return name, language
		}
	}
	if isProse(newName) || path.Ext(newName) != "" && (newName == oldName || oldName == "") {
		return newName, syntax.Text
	}
	var lines []string
	for _, hunk := range written.Hunks {
		for _, line := range hunk.Lines {
			lines = append(lines, line.Text)
		}
	}
	switch language := syntax.Guess(lines); {
	case language != syntax.Text && (newName == "" || strings.ContainsAny(newName, ".-")):
		return "", language
	case language == syntax.Java:
		return strings.TrimSuffix(newName, "java") + ".java", language
	default:
		return newName, language
	}
}

func baseName(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

func isProse(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".rst", ".txt", ".adoc":
		return true
	}
	return false
}
