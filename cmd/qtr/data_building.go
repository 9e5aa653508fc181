package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/eval"
	"qtr/internal/sheet"
)

// A building is a command that adds to a corpus.
type building struct {
	dir    string
	format *choice
	// resumable marks a source that is asked bit by bit: what it gave before a failure
	// is saved, and a later run may find nothing left to do.
	resumable bool
	// quiet marks a source whose flaws are known, and not the user's to mend.
	quiet bool
	set   string
}

// maxWarnings bounds the warnings of one import.
const maxWarnings = 100

// withSet adds the flag --set.
func (f *building) withSet(command *cobra.Command) *building {
	command.Flags().StringVar(&f.set, "set", "", "add to the data set of this `name`, which 'qtr eval --protocol' then takes")
	return f
}

func (f *building) checkSet() error {
	if strings.Trim(f.set, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" || strings.HasPrefix(f.set, "-") {
		return usageErrorf("--set takes small letters, digits, - and _")
	}
	if slices.Contains([]string{eval.Tools, eval.Paper, eval.Generated}, f.set) {
		return usageErrorf("%s is a protocol of 'qtr eval'; give --set another name", f.set)
	}
	return nil
}

// attach makes command open the corpus, let add fill it, save it and print the tally.
func (f *building) attach(command *cobra.Command, add func(ctx context.Context, b *curate.Builder, args []string) error) *cobra.Command {
	command.Flags().StringVar(&f.dir, "corpus", "", "the corpus `folder` to create or add to")
	cobra.CheckErr(command.MarkFlagRequired("corpus"))
	f.format = addFormat(command)
	verbose := command.Flags().Bool("all-warnings", false, "print a warning for everything that is skipped")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.checkSet(); err != nil {
			return err
		}
		ctx, warnings := command.Context(), 0
		b, err := curate.Open(ctx, f.dir, func(err error) {
			switch warnings++; {
			case *verbose || warnings <= maxWarnings && !f.quiet:
				warn(command, err.Error())
			case warnings == maxWarnings+1 && !f.quiet:
				warn(command, "there are more; --all-warnings shows them")
			}
		})
		if err != nil {
			return err
		}
		defer b.Close()
		b.Set = f.set
		failure := add(ctx, b, args)
		added := b.Used()
		switch {
		case failure != nil && (!f.resumable || !added):
			return failure
		case !added && (!f.resumable || len(b.Corpus.Bugs) == 0):
			return errors.New("found nothing to add; the command's --help says what it reads")
		}
		if err := b.Save(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		if missing := curate.Unreported(b.Corpus); len(missing) > 0 && failure == nil && !f.quiet {
			warn(command, fmt.Sprintf("bugs without a report: %d, such as %s; add reports with 'qtr data fetch reports' or 'qtr data import table'", len(missing), missing[0].ID))
		}
		return cmp.Or(f.print(command, b.Tally), failure)
	}
	return command
}

func (f *building) print(command *cobra.Command, t curate.Tally) error {
	out := command.OutOrStdout()
	switch f.format.value {
	case "text":
		_, err := fmt.Fprintf(out, "added to %s: bugs %d, reports %d, patches %d, pairs %d\nduplicates merged %d, label conflicts %d, skipped %d\n",
			printable(f.dir), t.Bugs, t.Reports, t.Patches, t.Pairs, t.Duplicates, t.Conflicts, t.Skipped)
		return err
	case "csv":
		return sheet.Write(out, []string{"bugs", "reports", "patches", "pairs", "duplicates", "conflicts", "skipped"},
			integerCells(t.Bugs, t.Reports, t.Patches, t.Pairs, t.Duplicates, t.Conflicts, t.Skipped))
	}
	return writeJSON(out, f.format.value, t)
}
