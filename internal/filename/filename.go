// Package filename answers the questions that every reader of users' folders has about a name.
package filename

import (
	"os"
	"path/filepath"
	"strings"
)

// Extension returns the extension in lower case, looking past ".gz".
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// IsHidden recognises what editors, version control and macOS leave in a folder.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// Exists reports whether the path that the elements make leads to anything.
func Exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// Within returns the first of the usual names that exists below path, or else path, which may be the file itself.
func Within(path string, usual ...string) string {
	for _, name := range usual {
		if Exists(path, name) {
			return filepath.Join(path, name)
		}
	}
	return path
}

// Real returns the absolute path without links, as far as that can be found.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if !filepath.IsAbs(path) {
		if here, err := os.Getwd(); err == nil {
			path = filepath.Join(Real(here), path)
		}
	}
	return path
}
