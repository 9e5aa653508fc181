package corpus

import (
	"os"
	"slices"
	"strings"
)

// A dataSet is the rows of one pair of files.
type dataSet struct {
	name    string
	bugs    []*Bug
	patches []*Patch
}

func (s *dataSet) table(kind string) string { return strings.TrimPrefix(s.name+"-"+kind, "-") }

// setsIn returns a folder's data sets, without rows: the unnamed one, SWE, and each other that has both of its files.
func setsIn(dir string) []*dataSet {
	sets := []*dataSet{{}, {name: SWE}}
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed fails when its tables are read.
	for _, entry := range entries {
		name, isBugs := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".gz"), "-bugs.jsonl")
		if !isBugs || strings.HasPrefix(name, ".") || named(sets, name) != nil {
			continue
		}
		if _, paired, _ := tablePath(dir, name+"-patches"); paired {
			sets = append(sets, &dataSet{name: name})
		}
	}
	return sets
}

func named(sets []*dataSet, name string) *dataSet {
	if at := slices.IndexFunc(sets, func(set *dataSet) bool { return set.name == name }); at >= 0 {
		return sets[at]
	}
	return nil
}

// split deals the rows into the given sets, and into new ones where they need them.
func (c *Corpus) split(sets []*dataSet) []*dataSet {
	for _, name := range c.Sets() {
		if named(sets, name) == nil {
			sets = append(sets, &dataSet{name: name})
		}
	}
	for _, bug := range c.Bugs {
		set := named(sets, bug.Set)
		set.bugs = append(set.bugs, bug)
	}
	for _, row := range c.Patches {
		set := named(sets, row.Set)
		set.patches = append(set.patches, row)
	}
	return sets
}
