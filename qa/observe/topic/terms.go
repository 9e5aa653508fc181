package topic

import (
	"maps"
	"path"
	"strings"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/qa/observe"
)

// terms are the names in a text, and the stems of their words.
type terms struct{ names, stems words.Set[string] }

func termsOf(text string) terms {
	names := words.Set[string]{}
	for symbol := range words.Symbols(text) {
		if len(symbol) > 1 {
			names.Add(symbol)
		}
	}
	return terms{names, words.Stems(names)}
}

// bugTerms are the terms of a report and its failing tests.
type bugTerms struct {
	// report includes the title.
	title, report terms
	// tests has all that is known of the tests, suites their files or classes, and cases their own names.
	tests, suites, cases terms
}

func bugOf(bug *report.Report) bugTerms {
	var tests, suites, cases []string
	for _, test := range observe.FirstTests(bug) {
		suite, own := observe.SplitTestName(test.Name)
		tests, suites = append(tests, test.Name, test.Message, test.Source), append(suites, suite)
		cases = append(cases, own)
	}
	join := func(texts ...string) terms { return termsOf(strings.Join(texts, "\n")) }
	return bugTerms{join(bug.Title), join(bug.Title, bug.Description), join(tests...), join(suites...), join(cases...)}
}

// codeTerms are the terms of a patch's main files. Comments, tests and prose beside them could parrot the report.
type codeTerms struct {
	// all has the changed statements, those around them and the files' names.
	all, changed terms
	// files are names without extensions, and folders the two nearest above each.
	files, folders, declarations words.Set[string]
}

func codeOf(edit *observe.Edit) codeTerms {
	c := codeTerms{files: words.Set[string]{}, folders: words.Set[string]{}, declarations: words.Set[string]{}}
	var context, changed []string
	for _, file := range edit.Files {
		if file.Name != "" {
			folder := path.Dir(file.RepositoryPath)
			c.files.Add(file.Stem())
			c.folders.Add(path.Base(folder))
			c.folders.Add(path.Base(path.Dir(folder)))
			context = append(context, file.Stem())
		}
		for _, hunk := range file.Hunks {
			c.declarations.Add(hunk.Class)
			c.declarations.Add(hunk.Method)
			for _, line := range hunk.Lines {
				into := &changed
				if line.Op == patch.Context {
					into = &context
				}
				for _, token := range line.Tokens {
					if token.Kind == syntax.Name || token.Kind == syntax.String {
						*into = append(*into, token.Text)
					}
				}
			}
		}
	}
	c.all, c.changed = termsOf(strings.Join(context, " ")), termsOf(strings.Join(changed, " "))
	maps.Copy(c.all.names, c.changed.names)
	maps.Copy(c.all.stems, c.changed.stems)
	return c
}
