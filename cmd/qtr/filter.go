package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/internal/progress"
	"qtr/qa"
	"qtr/qa/batch"
)

type filterOptions struct {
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
bug's best changes whatever their score; with --threshold or --recall, both apply.
A flagged patch is never kept.`,
		Example: `  qtr filter --bug LANG-822 patches/ --top 3 --copy-to review/
  qtr filter --bugs bugs.jsonl --input predictions.jsonl --top 1 > best.jsonl
  qtr filter --bug report.md --require 1 fix.diff`,
	}
	o := &filterOptions{rankFlags: addRankFlags(command), format: addFormat(command)}
	flags := command.Flags()
	flags.IntVar(&o.selection.Top, "top", 0, "keep one candidate for each of a bug's `K` best distinct changes")
	flags.BoolVar(&o.selection.Distinct, "distinct", false, "keep only one of the candidates that make the same change")
	flags.IntVar(&o.require, "require", 0, "exit with status 3 unless `N` of the kept candidates have the verdict \"keep\"")
	flags.StringVar(&o.copyTo, "copy-to", "", "also save each kept patch in this `folder`; no file is overwritten")
	command.RunE = func(command *cobra.Command, paths []string) error {
		switch {
		case flags.Changed("top") && o.selection.Top < 1:
			return usageErrorf("--top must be 1 or more")
		case o.require < 0:
			return usageErrorf("--require must not be negative")
		}
		o.selection.AnyScore = o.selection.Top > 0 && !flags.Changed("threshold") && !flags.Changed("recall")
		return runFilter(command, o, paths)
	}
	return command
}

func runFilter(c console, o *filterOptions, paths []string) error {
	job, err := o.open(c, paths, o.copyTo)
	if errors.Is(err, errNoCandidates) && o.require > 0 {
		return gateErrorf("%w", err)
	} else if err != nil {
		return err
	}
	defer job.set.Close()
	if err := prepareCopies(c, o.copyTo); err != nil {
		return err
	}
	out := bufio.NewWriter(c.OutOrStdout())
	printer := newKeptPrinter(out, o.format.value, job.set)
	var count keptCount
	err = job.run(c, func(group candidate.Group, rows []batch.Row) error {
		tellOfDropped(c, rows)
		rows = o.selection.Keep(rows)
		count.add(rows)
		if err := o.copy(job.set, group, rows); err != nil {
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
	return count.report(c, len(job.set.Candidates), o.require)
}

// A keptCount counts the kept candidates, and those of them whose verdict is "keep".
type keptCount struct {
	kept, passed int
	tally
}

func (k *keptCount) add(rows []batch.Row) {
	k.tally.add(rows)
	for _, row := range rows {
		if k.kept++; row.Verdict == qa.Keep {
			k.passed++
		}
	}
}

// report sums up the run, and applies the gate.
func (k *keptCount) report(c console, total, require int) error {
	summary := fmt.Sprintf("%d of %s", k.kept, counted(total, "candidate"))
	if k.passed < k.kept {
		summary += fmt.Sprintf(", %d of them with the verdict keep", k.passed)
	}
	if k.passed < require {
		return gateErrorf("kept %s, and --require asks for %d", summary, require)
	}
	progress.Printf(c.Context(), "Kept %s", summary)
	if k.textAlone() {
		progress.Printf(c.Context(), "%s", textAloneNote)
	}
	return nil
}

// tellOfDropped says on standard error which candidates had an error or a flag.
func tellOfDropped(c console, rows []batch.Row) {
	for _, row := range rows {
		if row.Ranked == nil {
			warn(c, row.ID+": "+row.Error)
			continue
		}
		if at := slices.IndexFunc(row.Flags, func(flag qa.Flag) bool { return !flag.Ignored }); at >= 0 {
			progress.Printf(c.Context(), "Dropped %s: %s", printable(row.ID), printable(flagText(row.Flags[at])))
		}
	}
}

func (o *filterOptions) copy(set *candidate.Set, group candidate.Group, rows []batch.Row) error {
	if o.copyTo == "" {
		return nil
	}
	for _, row := range rows {
		if err := set.Save(group.Candidates[row.Index], o.copyTo); err != nil {
			return fmt.Errorf("--copy-to: %w", err)
		}
	}
	return nil
}

// prepareCopies makes the folder before the long work starts.
func prepareCopies(c console, dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("--copy-to: %w", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		warn(c, dir+" is not empty; what it holds stays beside the kept patches")
	}
	return nil
}
