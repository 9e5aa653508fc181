package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/internal/progress"
	"qtr/qa/batch"
)

type filterFlags struct {
	*rankFlags
	format    *choice
	selection batch.Selection
	require   int
	copyTo    string
}

func newFilterCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "filter [PATH...]",
		Short: "Keep the promising candidate patches",
		Long: `Keep the promising candidate patches, and print them in the form they came in:
paths for files, records for JSON. The inputs are those of 'qtr rank'.

By default every candidate with the verdict "keep" is kept. --top alone keeps each
bug's best changes whatever their verdict; with --threshold or --recall, both apply.`,
		Example: `  qtr filter --bug LANG-822 patches/ --top 3 --copy-to review/
  qtr filter --bugs bugs.jsonl --input predictions.jsonl --top 1 > best.jsonl
  qtr filter --bug report.md --require 1 fix.diff`,
	}
	f := &filterFlags{rankFlags: addRankFlags(command), format: addFormat(command)}
	command.Flags().IntVar(&f.selection.Top, "top", 0, "keep one candidate for each of a bug's `K` best distinct changes")
	command.Flags().BoolVar(&f.selection.Distinct, "distinct", false, "keep only one of the candidates that make the same change")
	command.Flags().IntVar(&f.require, "require", 0, "exit with status 3 if fewer than `N` candidates are kept")
	command.Flags().StringVar(&f.copyTo, "copy-to", "", "also save each kept patch in this `folder`; no file is overwritten")
	command.RunE = f.run
	return command
}

func (f *filterFlags) run(command *cobra.Command, paths []string) error {
	given := command.Flags().Changed
	switch {
	case given("top") && f.selection.Top < 1:
		return usageErrorf("--top must be 1 or more")
	case f.require < 0:
		return usageErrorf("--require must not be negative")
	}
	f.selection.AnyVerdict = given("top") && !given("threshold") && !given("recall")
	job, err := f.open(command, paths, f.copyTo)
	if errors.Is(err, errNoCandidates) && f.require > 0 {
		return gateErrorf("%w", err)
	} else if err != nil {
		return err
	}
	defer job.set.Close()
	if err := prepareCopies(command, f.copyTo); err != nil {
		return err
	}
	out := bufio.NewWriter(command.OutOrStdout())
	printer := newKeptPrinter(out, f.format.value, job.set)
	kept := 0
	err = job.run(command, func(group batch.Group, rows []batch.Row) error {
		for _, row := range rows {
			switch {
			case row.Error != "":
				warn(command, row.ID+": "+row.Error)
			case row.Rejected:
				progress.Printf(command.Context(), "Dropped %s: %s", printable(row.ID), printable(row.Reasons[0].Text))
			}
		}
		rows = f.selection.Keep(rows)
		kept += len(rows)
		if err := f.copy(job.set, group, rows); err != nil {
			return err
		}
		if err := printer.print(group, rows); err != nil {
			return err
		}
		return out.Flush()
	})
	if err != nil {
		return err
	}
	printer.finish()
	if err := out.Flush(); err != nil {
		return err
	}
	summary := fmt.Sprintf("%d of %s", kept, counted(len(job.set.Candidates), "candidate"))
	if kept < f.require {
		return gateErrorf("kept %s, and --require asks for %d", summary, f.require)
	}
	progress.Printf(command.Context(), "Kept %s", summary)
	return nil
}

func (f *filterFlags) copy(set *candidate.Set, group batch.Group, rows []batch.Row) error {
	if f.copyTo == "" {
		return nil
	}
	for _, row := range rows {
		if err := set.Save(group.Candidates[row.Index], f.copyTo); err != nil {
			return fmt.Errorf("--copy-to: %w", err)
		}
	}
	return nil
}

// prepareCopies makes the folder before the long work starts.
func prepareCopies(command *cobra.Command, dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("--copy-to: %w", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		warn(command, dir+" is not empty; what it holds stays beside the kept patches")
	}
	return nil
}
