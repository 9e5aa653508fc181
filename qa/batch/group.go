package batch

import (
	"errors"
	"fmt"
	"os"

	"qtr/data/candidate"
	"qtr/data/report"
)

// A Group is the candidates of one bug, with its report or the reason why there is none.
type Group struct {
	Name       string
	Report     *report.Report
	Err        error
	Candidates []*candidate.Candidate
}

// groupBy sorts candidates into groups, in the order that they first appear. It calls open for each new name.
func groupBy(candidates []*candidate.Candidate, nameOf func(*candidate.Candidate) string, open func(string, *candidate.Candidate) (*report.Report, error)) []Group {
	var groups []Group
	place := map[string]int{}
	for _, c := range candidates {
		name := nameOf(c)
		if _, ok := place[name]; !ok {
			place[name] = len(groups)
			bug, err := open(name, c)
			groups = append(groups, Group{Name: name, Report: bug, Err: err})
		}
		group := &groups[place[name]]
		group.Candidates = append(group.Candidates, c)
	}
	return groups
}

// ByBug groups candidates by the bugs that they name. A bug that reports lacks
// is judged from the report that a tool left beside its patch, if there is one.
func ByBug(candidates []*candidate.Candidate, reports map[string]*report.Report) []Group {
	nameOf := func(c *candidate.Candidate) string {
		name, ok := c.FindBug(func(id string) bool { return reports[id] != nil })
		if !ok && name == "" {
			return c.ReportFile
		}
		return name
	}
	return groupBy(candidates, nameOf, func(name string, first *candidate.Candidate) (*report.Report, error) {
		switch bug := reports[name]; {
		case bug != nil && bug.Empty():
			return nil, fmt.Errorf("%s has neither a report nor failing tests", name)
		case bug != nil:
			return bug, nil
		case first.ReportFile != "":
			return readReport(name, first.ReportFile)
		case name == "":
			return nil, errors.New(`no bug is named; give a record a "bug", put a file in a folder named for its bug, or use --bug`)
		}
		return nil, fmt.Errorf("unknown bug %s; add its report to --bugs", name)
	})
}

func readReport(name, path string) (*report.Report, error) {
	file, err := os.Open(path)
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

// ForBug groups candidates under one bug, which also goes by the given aliases.
// Those that name some other bug get an error.
func ForBug(candidates []*candidate.Candidate, bug *report.Report, aliases ...string) []Group {
	known := map[string]bool{bug.ID: true}
	for _, alias := range aliases {
		known[alias] = true
	}
	nameOf := func(c *candidate.Candidate) string {
		if c.Bug == "" || known[c.Bug] {
			return bug.ID
		}
		if _, ok := c.FindBug(func(id string) bool { return known[id] }); ok {
			return bug.ID
		}
		return c.Bug
	}
	return groupBy(candidates, nameOf, func(name string, _ *candidate.Candidate) (*report.Report, error) {
		if name != bug.ID {
			return nil, fmt.Errorf("it is for %s, not %s; to judge several bugs, use --bugs without --bug", name, bug.ID)
		}
		return bug, nil
	})
}
