package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/data/report"
	"qtr/data/tracker"
)

var errNoBug = usageErrorf("name the bug with --bug")

// bugFlags name the bug, or the bugs, that patches are judged against.
type bugFlags struct {
	bug, bugs, tests string
	pulls            []string
	tracker          *trackerFlags

	// closed names the issues that the pull requests close, once they are fetched.
	closed []string
	// known holds all of --bugs, if they have been read.
	known *report.Set
}

func addBugFlags(command *cobra.Command) *bugFlags {
	f := &bugFlags{tracker: addTrackerFlags(command)}
	command.Flags().StringVar(&f.bug, "bug", "", "the `report`: a file, Jira key, issue URL, owner/repo#12, Defects4J id or id in --bugs")
	command.Flags().StringVar(&f.bugs, "bugs", "", "JSON Lines `file` of reports, plain or gzipped")
	command.Flags().StringVar(&f.tests, "tests", "", "`file` with the output of the failing tests")
	command.Flags().StringArrayVar(&f.pulls, "pr", nil, "take the pull request `owner/repo#34` as a patch, and the issue that it closes as the report")
	return f
}

// single reports whether the flags describe one bug, rather than many.
func (f *bugFlags) single() bool { return f.bug != "" || f.tests != "" || f.closed != nil }

// files lists the bug's own files, which are no candidates.
func (f *bugFlags) files() []string { return []string{f.bug, f.bugs, f.tests} }

// load returns the one bug. With --tests alone it has failing tests and no title.
func (f *bugFlags) load(c console) (*report.Report, error) {
	bug := new(report.Report)
	var err error
	switch {
	case f.bug != "":
		bug, err = f.find(c, strings.TrimSpace(f.bug))
	case f.closed != nil:
		bug, err = f.closedIssue(c)
	case f.tests == "" || f.bugs != "":
		err = errNoBug
	}
	if err == nil && f.tests != "" {
		bug.FailingTests, err = readInput(c, f.tests, report.ReadTests)
	}
	if err != nil {
		return nil, err
	}
	if bug.PullRequest {
		warn(c, bug.ID+" is a pull request: its text may describe a fix rather than the bug")
	}
	if bug.Empty() {
		return nil, fmt.Errorf("%s has neither a report nor failing tests; add their output with --tests", bug.ID)
	}
	return bug, nil
}

// group sorts candidates under the bug, or the bugs, that the flags name.
func (f *bugFlags) group(c console, set *candidate.Set) ([]candidate.Group, error) {
	switch {
	case f.single():
		return f.forOne(c, set)
	case f.bugs != "":
		reports, err := readReports(c, f.bugs)
		return set.ByBug(reports), err
	case set.HasReports():
		return set.ByBug(), nil
	}
	return nil, usageErrorf("name one bug with --bug, or give the reports with --bugs")
}

func (f *bugFlags) forOne(c console, set *candidate.Set) (_ []candidate.Group, err error) {
	// Only the whole file can say that a candidate's LANG-822 is Lang-7.
	if f.bugs != "" && slices.ContainsFunc(set.Candidates, func(c *candidate.Candidate) bool { return c.Bug != "" && c.Bug != f.bug }) {
		if f.known, err = readReports(c, f.bugs); err != nil {
			return nil, err
		}
	}
	bug, err := f.load(c)
	if err != nil {
		return nil, err
	}
	groups, warning := set.ForBug(candidate.Target{Report: bug, Name: f.bug, Known: f.known, SharesIDs: f.bugs != ""})
	if warning != "" {
		warn(c, warning)
	}
	return groups, nil
}

func (f *bugFlags) find(c console, name string) (*report.Report, error) {
	if bug, ok := f.known.Lookup(name); ok {
		return new(*bug), nil
	}
	info, statErr := os.Stat(name)
	isFile := name == "-" || (statErr == nil && !info.IsDir())
	if f.bugs != "" {
		bug, err := interruptibly(c.Context(), func() (*report.Report, error) { return report.Find(f.bugs, name, warnSkipped(c)) })
		// A name that the file lacks is more likely a slip than a wish to go online.
		elsewhere := isFile || f.tracker.jira != "" || strings.Contains(name, "://")
		if !elsewhere || !errors.As(err, new(*report.UnknownError)) {
			return bug, err
		}
	}
	if isFile {
		bug, err := readInput(c, name, report.Read)
		if errors.Is(err, report.ErrSeveral) {
			err = fmt.Errorf("%w; pass it as --bugs and name one with --bug", err)
		}
		return bug, err
	}
	bug, err := f.fetch(c, name)
	switch {
	case errors.Is(err, tracker.ErrUnknownName) && statErr == nil:
		return nil, fmt.Errorf("--bug %s is a folder; name the report's file", name)
	case errors.Is(err, tracker.ErrUnknownName):
		return nil, fmt.Errorf("--bug %s: no such file, and %w", name, err)
	case errors.Is(err, tracker.ErrNoDefects4J):
		return nil, fmt.Errorf("%w; set DEFECTS4J_HOME to a checkout, or pass --bugs", err)
	}
	return bug, err
}

func (f *bugFlags) fetch(c console, name string) (*report.Report, error) {
	client, err := f.tracker.client()
	if err != nil {
		return nil, err
	}
	issue, err := client.Fetch(c.Context(), name)
	if err != nil {
		return nil, err
	}
	return &issue.Report, nil
}

func readReports(c console, path string) (*report.Set, error) {
	return interruptibly(c.Context(), func() (*report.Set, error) { return report.ReadSet(path, warnSkipped(c)) })
}

func warnSkipped(c console) func(error) {
	return func(err error) { warn(c, err.Error()+"; skipped") }
}
