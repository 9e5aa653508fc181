package candidate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"qtr/data/report"
)

// A Group is the candidates of one bug, with its report or the reason why there is none.
type Group struct {
	Name       string
	Report     *report.Report
	Err        error
	Candidates []*Candidate
}

// GroupBy sorts items into groups with equal keys, in the order that the keys first appear.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	place := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := place[k]; !ok {
			place[k], groups = len(groups), append(groups, nil)
		}
		groups[place[k]] = append(groups[place[k]], item)
	}
	return groups
}

// HasReports reports whether a tool left a bug's report beside some candidate.
func (s *Set) HasReports() bool {
	return slices.ContainsFunc(s.Candidates, func(c *Candidate) bool { return c.reportFile != "" })
}

// A naming is the bug that a candidate names.
type naming struct {
	// name is what the candidate calls the bug, and key what all the bug's names share.
	name, key string
	// known is the set that has the bug's report, if any has.
	known *report.Set
}

func (c *Candidate) naming(known []*report.Set) naming {
	var found naming
	name, ok := c.findBug(func(name string) bool {
		for _, set := range known {
			if bug, ok := set.Lookup(name); ok {
				found = naming{bug.ID, cmp.Or(set.Canonical(name), bug.ID), set}
				return true
			}
		}
		return false
	})
	if ok {
		return found
	}
	name = cmp.Or(name, c.reportFile)
	return naming{name: name, key: name}
}

// ByBug groups the candidates by the bugs that they name, under any of the names that the first set to know
// one gives it. A bug that is not known is judged from the report that a tool left beside its patch, if there is one.
func (s *Set) ByBug(known ...*report.Set) []Group {
	namings := make(map[*Candidate]naming, len(s.Candidates))
	for _, c := range s.Candidates {
		namings[c] = c.naming(known)
	}
	var groups []Group
	for _, members := range GroupBy(s.Candidates, func(c *Candidate) string { return namings[c].key }) {
		first := namings[members[0]]
		group := Group{Name: first.name, Candidates: members}
		if slices.ContainsFunc(members, func(c *Candidate) bool { return namings[c].name != first.name }) {
			group.Name = first.key
		}
		switch bug, _ := first.known.Lookup(group.Name); {
		case bug != nil && bug.Empty():
			group.Err = fmt.Errorf("%s has neither a report nor failing tests", group.Name)
		case bug != nil:
			group.Report = bug
		case members[0].reportFile != "":
			group.Report, group.Err = s.readReport(group.Name, members[0].reportFile)
		case group.Name == "":
			group.Err = errors.New(`no bug is named; give a record a "bug", or put a file in a folder named for its bug`)
		default:
			group.Err = fmt.Errorf("unknown bug %s; add its report to the others", group.Name)
		}
		groups = append(groups, group)
	}
	return groups
}

func (s *Set) readReport(name, path string) (*report.Report, error) {
	file, err := s.disk.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bug, err := report.Read(path, file)
	if err != nil {
		return nil, err
	}
	bug.ID = name
	return bug, nil
}

// A Target is the one bug that a batch is judged against.
type Target struct {
	Report *report.Report
	// Name is what the user called it.
	Name string
	// Known, if set, tells the bug's other names, and the names of other bugs.
	Known *report.Set
	// SharesIDs says that the report's id comes from the same list of bugs as the ids in records do.
	SharesIDs bool
}

// ForBug groups the candidates under one bug. Those that name another bug get an error.
//
// A report in a file or a tracker need not go by the name that a tool uses. So if the
// candidates name only one bug, and it is not known to be another, that is taken to mean the target, with a warning.
func (s *Set) ForBug(target Target) (groups []Group, warning string) {
	bug, assumed := target.Report, ""
	own, id := report.SetOf(bug), target.Known.Canonical(bug.ID)
	isTarget := func(name string) bool {
		_, same := own.Lookup(name)
		return same || name == target.Name || id != "" && target.Known.Canonical(name) == id
	}
	isOther := func(name string) bool { return id != "" && target.Known.Canonical(name) != "" }
	// otherBug is "" for a candidate of the target.
	otherBug := func(c *Candidate) string {
		if c.Bug == "" || c.Bug == assumed {
			return ""
		}
		if _, ok := c.findBug(isTarget); ok {
			return ""
		}
		return c.Bug
	}
	if named := s.soleNamed(); named != nil && (!named.Form.isRecord() || !target.SharesIDs) {
		if _, known := named.findBug(isOther); !known {
			assumed = otherBug(named)
		}
	}
	for _, members := range GroupBy(s.Candidates, otherBug) {
		group := Group{Name: bug.ID, Report: bug, Candidates: members}
		if other := otherBug(members[0]); other != "" {
			group.Name, group.Report = other, nil
			group.Err = fmt.Errorf("it is for %s, not %s; to judge several bugs, give all their reports", other, cmp.Or(bug.ID, "this bug"))
		}
		groups = append(groups, group)
	}
	if assumed != "" && bug.ID != "" {
		warning = fmt.Sprintf("the candidates name the bug %s; judging them against %s", assumed, bug.ID)
	}
	return groups, warning
}

// soleNamed returns a candidate that names a bug, if all that name one name the same.
func (s *Set) soleNamed() (named *Candidate) {
	for _, c := range s.Candidates {
		if c.Bug == "" {
			continue
		}
		if named != nil && named.Bug != c.Bug {
			return nil
		}
		named = c
	}
	return named
}
