package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/data/importer"
)

func newDataFetchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fetch",
		Short: "Download public data into a corpus",
		Long: `Build a corpus for comparing methods from six public repositories, each at a pinned commit:
Defects4J's bugs with their reports and failing tests, repair tools' labelled patches, and the
Quatrain paper's pairs. It needs git, and keeps what it downloads in the corpus's sources folder.`,
		Example: "  qtr data fetch --corpus corpus\n  qtr eval --corpus corpus --model default,quatrain,bats",
		Args:    cobra.NoArgs,
	}
	command.AddCommand(newFetchQuatrainCommand(), newFetchReportsCommand())
	mirror := command.Flags().String("mirror", "", "`URL` or folder that holds each repository as OWNER/NAME, or where {owner} and {name} stand in it (default $QTR_DATA_MIRROR, or GitHub)")
	f := &building{quiet: true}
	return f.attach(command, func(ctx context.Context, b *curate.Builder, _ []string) error {
		return importer.Research(ctx, b, f.dir, cmp.Or(*mirror, os.Getenv("QTR_DATA_MIRROR")))
	})
}

func newFetchQuatrainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "quatrain",
		Short:   "Download the Quatrain authors' files at a pinned commit, and import them",
		Example: "  qtr data fetch quatrain --corpus corpus\n  qtr eval --corpus corpus --protocol paper",
		Args:    cobra.NoArgs,
	}
	from := command.Flags().String("from", importer.QuatrainRepository, "`URL` of the repository's files, or of a mirror")
	f := new(building)
	return f.attach(command, func(ctx context.Context, b *curate.Builder, _ []string) error {
		dir := filepath.Join(f.dir, "sources", "quatrain")
		if err := importer.FetchQuatrain(ctx, *from, dir); err != nil {
			return err
		}
		return importer.Quatrain(b, importer.QuatrainFiles{Pairs: dir})
	})
}

func newFetchReportsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "reports",
		Short: "Fetch the missing report of each bug that has a url or is one of Defects4J's",
		Args:  cobra.NoArgs,
	}
	trackers := addTrackerFlags(command)
	return (&building{resumable: true}).attach(command, func(ctx context.Context, b *curate.Builder, _ []string) error {
		client, err := trackers.client()
		if err != nil {
			return err
		}
		return importer.FetchReports(ctx, b, client)
	})
}
