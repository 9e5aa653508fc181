package candidate

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"qtr/internal/filename"
)

// readFolder reads the candidates below dir, whose path below the folder that the user gave is name.
// Links to files are followed; links to folders are not, so the walk always ends.
func (g *gatherer) readFolder(dir, name string, outer *run) error {
	if added, err := g.addWorktree(dir); added || g.ctx.Err() != nil {
		return cmp.Or(err, g.ctx.Err())
	}
	files, folders, err := g.set.disk.list(dir)
	if err != nil {
		return g.addUnreadable(input{path: dir, name: name}, err)
	}
	here := &folder{g.set.disk, dir, map[string]bool{}, outer}
	for _, entry := range slices.Concat(files, folders) {
		here.has[entry] = true
	}
	// Files go first, since a tool's report stands for the folders beside it.
	if err := g.readFiles(here, name, files); err != nil {
		return err
	}
	reported := g.reports[g.set.disk.absolute(filepath.Join(dir, astorReport))]
	for _, entry := range folders {
		path := filepath.Join(dir, entry)
		if here.repeats(entry, reported) || filename.IsHidden(entry) || g.ignores(path) {
			continue
		}
		if err := g.readFolder(path, filepath.Join(name, entry), here.run); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) readFiles(here *folder, name string, files []string) error {
	var diffless []*passedOver
	holdsDiffs := map[string]bool{}
	slices.SortStableFunc(files, func(a, b string) int { return here.runOrder(a) - here.runOrder(b) })
	for _, file := range files {
		in := input{path: filepath.Join(here.path, file), name: filepath.Join(name, file)}
		role := here.roleOf(file)
		isSource := role == unrelated && g.mayBeWhole(file) && !filename.IsHidden(file)
		if role == unrelated && !isSource || g.ignores(in.path) {
			continue
		}
		if kind, err := here.disk.kind(in.path); err == nil && !kind.IsRegular() {
			continue
		}
		if isSource {
			g.sourceFiles = append(g.sourceFiles, in)
			continue
		}
		in.optional, in.isList, in.run = role == possible, hasListName(in.path), here.runOf(file)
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
	absolute := g.set.disk.absolute
	return slices.ContainsFunc(g.Ignore, func(ignored string) bool { return ignored != "" && absolute(ignored) == absolute(path) })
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
	disk disk
	path string
	has  map[string]bool
	// run holds the predictions that agents' files gave, here and in the folders around.
	run *run
}

func (f *folder) roleOf(name string) role {
	lower := strings.TrimSuffix(strings.ToLower(name), ".gz")
	extension := filepath.Ext(lower)
	switch {
	case filename.IsHidden(name), strings.HasPrefix(lower, "readme"),
		// AutoCodeRover: the answer, the report, the model's raw replies, and a list of the patches in the folders.
		name == "developer_patch.diff", name == problemStatement, strings.HasPrefix(name, "agent_patch_raw"), strings.HasPrefix(name, "patch_raw_"),
		name == "predictions_for_swebench.json" && f.has["applicable_patch"],
		// RepairThemAll keeps the tool's own report beside its summary.
		name == "detailed-result.json" && f.has["result.json"],
		// OpenHands' list again in SWE-bench's form, and the logs that SWE-bench writes beside a patch.
		name == "output.swebench.jsonl" && f.has["output.jsonl"],
		name != "patch.diff" && f.has["patch.diff"] && f.has["eval.sh"],
		// Arja lists a patch's edits in Patch_1.txt, and on request writes Patch_1/diff as well.
		extension == ".txt" && f.has[strings.TrimSuffix(name, ".txt")] && exists(f.disk, f.path, strings.TrimSuffix(name, ".txt"), "diff"):
		return unrelated
	case extension == ".diff", extension == ".patch", lower == "diff", isTrajectory(lower), name == astorReport, name == "result.json" && f.has["repair.log"],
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
func (f *folder) repeats(name string, reported bool) bool {
	variant, isFormatted := strings.CutSuffix(name, "_f")
	return reported && (name == "src" || name == "bin") ||
		isFormatted && strings.HasPrefix(name, "variant-") && exists(f.disk, f.path, variant, "patch.diff") ||
		name == "patched" && f.has["diff"] ||
		f.run != nil && slices.Contains([]string{"trajs", "llm_completions", "eval_outputs"}, name) && slices.ContainsFunc(runLists, func(list string) bool { return f.has[list] })
}
