package change

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// A place is where a file lies in its repository.
type place struct {
	path string
	// loose is true if the patch gave a path on some machine, so that folders outside the repository may remain.
	loose bool
}

func splitPath(name string) []string {
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), func(part string) bool { return part == "" || part == "." })
}

// placeOf strips a tool's prefix from the path of a file with that name.
func placeOf(written patch.File, name string) place {
	given := cmp.Or(written.OldPath, written.NewPath)
	if written.Renamed || written.Copied {
		given = written.NewPath
	}
	folders, others := foldersOf(given), foldersOf(written.Path())
	at := func(folders []string, loose bool) place {
		return place{strings.Join(append(folders, name), "/"), loose}
	}
	// "diff -r old new" shows where the two trees begin.
	if len(folders) == len(others) && !slices.Equal(folders, others) {
		for len(folders) > 0 && !slices.Equal(folders, others) {
			folders, others = folders[1:], others[1:]
		}
		return at(folders, true)
	}
	if outside := checkoutDepth(given, folders); outside > 0 {
		return at(folders[min(outside, len(folders)):], true)
	}
	return at(folders, false)
}

func foldersOf(name string) []string {
	parts := splitPath(name)
	return parts[:max(0, len(parts)-1)]
}

// checkoutDepth counts the folders of a path that surely lie outside its repository.
func checkoutDepth(given string, folders []string) int {
	switch {
	case len(folders) == 0:
		return 0
	case folders[0] == "..":
		return max(slices.IndexFunc(folders, func(folder string) bool { return folder != ".." }), 1)
	case strings.HasSuffix(folders[0], ":"):
		return 2
	case given[0] != '/':
		return 0
	case lang.Words("home Users private var").Has(folders[0]):
		return 3
	case lang.Words("tmp root mnt opt srv work workspaces builds").Has(folders[0]):
		return 2
	case lang.Words("testbed workspace repo").Has(folders[0]):
		return 1
	}
	return 0 // Some tools put a slash before the path within the repository.
}

// inner returns the part of the path that says what the file is for.
func (p place) inner() string {
	if at := strings.Index("/"+p.path, "/src/"); p.loose && at >= 0 {
		return p.path[at:]
	}
	return p.path
}

// RepositoryPath returns the path of a file without a tool's prefix, as far as the patch shows one.
func RepositoryPath(written patch.File) string {
	return placeOf(written, baseName(written.Path())).path
}

// identify finds a file's name and language. Tools often diff a copy, such as "Parser.java.orig" or
// "patch-3.fixed"; the name is empty if it is no more than such a copy's.
func identify(written patch.File) (string, lang.Language) {
	newName, oldName := baseName(written.Path()), baseName(written.OldPath)
	names := []string{newName, oldName}
	switch extension := path.Ext(newName); {
	case written.Renamed, written.Copied, written.Created, written.Deleted:
		names = names[:1]
	case newName != oldName || extension == ".orig":
		names = append(names, strings.TrimSuffix(newName, extension))
	}
	for _, name := range names {
		if language := lang.Of(name); language != lang.Text {
			if language == lang.Java && strings.Contains(name, "-") && !strings.HasSuffix(name, "-info.java") {
				name = ""
			}
			return name, language
		}
	}
	// Only the copies that tools make, and Astor's "Parserjava", have a language that their name hides.
	if newName != "" && (len(names) == 1 || newName == oldName) && !strings.HasSuffix(newName, "java") || lang.IsDocumentation(newName) {
		return newName, lang.Text
	}
	var lines []string
	for _, hunk := range written.Hunks {
		for _, line := range hunk.Lines {
			lines = append(lines, line.Text)
		}
	}
	switch language := syntax.Guess(lines); {
	case language != lang.Text && (newName == "" || strings.ContainsAny(newName, ".-")):
		return "", language
	case language == lang.Java:
		return strings.TrimSuffix(newName, "java") + ".java", language
	default:
		return newName, language
	}
}

func baseName(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }
