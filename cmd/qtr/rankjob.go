package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/term"

	"qtr/data/candidate"
	"qtr/internal/progress"
	"qtr/qa"
	"qtr/qa/batch"
)

var errNoCandidates = errors.New("no candidates found; give patch files, a tool's output folder or JSON Lines")

// A rankJob is a batch that has been read and is ready to be judged.
type rankJob struct {
	set    *candidate.Set
	groups []candidate.Group
	ranker batch.Ranker
}

// check warns of files that were passed over, and refuses a batch in which there is nothing to read.
func (j *rankJob) check(c console) error {
	if skipped := j.set.Skipped; len(skipped) > 0 {
		warn(c, fmt.Sprintf("passed over %s without a diff, such as %s", counted(len(skipped), "file"), skipped[0]))
	}
	all := j.set.Candidates
	if len(all) == 0 {
		return errNoCandidates
	}
	if !slices.ContainsFunc(all, func(c *candidate.Candidate) bool { return !c.Unread() }) {
		return all[0].Named(all[0].Err)
	}
	return nil
}

// run judges the batch and hands over each bug's rows in turn.
func (j *rankJob) run(c console, emit func(candidate.Group, []batch.Row) error) error {
	// Each warning is given once: thousands of rows may share it, and machine formats keep it on each.
	warned := map[string]bool{}
	var bar progress.Bar
	// On a terminal the rows themselves show the progress, and a bar would garble them.
	if out, ok := c.OutOrStdout().(*os.File); len(j.groups) > 1 && (!ok || !term.IsTerminal(int(out.Fd()))) {
		total := len(j.set.Candidates)
		bar = progress.Start(c.Context(), fmt.Sprintf("Ranking %s of %s", counted(total, "candidate"), counted(len(j.groups), "bug")), total)
	}
	defer bar.Done()
	return j.ranker.Run(c.Context(), j.set, j.groups, func(group candidate.Group, rows []batch.Row) error {
		if err := j.checkTests(c, group, rows); err != nil {
			return err
		}
		for _, row := range rows {
			if row.Ranked == nil {
				continue
			}
			for _, warning := range row.Warnings {
				if !warned[warning] {
					warned[warning] = true
					warn(c, group.Name+": "+warning)
				}
			}
		}
		bar.Add(len(rows))
		return emit(group, rows)
	})
}

// checkTests tells once of a test command that fails without any patch. If there is no other bug, that ends the run.
func (j *rankJob) checkTests(c console, group candidate.Group, rows []batch.Row) error {
	var failure *qa.BaseError
	for i, row := range rows {
		if errors.As(row.Cause, &failure) {
			rows[i].Error = "without any patch, the test command " + failure.Problem
		}
	}
	if failure == nil {
		return nil
	}
	if !slices.ContainsFunc(j.groups, func(other candidate.Group) bool { return other.Report != nil && other.Report != group.Report }) {
		return failure
	}
	fmt.Fprintf(c.ErrOrStderr(), "qtr: warning: %s: %s\n", printable(group.Name), errorText(failure))
	return nil
}
