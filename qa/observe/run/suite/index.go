package suite

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"qtr/internal/lang"
)

// A Target is a file of tests, or one test in it.
type Target struct {
	File string
	// Test is a function's name, without its class or parameters. It is empty for the whole file.
	Test string
}

// An Index knows the files of the unpatched source.
type Index struct {
	tree string
	// Paths lists the source, and TestFiles the code among it that belongs to tests.
	Paths, TestFiles []string
	byStem           map[string][]string
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func newIndex(tree string, paths []string) Index {
	x := Index{tree: tree, Paths: slices.Sorted(slices.Values(paths)), byStem: map[string][]string{}}
	for _, file := range x.Paths {
		if IsCode(file) {
			x.byStem[stem(file)] = append(x.byStem[stem(file)], file)
			if lang.IsTest(file) && !slices.Contains([]string{"conftest", "__init__"}, stem(file)) {
				x.TestFiles = append(x.TestFiles, file)
			}
		}
	}
	return x
}

// Read returns a file of the source, or nil. It follows no link out of the source.
func (x *Index) Read(file string) []byte {
	root, err := os.OpenRoot(x.tree)
	if err != nil {
		return nil
	}
	defer root.Close()
	data, _ := root.ReadFile(file)
	return data
}

// Function returns the function in a test's name, as "m" in "a.B::m[1]", "a.B.m" and "pkg::m/case".
func Function(test string) string {
	if at := strings.IndexAny(test, "[( "); at > 0 {
		test = test[:at]
	}
	if at := strings.LastIndex(test, "::"); at >= 0 {
		test = test[at+2:]
	}
	test, _, _ = strings.Cut(test, "/")
	return test[strings.LastIndexAny(test, ".#")+1:]
}

// Find returns where a test lies, given its name in a log, among the source and some more files.
func (x *Index) Find(test string, more Files) (Target, bool) {
	owner, _, isTest := strings.Cut(test, "::")
	target := Target{}
	if isTest {
		target.Test = Function(test)
	}
	if target.File, _ = x.fileOf(owner, more); target.File == "" {
		target = x.declaring(owner, Function(test), more)
	}
	return target, target.File != ""
}

// fileOf reads a path, or a dotted module or class. It also returns the classes that follow the file's name.
func (x *Index) fileOf(owner string, more Files) (file string, classes []string) {
	parts := strings.FieldsFunc(owner, func(r rune) bool { return r == '.' || r == '$' })
	if IsCode(owner) {
		parts = []string{strings.TrimSuffix(owner, path.Ext(owner))}
	}
	for n := len(parts); n > 0; n-- {
		wanted := "/" + strings.Join(parts[:n], "/")
		files := slices.Clone(x.byStem[path.Base(wanted)])
		for name := range more {
			if stem(name) == path.Base(wanted) && IsCode(name) {
				files = append(files, name)
			}
		}
		files = slices.DeleteFunc(files, func(name string) bool {
			return lang.Of(name) == lang.Go || !strings.HasSuffix("/"+strings.TrimSuffix(name, path.Ext(name)), wanted)
		})
		if len(files) > 0 {
			return slices.MinFunc(files, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }), parts[n:]
		}
	}
	return "", nil
}

// declaring finds a function among the test files. Of several, it takes the one whose folder ends the Go package's path.
func (x *Index) declaring(owner, function string, more Files) Target {
	best, bestFit := Target{}, -1
	files := slices.Clone(x.TestFiles)
	for name := range more {
		files = append(files, name)
	}
	slices.Sort(files)
	for _, file := range files {
		fit := 0
		if dir := path.Dir(file); strings.HasSuffix(owner, "/"+dir) {
			fit = len(dir) + 1
		} else if dir == "." {
			fit = 1
		}
		if fit <= bestFit || function == "" {
			continue
		}
		content, isMore := more[file]
		if !isMore {
			content = x.Read(file)
		}
		if slices.ContainsFunc([]string{"func ", "def ", "void "}, func(word string) bool { return bytes.Contains(content, []byte(word+function+"(")) }) {
			best, bestFit = Target{file, function}, fit
		}
	}
	return best
}
