package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/internal/workspace"
	"qtr/qa/batch"
)

// rankFlags are what rank and filter share: the candidates, their bugs and how to judge them.
type rankFlags struct {
	lists []string
	repo  string
	bugs  *bugFlags
	model *modelFlags
}

func addRankFlags(command *cobra.Command) *rankFlags {
	f := &rankFlags{bugs: addBugFlags(command), model: addModelFlags(command)}
	command.Flags().StringArrayVar(&f.lists, "input", nil, "`file` of candidates as JSON Lines or SWE-bench predictions, or - for standard input")
	command.Flags().StringVar(&f.repo, "repo", "", "try each patch in memory on the source in this `folder`, at the bug's base_commit if it has one")
	return f
}

// open reads everything that can be wrong with the input before it loads the model. Close the job's set after use.
func (f *rankFlags) open(command *cobra.Command, paths []string, ignore ...string) (*rankJob, error) {
	inputs := slices.Concat(paths, f.lists)
	if len(inputs) == 0 {
		return nil, usageErrorf("give the candidates: files, folders or --input FILE")
	}
	if err := checkStdinOnce(append(inputs, f.bugs.bug, f.bugs.tests)...); err != nil {
		return nil, err
	}
	job := new(rankJob)
	var err error
	if f.repo != "" {
		if job.ranker.Tree, err = workspace.Open(f.repo); err != nil {
			return nil, err
		}
	}
	ctx := command.Context()
	sources := candidate.Sources{Paths: paths, Lists: f.lists, Stdin: command.InOrStdin(), Ignore: append(ignore, f.bugs.bug, f.bugs.bugs, f.bugs.tests)}
	job.set, err = interruptibly(ctx, func() (*candidate.Set, error) { return candidate.Gather(ctx, sources) })
	if err != nil {
		return nil, err
	}
	if job.groups, err = f.group(command, job.set.Candidates); err == nil {
		job.warnOfInput(command)
		err = job.check()
	}
	if err == nil {
		job.ranker.Scorer, err = f.model.open(command)
	}
	if err != nil {
		_ = job.set.Close() // The error to report is the first.
		return nil, err
	}
	return job, nil
}

func (f *rankFlags) group(command *cobra.Command, candidates []*candidate.Candidate) ([]batch.Group, error) {
	if !f.bugs.single() {
		if f.bugs.bugs == "" && slices.ContainsFunc(candidates, func(c *candidate.Candidate) bool { return c.ReportFile != "" }) {
			return batch.ByBug(candidates, nil), nil
		}
		reports, err := f.bugs.all(command)
		return batch.ByBug(candidates, reports), err
	}
	bug, err := f.bugs.load(command)
	if err != nil {
		return nil, err
	}
	groups := batch.ForBug(candidates, bug, f.bugs.bug)
	// A report in a file or a tracker need not go by the name that a tool uses, so a sole other name is
	// taken to mean it. Records and --bugs, though, share their ids.
	named := soleNamed(candidates)
	if named == nil || named.Form.IsRecord() && f.bugs.bugs != "" || !slices.ContainsFunc(groups, func(g batch.Group) bool { return g.Err != nil }) {
		return groups, nil
	}
	warn(command, fmt.Sprintf("the candidates name the bug %s; judging them against %s", named.Bug, bug.ID))
	return batch.ForBug(candidates, bug, named.Bug), nil
}

// soleNamed returns a candidate that names a bug, if all that name one name the same.
func soleNamed(candidates []*candidate.Candidate) (named *candidate.Candidate) {
	for _, c := range candidates {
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
