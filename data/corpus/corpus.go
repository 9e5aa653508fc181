// Package corpus loads, checks and saves folders of labelled patches.
package corpus

import (
	"math/rand/v2"
	"slices"
)

// SWE is the name of SWE-bench's data set.
const SWE = "swe"

// A Corpus holds the rows of one folder, in the order of its files. Any list may be empty.
//
// Bugs and patches come in data sets: the unnamed one of bugs.jsonl and patches.jsonl,
// and one for each NAME-bugs.jsonl with its NAME-patches.jsonl.
type Corpus struct {
	Bugs         []*Bug
	Patches      []*Patch
	Pairs        []*Pair
	PeerVerdicts []*PeerVerdict

	bugs map[string]*Bug
}

// Bug returns the bug with an id. In a loaded corpus every row's bug exists.
func (c *Corpus) Bug(id string) *Bug { return c.bugs[id] }

// AddBug adds a bug whose id is new.
func (c *Corpus) AddBug(bug *Bug) {
	c.Bugs = append(c.Bugs, bug)
	if c.bugs == nil {
		c.Index()
	}
	c.index(bug)
}

// Index makes Bug find the bugs of a corpus built in memory, and gives each a group.
func (c *Corpus) Index() {
	c.bugs = make(map[string]*Bug, len(c.Bugs))
	for _, bug := range c.Bugs {
		c.index(bug)
	}
}

func (c *Corpus) index(bug *Bug) {
	if bug.Group == "" {
		bug.Group = bug.ID
	}
	if c.bugs[bug.ID] == nil {
		c.bugs[bug.ID] = bug
	}
}

// Sets lists the named data sets that have rows, sorted.
func (c *Corpus) Sets() []string {
	var names []string
	for _, bug := range c.Bugs {
		names = append(names, bug.Set)
	}
	for _, row := range c.Patches {
		names = append(names, row.Set)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// ToolRows returns the rows of the "tools" protocol: tools' patches in the unnamed set for bugs
// that have a report, the first of each bug and code key. Rows whose label is in doubt are left out.
func (c *Corpus) ToolRows() []*Patch {
	seen := map[[2]string]bool{}
	var rows []*Patch
	for _, row := range c.Rows("") {
		if key := [2]string{row.Bug, row.CodeKey}; !row.PeerOnly && c.Bug(row.Bug).Title != "" && !seen[key] {
			seen[key] = row.CodeKey != ""
			rows = append(rows, row)
		}
	}
	return rows
}

// Rows returns a data set's patches by tools and agents, less those whose label is in doubt.
func (c *Corpus) Rows(set string) []*Patch {
	var rows []*Patch
	for _, row := range c.Patches {
		if row.Set == set && row.Origin != Developer && row.LabelDoubt == "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// DeveloperFixes returns the rows, of any set, whose DeveloperFix is not empty.
func (c *Corpus) DeveloperFixes() []*Patch {
	return slices.DeleteFunc(slices.Clone(c.Patches), func(row *Patch) bool { return row.DeveloperFix() == "" })
}

// Stranger draws from bugs one with another report, of the same data set, and of the same project or
// of another. It returns nil if there is none.
func Stranger(to *Bug, bugs []*Bug, sameProject bool, random *rand.Rand) *Bug {
	bugs = slices.DeleteFunc(slices.Clone(bugs), func(b *Bug) bool {
		return b.Group == to.Group || b.Set != to.Set || (b.Project == to.Project) != sameProject
	})
	if len(bugs) == 0 {
		return nil
	}
	return bugs[random.IntN(len(bugs))]
}
