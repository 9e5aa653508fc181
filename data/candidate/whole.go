package candidate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"qtr/data/patch"
	"qtr/internal/filename"
	"qtr/internal/lang"
)

// maxNamesakes bounds the files of one name, such as __init__.py, that a whole file is compared with.
const maxNamesakes = 200

// mayBeWhole reports whether a file's name is that of source code which there is a project to compare with.
func (g *gatherer) mayBeWhole(path string) bool {
	return g.Project != nil && lang.Of(path) != lang.Text
}

// opensLikeDiff tells a diff from source code, which may have a diff in a string.
func opensLikeDiff(data []byte) bool {
	data = bytes.TrimLeft(data, "\ufeff \t\r\n")
	return slices.ContainsFunc([]string{"diff ", "--- ", "*** ", "@@", "Index: ", "From "}, func(opening string) bool {
		return bytes.HasPrefix(data, []byte(opening))
	})
}

// withoutNumber removes the number that SimFix puts before a file's name, as in 1_Solver.java.
func withoutNumber(name string) string {
	if number, rest, ok := strings.Cut(name, "_"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		return rest
	}
	return name
}

// readNamedFolder reads a folder that the user gave. Its source files count only if it
// holds no patch and is no known tool's, since tools leave copies of the source beside their patches.
func (g *gatherer) readNamedFolder(dir string) error {
	before := len(g.set.Candidates)
	g.sourceFiles = nil
	if err := g.readFolder(dir, "", nil); err != nil || len(g.set.Candidates) > before {
		return err
	}
	for _, in := range g.sourceFiles {
		if filename.Real(dir) == g.Project.dir || layoutBug(g.set.disk.absolute(in.path)) != "" {
			continue
		}
		if err := g.readFile(in); err != nil {
			return err
		}
	}
	return nil
}

// compare returns how a whole file differs from the source's file of that name: of several, the most like it.
func (p *placer) compare(ctx context.Context, set *Set, c *Candidate) (*patch.Patch, error) {
	if set.reverse {
		return nil, errors.New("a whole file cannot be reversed")
	}
	source, err := p.at(ctx, p.stated(c))
	if err != nil {
		return nil, err
	}
	content, err := set.Content(c)
	if err != nil {
		return nil, err
	}
	changed, err := plainText(content)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range []string{filepath.Base(c.path), withoutNumber(filepath.Base(c.path))} {
		if len(paths) > 0 {
			break
		}
		if paths, err = source.Named(ctx, name); err != nil {
			return nil, err
		}
		// Candidates may lie inside the source. In a commit, though, such a path is the file before its change.
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return source.Commit() == "" && set.wholeFiles[filepath.Join(p.dir, path)]
		})
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("it is no diff, and the source has no other file %s to compare it with", withoutNumber(filepath.Base(c.path)))
	}
	least := ""
	for _, path := range paths[:min(len(paths), maxNamesakes)] {
		data, err := source.Read(ctx, path)
		if err != nil {
			return nil, err
		}
		original, err := plainText(data)
		if err != nil {
			return nil, err
		}
		if original == changed {
			return nil, fmt.Errorf("it is the same as %s", path)
		}
		if diff := udiff.Unified("a/"+path, "b/"+path, original, changed); least == "" || len(diff) < len(least) {
			least = diff
		}
	}
	return patch.Parse([]byte(least))
}

// plainText evens out the line ends and the encoding, which a tool that rewrites a file may change.
func plainText(data []byte) (string, error) {
	lines, err := patch.Lines(data)
	return strings.Join(lines, "\n") + "\n", err
}
