package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// A filed is a patch file with what its place says of it.
type filed struct {
	filing
	path string
}

// Folder adds the patches below dir whose paths give their bug and label. They are of the given origin
// unless their tool is "Developer".
func Folder(ctx context.Context, b *curate.Builder, dir string, origin corpus.Origin) error {
	root, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return walkFolder(ctx, b, dir, func(first filed, row corpus.Patch) {
		row.Origin, row.Source = originOf(row.Tool, origin), filepath.Base(root)
		addFiled(b, first, row)
	})
}

func addFiled(b *curate.Builder, first filed, row corpus.Patch) {
	row.Bug = b.AddBug(researchBug(first.bug)).ID
	b.AddPatch(first.path, row)
}

// walkFolder visits each patch below dir, with the first of its files.
func walkFolder(ctx context.Context, b *curate.Builder, dir string, visit func(first filed, row corpus.Patch)) error {
	root, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	add := func(parts []filed) {
		first := parts[0]
		diff, made, err := join(parts)
		if err != nil {
			b.Skip(fmt.Errorf("%s: %w", first.path, err))
			return
		}
		below, _ := filepath.Rel(dir, first.path) // The walk made it from dir.
		visit(first, corpus.Patch{Label: first.label, Diff: diff, DiffMade: made, Tool: first.tool, SourcePath: filepath.ToSlash(below)})
	}
	split := map[string][]filed{}
	// The separator makes the walk follow dir if it is a link.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		below, _ := filepath.Rel(dir, path)
		hidden := below != "." && filename.IsHidden(entry.Name())
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() || !mayBePatch(path) {
			return nil
		}
		switch found, err := fileUnder(root, below); {
		case isNote(path):
		case err != nil:
			b.Skip(fmt.Errorf("%s: %w", path, err))
		case found.part > 0:
			split[found.whole] = append(split[found.whole], filed{found, path})
		default:
			add([]filed{{found, path}})
		}
		return nil
	})
	for _, whole := range slices.Sorted(maps.Keys(split)) {
		add(slices.SortedFunc(slices.Values(split[whole]), func(a, b filed) int { return a.part - b.part }))
	}
	return err
}

func mayBePatch(path string) bool {
	info, err := os.Stat(path)
	return (err != nil || info.Mode().IsRegular()) && slices.Contains([]string{".patch", ".diff", ".txt", ""}, strings.ToLower(filepath.Ext(path)))
}

// isNote reports a file that neither promises a diff by its name nor holds one, such as a licence or a description.
func isNote(path string) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".patch" || extension == ".diff" || strings.HasPrefix(filepath.Base(path), "Patch") {
		return false
	}
	_, _, err := readPatch(path)
	return errors.Is(err, patch.ErrNoDiff)
}

// fileUnder looks for a label no higher than the folder that the user named, and its tool just above.
func fileUnder(root, below string) (filing, error) {
	path := filepath.Join(root, below)
	// PATCH-SIM keeps the label of patches/Patch1 in patches/INFO/Patch1.json.
	if info := filepath.Join(filepath.Dir(path), "INFO", filepath.Base(path)+".json"); filename.Exists(info) {
		return readInfo(info)
	}
	parent := filepath.Base(filepath.Dir(root))
	found, err := filingOf(filepath.ToSlash("/" + filepath.Join(labelless(parent), filepath.Base(root), below)))
	switch { // Two parts of the Cache set would give wrong rows.
	case found.tool == "defects4j-developer":
		err = errors.New("this set stores developers' fixes backwards; 'qtr data import defects4j' has them")
	case strings.HasSuffix(found.tool, "-DifferentFilePatches") || strings.HasSuffix(found.tool, "-DifferentFragPatches"):
		err = errors.New("it is filed as overfitting only for changing another place than the developer did")
	}
	return found, err
}

// labelless hides a folder's name if it is a label.
func labelless(name string) string {
	if _, err := corpus.ParseLabel(strings.TrimPrefix(strings.ToLower(name), "d")); err == nil {
		return "-"
	}
	return name
}

func readInfo(path string) (filing, error) {
	rows, err := jsonl.ReadFile[struct {
		Tool, Correctness, Project string
		Number                     report.Name `json:"bug_id"`
	}](path)
	if err != nil || len(rows) != 1 || rows[0].Project == "" || rows[0].Number == "" {
		return filing{}, cmp.Or(err, fmt.Errorf(`%s must give one "project" and "bug_id"`, path))
	}
	label, err := corpus.ParseLabel(rows[0].Correctness)
	return filing{bug: rows[0].Project + "-" + string(rows[0].Number), tool: rows[0].Tool, label: label}, err
}

// join returns the diff of a patch's files, and how it was made if it is not as written.
func join(parts []filed) (diff, made string, err error) {
	whole := new(patch.Patch)
	for i, part := range parts {
		if part.part > 0 && part.part != i+1 {
			return "", "", fmt.Errorf("part %d of this patch is missing or repeated", i+1)
		}
		written, parsed, err := readPatch(part.path)
		if err != nil || len(parts) == 1 {
			return written, "", err
		}
		whole.Files = append(whole.Files, parsed.Files...)
	}
	return whole.String(), "parts-joined", nil
}

func readPatch(path string) (written string, parsed *patch.Patch, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	data, err := text.ReadAll(file, patch.MaxBytes)
	if err != nil {
		return "", nil, err
	}
	parsed, err = patch.Parse(data)
	return string(data), parsed, err
}
