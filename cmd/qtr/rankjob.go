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
)

var errNoCandidates = errors.New("no candidates found; give patch files, a tool's output folder or JSON Lines")

// A rankJob is a batch that has been read and is ready to be judged.
type rankJob struct {
	set    *candidate.Set
	groups []batch.Group
	ranker batch.Ranker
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
