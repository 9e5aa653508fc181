package candidate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qtr/internal/filename"
)

// readFolder reads the candidates below dir, whose path below the folder that the user gave is name.
// Links to files are followed; links to folders are not, so the walk always ends.
func (g *gatherer) readFolder(dir, name string) error {
	if err := g.ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return g.addUnreadable(input{path: dir, name: name}, err)
	}
	here := folder{dir, map[string]bool{}}
	for _, entry := range entries {
		here.has[entry.Name()] = true
	}
	// Files go first, since a tool's report stands for the folders beside it.
	if err := g.readFiles(here, name, entries); err != nil {
		return err
	}
	reported := g.reports[absolute(filepath.Join(dir, astorReport))]
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() || here.repeats(entry.Name(), reported) || filename.IsHidden(entry.Name()) || g.ignores(path) {
			continue
		}
		if err := g.readFolder(path, filepath.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) readFiles(here folder, name string, entries []os.DirEntry) error {
	var diffless []*passedOver
	holdsDiffs := map[string]bool{}
	for _, entry := range entries {
		in := input{path: filepath.Join(here.path, entry.Name()), name: filepath.Join(name, entry.Name())}
		role := here.roleOf(entry.Name())
		if entry.IsDir() || role == unrelated || g.ignores(in.path) {
			continue
		}
		if info, err := os.Stat(in.path); err == nil && !info.Mode().IsRegular() {
			continue
		}
		in.optional, in.isList = role == possible, hasListName(in.path)
		before := len(g.set.Candidates)
		var passed *passedOver
		switch err := g.readFile(in); {
		case errors.As(err, &passed):
			diffless = append(diffless, passed)
		case err != nil:
			return err
		case in.optional && len(g.set.Candidates) > before:
			holdsDiffs[filepath.Ext(in.path)] = true
		}
	}
	// Where 1.txt is a patch, a 2.txt without a diff is a failed candidate rather than a note.
	for _, in := range diffless {
		if !holdsDiffs[filepath.Ext(in.path)] {
			g.set.Skipped = append(g.set.Skipped, in.path)
			continue
		}
		in.optional = false
		if err := g.addUnreadable(in.input, in.cause); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) ignores(path string) bool {
	return slices.ContainsFunc(g.sources.Ignore, func(ignored string) bool { return ignored != "" && absolute(ignored) == absolute(path) })
}

// A role is what a file's name says of it.
type role int

const (
	unrelated role = iota
	// possible is a candidate if it holds a diff.
	possible
	// promised is a candidate, and an error if it holds no diff.
	promised
)

const (
	astorReport      = "astor_output.json"
	problemStatement = "problem_statement.txt"
)

// A folder knows which of its files repeat others, as tools write each patch in several forms.
type folder struct {
	path string
	has  map[string]bool
}

func (f folder) roleOf(name string) role {
	lower := strings.TrimSuffix(strings.ToLower(name), ".gz")
	extension := filepath.Ext(lower)
	switch {
	case filename.IsHidden(name), strings.HasPrefix(lower, "readme"),
		// AutoCodeRover: the answer, the report, the model's raw replies, and a list of the patches in the folders.
		name == "developer_patch.diff", name == problemStatement, strings.HasPrefix(name, "agent_patch_raw"), strings.HasPrefix(name, "patch_raw_"),
		name == "predictions_for_swebench.json" && f.has["applicable_patch"],
		// RepairThemAll keeps the tool's own report beside its summary.
		name == "detailed-result.json" && f.has["result.json"],
		// Arja lists a patch's edits in Patch_1.txt, and on request writes Patch_1/diff as well.
		extension == ".txt" && f.has[strings.TrimSuffix(name, ".txt")] && filename.Exists(f.path, strings.TrimSuffix(name, ".txt"), "diff"):
		return unrelated
	case extension == ".diff", extension == ".patch", lower == "diff", name == astorReport, name == "result.json" && f.has["repair.log"],
		strings.HasPrefix(lower, "patch") && (extension == ".txt" || extension == ""):
		return promised
	case f.has[problemStatement] && extension == ".json":
		return unrelated
	case slices.Contains([]string{"", ".txt", ".md", ".eml", ".mbox", ".json", ".jsonl", ".ndjson", ".pred"}, extension):
		return possible
	}
	return unrelated
}

// repeats reports whether a subfolder holds only other forms of patches that were read.
func (f folder) repeats(name string, reported bool) bool {
	variant, isFormatted := strings.CutSuffix(name, "_f")
	return reported && (name == "src" || name == "bin") ||
		isFormatted && strings.HasPrefix(name, "variant-") && filename.Exists(f.path, variant, "patch.diff") ||
		name == "patched" && f.has["diff"]
}
