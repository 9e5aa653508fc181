package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/qa/batch"
)

type rankOptions struct {
	*rankFlags
	format *choice
}

func newRankCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rank [PATH...]",
		Short: "Order the candidate patches of a bug, or of many",
		Long: `Order the candidate patches of a bug, or of many, best first.

A PATH is a patch file, the output of a repair tool or a coding agent, a folder of
them, or a worktree of --repo. A candidate that cannot be read gets an error row,
and the rest go on.`,
		Example: `  qtr rank --bug LANG-822 patches/
  qtr rank --bug report.md --repo . --base main --ref agent/a --ref agent/b
  qtr rank --bugs bugs.jsonl --input predictions.jsonl --format jsonl`,
	}
	o := &rankOptions{addRankFlags(command), addFormat(command, "markdown")}
	command.RunE = func(command *cobra.Command, paths []string) error { return runRank(command, o, paths) }
	return command
}

func runRank(c console, o *rankOptions, paths []string) error {
	job, err := o.open(c, paths)
	if err != nil {
		return err
	}
	defer job.set.Close()
	out := bufio.NewWriter(c.OutOrStdout())
	printer := newRowPrinter(out, o.format.value)
	failed := 0
	err = job.run(c, func(group candidate.Group, rows []batch.Row) error {
		for _, row := range rows {
			if row.Ranked == nil {
				failed++
			}
		}
		if err := printer.print(group, rows); err != nil {
			return err
		}
		return out.Flush()
	})
	if err != nil {
		return err
	}
	if failed > 0 && o.format.value != "text" {
		warn(c, fmt.Sprintf("%d of %s could not be judged; their rows say why", failed, counted(len(job.set.Candidates), "candidate")))
	}
	printer.finish()
	return out.Flush()
}
