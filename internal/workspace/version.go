package workspace

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

const (
	// plainContext is the context of a change outside any method, as in git's diffs.
	plainContext = 3
	// methodContext bounds the context on each side inside a very long method.
	methodContext = 60
)

// A version is a file's text at one step of a trial. It is safe for concurrent use.
type version struct {
	path  string
	lines []string

	lock   sync.Mutex
	parsed bool
	tree   *syntax.Tree
}

func (v *version) parse() *syntax.Tree {
	return syntax.Parse(v.path, []byte(strings.Join(v.lines, "\n")+"\n"))
}

// withTree lends out the syntax tree, which is made once for all the candidates that change the file.
func (v *version) withTree(use func(*syntax.Tree)) {
	v.lock.Lock()
	defer v.lock.Unlock()
	if !v.parsed {
		v.tree, v.parsed = v.parse(), true
		runtime.AddCleanup(v, (*syntax.Tree).Close, v.tree)
	}
	use(v.tree)
}

// errorLine parses the text for one look, and returns the line of its first syntax error, or 0.
func (v *version) errorLine() int {
	tree := v.parse()
	defer tree.Close()
	return tree.ErrorLine()
}

// widen writes edits as hunks that show the methods around them.
func (v *version) widen(edits []patch.Edit) (hunks []patch.Hunk) {
	v.withTree(func(tree *syntax.Tree) {
		hunks = patch.Hunks(v.lines, edits, func(edit patch.Edit) (start, end int) {
			start, end = edit.At-plainContext, edit.End()+plainContext
			// The line before an insertion tells its method, since in Python no line need follow it.
			if method, ok := tree.Enclosing(min(edit.At+1, edit.End())); ok {
				start = max(method.First-1, edit.At-methodContext)
			}
			if method, ok := tree.Enclosing(edit.End()); ok {
				end = min(method.Last, edit.End()+methodContext)
			}
			return start, end
		})
		for i := range hunks {
			hunks[i].Section = section(tree, hunks[i])
		}
	})
	return hunks
}

// section names what encloses a hunk: its method if the hunk starts below the header, and else that method's class.
func section(tree *syntax.Tree, hunk patch.Hunk) string {
	if method, ok := tree.Enclosing(hunk.OldStart); ok && method.First < hunk.OldStart {
		return method.Header
	}
	firstChange := slices.IndexFunc(hunk.Lines, func(line patch.Line) bool { return line.Op != patch.Context })
	for _, line := range []int{hunk.OldStart + firstChange - 1, hunk.OldStart + firstChange} {
		method, _ := tree.Enclosing(line)
		if names := strings.Split(method.Name, "."); len(names) > 1 {
			return "class " + names[len(names)-2]
		}
	}
	return ""
}
