// Package corpus loads, checks and saves folders of labelled patches.
package corpus

// A Corpus holds the rows of one folder, in the order of its files. Any list may be empty.
type Corpus struct {
	Bugs    []*Bug
	Patches []*Patch
	// SWEBugs and SWEPatches are SWE-bench's issues and coding agents' patches.
	SWEBugs      []*Bug
	SWEPatches   []*Patch
	Pairs        []*Pair
	PeerVerdicts []*PeerVerdict

	bugs map[string]*Bug
}

// Bug returns the bug with an id, from either list. In a loaded corpus every row's bug exists.
func (c *Corpus) Bug(id string) *Bug { return c.bugs[id] }

// AddBug adds a bug whose id is new.
func (c *Corpus) AddBug(bug *Bug) {
	if bug.SWE {
		c.SWEBugs = append(c.SWEBugs, bug)
	} else {
		c.Bugs = append(c.Bugs, bug)
	}
	if c.bugs == nil {
		c.Index()
	}
	c.index(bug)
}

// Index makes Bug find the bugs of a corpus built in memory, and gives each a group.
func (c *Corpus) Index() {
	c.bugs = make(map[string]*Bug, len(c.Bugs)+len(c.SWEBugs))
	for _, bug := range c.SWEBugs {
		bug.SWE = true
	}
	for _, list := range [][]*Bug{c.Bugs, c.SWEBugs} {
		for _, bug := range list {
			c.index(bug)
		}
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

// ToolRows returns the rows of the "tools" protocol: tools' patches for bugs
// that have a report, the first of each bug and code key. Rows whose label is in doubt are left out.
func (c *Corpus) ToolRows() []*Patch {
	seen := map[[2]string]bool{}
	var rows []*Patch
	for _, row := range c.Patches {
		key := [2]string{row.Bug, row.CodeKey}
		if row.Origin == Developer || row.PeerOnly || row.LabelDoubt != "" || c.Bug(row.Bug).Title == "" || seen[key] {
			continue
		}
		seen[key] = row.CodeKey != ""
		rows = append(rows, row)
	}
	return rows
}

// SWERows returns the rows of the "swe" protocol: coding agents' patches.
func (c *Corpus) SWERows() []*Patch {
	var rows []*Patch
	for _, row := range c.SWEPatches {
		if row.Origin != Developer && row.LabelDoubt == "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// DeveloperFixes returns the rows, of both lists, whose DeveloperFix is not empty.
func (c *Corpus) DeveloperFixes() []*Patch {
	var rows []*Patch
	for _, list := range [][]*Patch{c.Patches, c.SWEPatches} {
		for _, row := range list {
			if row.DeveloperFix() != "" {
				rows = append(rows, row)
			}
		}
	}
	return rows
}
