package lang

import (
	"path"
	"slices"
	"strings"
)

// A location is a path within a repository, in parts.
type location struct {
	folders []string
	// name is stem with its extension, which is in lower case here.
	name, stem, extension string
}

func locate(file string) location {
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '\\' })
	if len(parts) == 0 {
		return location{}
	}
	name := parts[len(parts)-1]
	return location{parts[:len(parts)-1], name, strings.TrimSuffix(name, path.Ext(name)), strings.ToLower(path.Ext(name))}
}

func (l location) inside(folders Words) bool {
	return slices.ContainsFunc(l.folders, func(folder string) bool { return folders.Has(strings.ToLower(folder)) })
}

// matches reports whether name fits one of the patterns for path.Match.
func (w Words) matches(name string) bool {
	for pattern := range strings.FieldsSeq(string(w)) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// IsTest reports whether a path within a repository is that of a test, or of data or helpers for tests.
func IsTest(file string) bool {
	l, language := locate(file), Of(file)
	for i, folder := range l.folders {
		inSrc := i > 0 && l.folders[i-1] == "src"
		switch lower := strings.ToLower(folder); {
		case inSrc && (folder == "main" || strings.HasSuffix(folder, "Main")):
			return false
		case Words("tests testdata test-data test_data __tests__ __snapshots__ fixtures __fixtures__ __mocks__ testsuite systests e2e").Has(lower),
			inSrc && Words("it *Test testFixtures").matches(folder),
			// Deeper down, these may hold a product's tools for testing, as django/test does.
			lower == "test" && (i == 0 || inSrc || language != Python),
			lower == "testing" && i == 0,
			lower == "spec" && (language.IsECMAScript() || language == Script):
			return true
		}
	}
	return l.extension == ".snap" || language.Table().TestFiles.matches(l.stem)
}

// IsDocumentation reports whether a path within a repository is that of prose for people.
func IsDocumentation(file string) bool {
	const names = "readme changelog changes news history authors contributors contributing credits thanks " +
		"license licence copying notice install todo notes release-notes release_notes releasenotes"
	const folders = "doc docs documentation man changelog changelog.d changelogs changes news newsfragments release-notes releasenotes"
	l := locate(file)
	stem := strings.ToLower(l.stem)
	switch {
	case Words(".md .markdown .mdx .rst .adoc .asciidoc .rdoc").Has(l.extension):
		return l.inside(folders) || Words(names).Has(stem) || !l.inside("templates prompts resources")
	case l.extension == ".txt":
		// Many build files and data files end in .txt.
		isList := l.inside("requirements") || Words("*requirements* constraints* cmakelists robots").matches(stem)
		return !isList && (Words(names).Has(stem) || l.inside(folders))
	case l.extension == "":
		return Words(names).Has(stem) && l.name == strings.ToUpper(l.name) || l.name == "ChangeLog"
	case l.extension == ".xml", l.extension == ".html":
		return Words("changes changelog release-notes").Has(stem)
	}
	return Words(".1 .3 .5 .8 .man").Has(l.extension) && l.inside(folders)
}

// IsGenerated reports whether a path within a repository is that of a file that a tool wrote or fetched:
// a lock file, a bundle, a compiler's output, a backup or vendored code.
func IsGenerated(file string) bool {
	const names = "*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.lock.hcl npm-shrinkwrap.json go.sum go.work.sum Package.resolved .pnp.* " +
		"*.min.js *.min.mjs *.min.css *.bundle.js bundle.js *.js.map *.mjs.map *.css.map *.ts.map *.tsbuildinfo " +
		"*.pb.go *.pb.gw.go *.pb.cc *.pb.h *_pb2.py *_pb2.pyi *_pb2_grpc.py *_pb.js *_pb.ts *.generated.* *_generated.* zz_generated* *.gen.go *.gen.ts *_gen.go " +
		"*.pyc *.class *.o *.orig *.rej *.bak *.backup *.swp *~ .DS_Store .coverage"
	l := locate(file)
	for i, folder := range l.folders {
		next := l.extension
		if i+1 < len(l.folders) {
			next = l.folders[i+1]
		}
		switch {
		case Words("node_modules __pycache__ __generated__ .pytest_cache .mypy_cache .gradle .next .yarn .venv .tox *.egg-info").matches(folder),
			i == 0 && Words("vendor venv coverage htmlcov").Has(folder) && (folder != "coverage" || Of(file) != Python),
			folder == "dist" && !slices.Contains(l.folders[:i], "src") && Words(".js .mjs .cjs .css .ts .html").Has(l.extension),
			i == 0 && folder == "build" && Words("lib classes generated").Has(next),
			folder == "target" && Words("classes test-classes generated-sources surefire-reports debug release").Has(next):
			return true
		}
	}
	return Words(names).matches(l.name)
}
