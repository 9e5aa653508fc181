package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/internal/git"
	"qtr/internal/parallel"
)

const (
	// A commit of more files than this is an import or a sweep, and its diff is not read.
	maxDiffFiles = 300
	// maxFileDiff and maxDiff bound the bytes kept of one file and one commit.
	maxFileDiff = 256 << 10
	maxDiff     = 2 << 20
	// Scattered commits gain little from git's cache of 96 MiB, and filling it takes a third of the time.
	smallCache = "core.deltaBaseCacheLimit=4m"
)

// Patches reads the commits' changes against their first parents and calls visit, concurrently, with each
// one's position in commits. Whole is false if the clone lacks a blob, so that the change stops short.
func (x *Index) Patches(ctx context.Context, commits []int, visit func(i int, change *patch.Patch, whole bool)) error {
	var wanted []int
	work := 0
	for i, commit := range commits {
		if files := x.Facts(commit).Files; files == 0 || files > maxDiffFiles {
			visit(i, &patch.Patch{}, true)
		} else {
			wanted, work = append(wanted, i), work+int(files)
		}
	}
	// Neighbours in history share the bases of their deltas, which git then unpacks once.
	slices.SortFunc(wanted, func(i, j int) int { return commits[j] - commits[i] })
	parts := make([][]int, min(runtime.GOMAXPROCS(0), 1+len(wanted)/8))
	before := 0
	for _, i := range wanted {
		files := int(x.Facts(commits[i]).Files)
		part := &parts[(before+files/2)*len(parts)/work]
		*part, before = append(*part, i), before+files
	}
	return parallel.For(ctx, len(parts), func(n int) error {
		for part := parts[n]; len(part) > 0; {
			var ids []int
			for _, i := range part {
				ids = append(ids, commits[i])
			}
			done, err := x.streamPatches(ctx, ids, func(i int, change *patch.Patch, whole bool) { visit(part[i], change, whole) })
			if err != nil {
				return err
			}
			part = part[done:]
		}
		return nil
	})
}

// streamPatches runs one git process, which gives up at the first absent blob. It returns how many commits it visited.
func (x *Index) streamPatches(ctx context.Context, commits []int, visit func(int, *patch.Patch, bool)) (int, error) {
	var input strings.Builder
	for _, commit := range commits {
		input.WriteString(x.ID(commit))
		if parents := x.Parents(commit); len(parents) > 0 {
			input.WriteString(" " + x.ID(int(parents[0])))
		}
		input.WriteByte('\n')
	}
	var diff diffBuffer
	current := 0
	err := x.Repo.Stream(ctx, strings.NewReader(input.String()), func(out io.Reader) error {
		lines := bufio.NewReaderSize(out, 1<<14)
		for {
			line, tooLong, err := lines.ReadLine()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case current+1 < len(commits) && string(line) == x.ID(commits[current+1]):
				visit(current, diff.parse(), true)
				current++
			default:
				diff.add(line)
			}
			for tooLong && err == nil {
				_, tooLong, err = lines.ReadLine()
			}
		}
	}, "-c", smallCache, "diff-tree", "--stdin", "-r", "-p", "-U2", "--root", "--always", "--no-renames", "--no-ext-diff", "--no-textconv", "--irreversible-delete")
	if err != nil && !errors.As(err, new(*git.Error)) {
		return 0, err
	}
	visit(current, diff.parse(), err == nil)
	return current + 1, nil
}

// A diffBuffer collects one commit's diff file by file, so that an oversized or unreadable file costs only itself.
type diffBuffer struct {
	file  []byte
	files []patch.File
	size  int
}

func (d *diffBuffer) add(line []byte) {
	if bytes.HasPrefix(line, []byte("diff --git ")) {
		d.endFile()
	} else if len(d.file) == 0 || len(d.file) > maxFileDiff {
		return
	}
	d.file = append(append(d.file, line...), '\n')
}

func (d *diffBuffer) endFile() {
	if len(d.file) > 0 && len(d.file) <= maxFileDiff && d.size < maxDiff {
		if parsed, err := patch.Parse(d.file); err == nil {
			d.files = append(d.files, parsed.Files...)
			d.size += len(d.file)
		}
	}
	d.file = nil
}

func (d *diffBuffer) parse() *patch.Patch {
	d.endFile()
	change := &patch.Patch{Files: d.files}
	*d = diffBuffer{}
	return change
}
