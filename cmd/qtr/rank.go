package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"qtr/qa/batch"
)

func newRankCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rank [PATH...]",
		Short: "Order the candidate patches of a bug, or of many",
		Long: `Order the candidate patches of a bug, or of many, best first.

A PATH is a patch file, a repair tool's report, or a folder of them as TBar, Astor,
Arja, RepairThemAll and AutoCodeRover leave it. A candidate that cannot be read
gets an error row, and the rest go on.`,
		Example: `  qtr rank --bug LANG-822 patches/
  qtr rank --bug report.md --tests failures.txt --repo . *.diff
  qtr rank --bugs bugs.jsonl --input predictions.jsonl --format jsonl`,
	}
	flags, format := addRankFlags(command), addFormat(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		job, err := flags.open(command, paths)
		if err != nil {
			return err
		}
		defer job.set.Close()
		out := bufio.NewWriter(command.OutOrStdout())
		printer := newRowPrinter(out, format.value)
		failed := 0
		err = job.run(command, func(group batch.Group, rows []batch.Row) error {
			failed += countErrors(rows)
			if err := printer.print(group, rows); err != nil {
				return err
			}
			return out.Flush()
		})
		if err != nil {
			return err
		}
		if failed > 0 && format.value != "text" {
			warn(command, fmt.Sprintf("%d of %s could not be judged; their rows say why", failed, counted(len(job.set.Candidates), "candidate")))
		}
		printer.finish()
		return out.Flush()
	}
	return command
}

func countErrors(rows []batch.Row) int {
	count := 0
	for _, row := range rows {
		if row.Error != "" {
			count++
		}
	}
	return count
}
