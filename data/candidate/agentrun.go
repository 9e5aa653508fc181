package candidate

import (
	"bytes"
	"crypto/sha256"
	"path/filepath"
	"slices"
	"strings"
)

// runLists are the files in which agents list all the predictions of a run.
var runLists = []string{"preds.json", "preds.jsonl", "all_preds.jsonl", "output.jsonl"}

// A run finds the copies in an agent's output, where each prediction is written several times:
// in the list of the whole run, and as INSTANCE.pred, INSTANCE.traj and INSTANCE.patch.
type run struct {
	// seen holds the predictions of the files of one folder, each with the file that first had it.
	seen map[prediction]string
	dir  string
	// outer is the run of a folder around this one. The folders beside it hold other runs, whose patches all count.
	outer *run
}

type prediction struct {
	instance string
	diff     [sha256.Size]byte
}

// isCopy reports whether the input belongs to a run in which another file had the same prediction.
func (in input) isCopy(instance string, diff []byte) bool {
	if in.run == nil {
		return false
	}
	p := prediction{instance, sha256.Sum256(bytes.TrimSpace(diff))}
	for r := in.run; r != nil; r = r.outer {
		if file, ok := r.seen[p]; ok && file != in.path {
			return true
		}
	}
	in.run.seen[p] = in.path
	return false
}

// runOf returns the run of a file that an agent wrote, and nil for any other.
func (f *folder) runOf(name string) *run {
	if f.runOrder(name) == 0 {
		return nil
	}
	if f.run == nil || f.run.dir != f.path {
		f.run = &run{map[prediction]string{}, f.path, f.run}
	}
	return f.run
}

// runOrder sorts the files that agents write, the best labelled first. It is 0 for any other file.
func (f *folder) runOrder(name string) int {
	switch stem, isPatch := strings.CutSuffix(name, ".patch"); {
	case slices.Contains(runLists, name):
		return 1
	case strings.HasSuffix(name, ".pred"), strings.HasPrefix(name, "output") && strings.HasSuffix(name, ".jsonl") && f.has["output.jsonl"]:
		return 2
	case isTrajectory(name):
		return 3
	case isPatch && (f.has[stem+".traj"] || filepath.Base(f.path) == "patches" && f.run != nil), name == "patch.diff" && f.run != nil:
		return 4
	}
	return 0
}

func isTrajectory(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".json"), ".traj")
}

// instanceOf returns the bug that an agent's file is named for.
func instanceOf(path string) string {
	name := filepath.Base(path)
	if name == "patch.diff" {
		return filepath.Base(filepath.Dir(path))
	}
	for _, extension := range []string{".gz", ".json", ".traj", ".pred", ".patch"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
