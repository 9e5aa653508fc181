package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"qtr/data/candidate"
	"qtr/internal/progress"
	"qtr/qa/batch"
	"qtr/qa/source"
)

var errNoCandidates = errors.New("no candidates found; give patch files, a tool's output folder or JSON Lines")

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

// A rankJob is a batch that has been read and is ready to be judged.
type rankJob struct {
	set    *candidate.Set
	groups []batch.Group
	ranker batch.Ranker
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
		if job.ranker.Tree, err = source.Open(f.repo); err != nil {
			return nil, err
		}
	}
	job.set, err = candidate.Gather(command.Context(), candidate.Sources{
		Paths: paths, Lists: f.lists, Stdin: command.InOrStdin(),
		Ignore: append(ignore, f.bugs.bug, f.bugs.bugs, f.bugs.tests),
	})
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

// check refuses a batch with nothing in it, or nothing but files that could not be read.
func (j *rankJob) check() error {
	all := j.set.Candidates
	if len(all) == 0 {
		return errNoCandidates
	}
	if !slices.ContainsFunc(all, func(c *candidate.Candidate) bool { return !c.Unread() }) {
		if strings.HasPrefix(all[0].Err.Error(), all[0].Source) {
			return all[0].Err
		}
		return fmt.Errorf("%s: %w", all[0].Source, all[0].Err)
	}
	return nil
}

func (j *rankJob) warnOfInput(command *cobra.Command) {
	if skipped := j.set.Skipped; len(skipped) > 0 {
		warn(command, fmt.Sprintf("passed over %s without a diff, such as %s", counted(len(skipped), "file"), skipped[0]))
	}
	hasBase := func(group batch.Group) bool { return group.Report != nil && group.Report.BaseCommit != "" }
	if tree := j.ranker.Tree; tree != nil && !tree.IsClone() && slices.ContainsFunc(j.groups, hasBase) {
		warn(command, "--repo is not the root of a git clone; where base_commit cannot be found, patches are tried on the files as they are")
	}
}

// run judges the batch and hands over each bug's rows in turn.
func (j *rankJob) run(command *cobra.Command, emit func(batch.Group, []batch.Row) error) error {
	// Each warning is given once: thousands of rows may share it, and machine formats keep it on each.
	warned := map[string]bool{}
	var bar progress.Bar
	// On a terminal the rows themselves show the progress, and a bar would garble them.
	if out, ok := command.OutOrStdout().(*os.File); len(j.groups) > 1 && (!ok || !term.IsTerminal(int(out.Fd()))) {
		total := len(j.set.Candidates)
		bar = progress.Start(command.Context(), fmt.Sprintf("Ranking %s of %s", counted(total, "candidate"), counted(len(j.groups), "bug")), total)
	}
	defer bar.Done()
	return j.ranker.Run(command.Context(), j.set, j.groups, func(group batch.Group, rows []batch.Row) error {
		for _, row := range rows {
			if row.Ranked == nil {
				continue
			}
			for _, warning := range row.Warnings {
				if !warned[warning] {
					warned[warning] = true
					warn(command, group.Name+": "+warning)
				}
			}
		}
		bar.Add(len(rows))
		return emit(group, rows)
	})
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
