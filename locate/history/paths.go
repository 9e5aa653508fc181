package history

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"

	"qtr/internal/git"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/locate/terms"
)

const maxPaths = 100

// readEntries reads the commits' messages and changed paths, with one git process for each core.
func readEntries(ctx context.Context, repo *git.Repo, commits []*git.Commit, bar progress.Bar) ([]entry, error) {
	entries := make([]entry, len(commits))
	size := max(200, len(commits)/(2*runtime.GOMAXPROCS(0))+1)
	err := parallel.For(ctx, (len(commits)+size-1)/size, func(part int) error {
		start, end := part*size, min(len(commits), (part+1)*size)
		var input strings.Builder
		for i := start; i < end; i++ {
			entries[i].readMessage(commits[i].Message)
			input.WriteString(commits[i].ID)
			if len(commits[i].Parents) > 0 {
				input.WriteString(" " + commits[i].Parents[0])
			}
			input.WriteByte('\n')
		}
		defer bar.Add(end - start)
		// Finding renames would need the blobs, which partial clones lack.
		return repo.Stream(ctx, strings.NewReader(input.String()), func(out io.Reader) error {
			return readPaths(out, entries[start:end])
		}, "diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--always", "--no-renames")
	})
	return entries, err
}

// readPaths reads diff-tree's raw output: each commit's id, and then ":MODE MODE BLOB BLOB STATUS" and a path for each file.
func readPaths(out io.Reader, entries []entry) error {
	fields := bufio.NewReaderSize(out, 1<<16)
	current := None
	for {
		field, err := fields.ReadSlice(0)
		switch {
		case errors.Is(err, io.EOF) && current == len(entries)-1:
			return nil
		case err != nil:
			return io.ErrUnexpectedEOF
		case field[0] != ':':
			current++
			continue
		}
		e := &entries[current]
		const modes = len(":100644 100644 ")
		blobs := field[modes : len(field)-len(" M\x00")]
		e.Outcome = e.Outcome*31 + terms.Hash(blobs[len(blobs)/2:])
		path, err := fields.ReadSlice(0)
		if err != nil {
			return io.ErrUnexpectedEOF
		}
		e.Outcome += terms.Hash(path)
		if e.Files++; e.Files <= maxPaths {
			e.paths = append(e.paths, string(path[:len(path)-1]))
		}
	}
}
