package main

import (
	"context"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/importer"
)

func newDataImportCommand() *cobra.Command {
	return newGroupCommand("import", "Add labelled patches to a corpus, without duplicates",
		newImportTableCommand(), newImportFolderCommand(), newImportSWECommand(), newImportDefects4JCommand(), newImportQuatrainCommand())
}

// importEach makes command import each of its arguments, and then the reports of --bugs.
func importEach(command *cobra.Command, add func(ctx context.Context, b *curate.Builder, path string) error) *cobra.Command {
	command.Args = cobra.MinimumNArgs(1)
	bugs := command.Flags().String("bugs", "", "CSV or JSON Lines `file` to take the bugs' reports from")
	return new(building).withSet(command).attach(command, func(ctx context.Context, b *curate.Builder, paths []string) error {
		for _, path := range paths {
			if err := add(ctx, b, path); err != nil {
				return err
			}
		}
		if *bugs == "" {
			return nil
		}
		return importer.Table(ctx, b, *bugs, true)
	})
}

func newImportTableCommand() *cobra.Command {
	return importEach(&cobra.Command{
		Use:     "table FILE...",
		Aliases: []string{"csv", "jsonl"},
		Short:   "Import CSV or JSON Lines of your own",
		Long: `Import CSV, or JSON Lines in a file named .jsonl or .json; either may be gzipped.

A patch's row has bug, label (correct or incorrect), and diff or patch_file. It may also have
id, tool, origin, commit_message, and its bug's title, description, url, project and group.
A row with no label and no diff is a bug: id, title, description.`,
		Example: "  qtr data import table reviews.csv --corpus corpus",
	}, func(ctx context.Context, b *curate.Builder, path string) error {
		return importer.Table(ctx, b, path, false)
	})
}

func newImportFolderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "folder DIR...",
		Short: "Import folders whose paths give each patch's bug and label",
		Long: `Import folders whose paths give each patch's bug and label: the research sets DRR, Wang et al.,
Cache, APR-Efficiency, Panther, Quatrain and PATCH-SIM, or your own, laid out as
correct/BUG/FILE and incorrect/BUG/FILE.`,
		Example: "  qtr data import folder APR-Efficiency/Patches --corpus corpus",
	}
	origin := addChoice(command, "origin", "who made the patches", string(corpus.APR), string(corpus.LLM), string(corpus.Tool), string(corpus.Developer))
	return importEach(command, func(ctx context.Context, b *curate.Builder, dir string) error {
		return importer.Folder(ctx, b, dir, corpus.Origin(origin.value))
	})
}

func newImportDefects4JCommand() *cobra.Command {
	return importEach(&cobra.Command{
		Use:     "defects4j CHECKOUT",
		Short:   "Import Defects4J's bugs, failing tests and developers' fixes",
		Example: "  qtr data import defects4j ~/defects4j --corpus corpus\n  qtr data fetch reports --corpus corpus",
	}, importer.Defects4J)
}

func newImportSWECommand() *cobra.Command {
	var run importer.Run
	command := &cobra.Command{
		Use:     "swe PREDICTIONS",
		Aliases: []string{"swe-bench"},
		Short:   "Import one run's SWE-bench predictions with their results",
		Example: "  qtr data import swe preds.jsonl --results report.json --bugs verified.jsonl --corpus corpus",
		Args:    cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&run.Results, "results", "", "the run's report, or the folder of its instances' report.json files (`path`)")
	command.Flags().StringVar(&run.Instances, "bugs", "", "the benchmark's rows as JSON Lines (`file`), unless the corpus has them")
	command.Flags().StringVar(&run.Era, "era", "", "a `name` under which 'qtr eval' reports this run apart from others")
	cobra.CheckErr(command.MarkFlagRequired("results"))
	return new(building).withSet(command).attach(command, func(ctx context.Context, b *curate.Builder, args []string) error {
		run.Predictions = args[0]
		return importer.SWE(ctx, b, run)
	})
}

func newImportQuatrainCommand() *cobra.Command {
	var files importer.QuatrainFiles
	command := &cobra.Command{
		Use:   "quatrain FILE|DIR",
		Short: "Import the Quatrain authors' $$ file, commit messages and verdicts",
		Long: `Import the Quatrain authors' bugreport_patch.txt, or a clone of their repository.
Their other files are found beside it, unless flags name them.`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&files.Messages, "messages", "", "JSON `file` of developers' commit messages by bug")
	command.Flags().StringVar(&files.BATS00, "bats", "", "JSON `file` of BATS's verdicts at cut-off 0")
	command.Flags().StringVar(&files.BATS08, "bats-strict", "", "JSON `file` of BATS's verdicts at cut-off 0.8")
	command.Flags().StringVar(&files.PatchSim, "patchsim", "", "JSON `file` of PATCH-SIM's verdicts")
	return new(building).attach(command, func(_ context.Context, b *curate.Builder, args []string) error {
		files.Pairs = args[0]
		return importer.Quatrain(b, files)
	})
}
