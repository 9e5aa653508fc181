package probe

import (
	"slices"
	"strings"

	"qtr/internal/lang"
)

// A Change is what a patch does to one file of code.
type Change struct {
	Path string
	// IsLocal says that it changes nothing but the bodies of functions.
	IsLocal bool
	// functions are those of the old file whose behaviour it may change.
	functions []function
	// constants are the literals of the changed functions, and novelties those of them that the patch brings.
	constants, novelties []literal
}

// A function is one that no other function holds.
type function struct {
	name, owner, header string
	body                *node
}

func (f function) key() string { return f.owner + " " + f.header }

func functionsOf(file string, root *node) (functions []function) {
	table := lang.Of(file).Table()
	root.walk(func(n *node) bool {
		if !table.Functions.Has(n.kind) || n.get("body") == nothing {
			return true
		}
		f := function{name: n.get("name").text, header: squeeze(n.text[:n.get("body").start-n.start]), body: n.get("body")}
		f.owner = n.around(strings.Fields(string(table.Types))...).get("name").text
		functions = append(functions, f)
		return false
	})
	return functions
}

// Compare finds the functions that differ between two versions of a file.
func Compare(file string, before, after []byte) Change {
	change := Change{Path: file}
	oldRoot, newRoot := parse(file, string(before)), parse(file, string(after))
	if oldRoot == nil {
		return change
	}
	old, now := functionsOf(file, oldRoot), functionsOf(file, newRoot)
	bodies, owners := map[string][]string{}, map[string]bool{}
	for _, f := range now {
		bodies[f.key()] = append(bodies[f.key()], f.body.text)
		owners[f.owner] = owners[f.owner] || !slices.ContainsFunc(old, func(g function) bool { return g.key() == f.key() })
	}
	for _, f := range old {
		if !slices.Contains(bodies[f.key()], f.body.text) {
			change.functions = append(change.functions, f)
		}
	}
	for _, f := range now {
		if !slices.ContainsFunc(old, func(g function) bool { return g.body.text == f.body.text }) {
			for _, l := range literalsIn(f.body) {
				if change.constants = append(change.constants, l); !strings.Contains(oldRoot.text, l.text) {
					change.novelties = append(change.novelties, l)
				}
			}
		}
	}
	change.IsLocal = before != nil && after != nil && outside(oldRoot, old) == outside(newRoot, now)
	if len(change.functions) == 0 && !change.IsLocal {
		// A new method may override one that its class's other methods lead to. A constant may matter to any function.
		if change.functions = slices.DeleteFunc(slices.Clone(old), func(f function) bool { return !owners[f.owner] }); len(change.functions) == 0 {
			change.functions = old
		}
	}
	return change
}

// outside returns a file's code without the bodies of its functions.
func outside(root *node, functions []function) string {
	edits := make([]edit, len(functions))
	for i, f := range functions {
		edits[i].span = f.body.span
	}
	return squeeze(apply(root.text, root.start, edits))
}

// Names returns the names by which tests may call the changed code.
func (c Change) Names() (names []string) {
	const most = 20
	for _, f := range c.functions[:min(len(c.functions), most)] {
		for _, name := range []string{f.name, f.owner} {
			if len(name) > 1 && !strings.HasPrefix(name, "__") && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// A Reach says how near to the changes a probe got.
type Reach int

// A function is marginal if few patches change it, or only among many others.
const (
	Nowhere Reach = iota
	Marginal
	Central
)

// Marked returns the old files with a statement at the start of each changed function, by which a probe knows that it got there.
func Marked(changes []Change, read func(file string) []byte) map[string][]byte {
	type place struct {
		file  string
		start int
	}
	bodies, votes, most := map[place]*node{}, map[place]float64{}, 0.0
	for _, change := range changes {
		for _, f := range change.functions {
			if at := (place{change.Path, f.body.start}); dialectOf(at.file) != nil {
				bodies[at], votes[at] = f.body, votes[at]+1/float64(len(change.functions))
				most = max(most, votes[at])
			}
		}
	}
	edits, files := map[string][]edit{}, map[string][]byte{}
	for at, body := range bodies {
		reach := Marginal
		if 3*votes[at] >= most {
			reach = Central
		}
		edits[at.file] = append(edits[at.file], dialectOf(at.file).mark(at.file, string(read(at.file)), body, reach, files))
	}
	for file := range edits {
		files[file] = []byte(apply(string(read(file)), 0, edits[file]))
	}
	return files
}
