package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/defects4j"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/git"
	"qtr/internal/progress"
	"qtr/internal/syntax"
)

// Defects4J adds a checkout's bugs with their failing tests and developers' fixes. Reports are not in it.
// Where its init.sh has fetched the projects, commit messages and every failing test's source come too.
func Defects4J(ctx context.Context, b *curate.Builder, dir string) error {
	projects, err := os.ReadDir(filepath.Join(dir, "framework", "projects"))
	if err != nil {
		return fmt.Errorf("%s is not a Defects4J checkout: %w", dir, err)
	}
	source := defects4j.Source(dir)
	for _, project := range projects {
		if !project.IsDir() {
			continue
		}
		bugs, err := source.Bugs(ctx, project.Name())
		if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bugs) == 0) {
			continue
		} else if err != nil {
			return err
		}
		progress.Printf(ctx, "reading %s", project.Name())
		history := projectHistory(ctx, dir, bugs[0].Fixed)
		for _, bug := range bugs {
			if err := addDefects4JBug(ctx, b, source, history, bug); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				b.Skip(fmt.Errorf("%s: %w", bug.ID(), err))
			}
		}
	}
	return nil
}

// projectHistory returns the checkout's repository that has a revision, or nil.
func projectHistory(ctx context.Context, dir, revision string) *git.Repo {
	entries, _ := os.ReadDir(filepath.Join(dir, "project_repos")) // It is empty until init.sh has run.
	for _, entry := range entries {
		if len(revision) != 40 || !strings.HasSuffix(entry.Name(), ".git") { // Chart is in Subversion.
			continue
		}
		if repo, err := git.Open(ctx, filepath.Join(dir, "project_repos", entry.Name())); err == nil {
			if _, err := repo.Resolve(ctx, revision); err == nil {
				return repo
			}
		}
	}
	return nil
}

func addDefects4JBug(ctx context.Context, b *curate.Builder, source defects4j.Source, history *git.Repo, bug defects4j.Bug) error {
	fix, err := source.Fix(ctx, bug)
	if err != nil {
		return err
	}
	tests, err := source.FailingTests(ctx, bug)
	if err != nil {
		return err
	}
	row := developerFix(bug.ID(), fix.String(), "rjust/defects4j")
	row.DiffMade = "reversed"
	var testCode func(file string) string
	if history == nil {
		changed, _ := source.TestChange(ctx, bug) // Not every fix touches a test.
		testCode = func(file string) string { return changedCode(changed, file) }
	} else {
		commit, err := history.Commit(ctx, bug.Fixed)
		if err != nil {
			return err
		}
		paths, err := history.Paths(ctx, commit.ID)
		if err != nil {
			return err
		}
		row.Message = commit.Subject()
		testCode = func(file string) string { return committedCode(ctx, history, commit.ID, paths, file) }
	}
	addSources(tests, testCode)
	b.AddBug(corpus.Bug{
		Report: report.Report{ID: bug.ID(), FailingTests: tests}, Benchmark: defects4JName, Project: bug.Project,
		TrackerID: bug.TrackerID, URL: bug.URL, Deprecated: bug.Deprecated,
	})
	b.AddPatch(bug.ID(), row)
	return nil
}

// addSources gives each test its method, from the code of its class's file.
func addSources(tests []report.FailingTest, codeOf func(file string) string) {
	code := map[string]string{}
	for i, test := range tests {
		class, method, _ := strings.Cut(test.Name, "::")
		class, _, _ = strings.Cut(class, "$")
		file := "/" + strings.ReplaceAll(class, ".", "/") + ".java"
		if _, read := code[file]; !read {
			code[file] = codeOf(file)
		}
		tests[i].Source = methodSource(file, code[file], method)
	}
}

func methodSource(file, code, name string) string {
	at := strings.Index(code, "void "+name+"(")
	if at < 0 {
		return ""
	}
	lines := strings.Split(code, "\n")
	method, ok := syntax.NewFile(path.Base(file), lines).Outline().Enclosing(strings.Count(code[:at], "\n") + 1)
	if !ok || !strings.HasSuffix(method.Name, name) {
		return ""
	}
	return strings.Join(lines[method.First-1:min(method.Last, len(lines))], "\n")
}

func committedCode(ctx context.Context, repo *git.Repo, revision string, paths []string, file string) string {
	i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix("/"+path, file) })
	if i < 0 {
		return ""
	}
	data, _ := repo.File(ctx, revision, paths[i]) // A test's source is an extra.
	lines, _ := patch.Lines(data)
	return strings.Join(lines, "\n")
}

// changedCode returns the lines that a patch shows of a file as it becomes.
func changedCode(p *patch.Patch, file string) string {
	if p == nil {
		return ""
	}
	var code strings.Builder
	for _, changed := range p.Files {
		if !strings.HasSuffix("/"+changed.Path(), file) {
			continue
		}
		for _, hunk := range changed.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != patch.Removed {
					code.WriteString(line.Text + "\n")
				}
			}
		}
	}
	return code.String()
}
