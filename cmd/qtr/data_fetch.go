package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/data/importer"
)

func newDataFetchCommand() *cobra.Command {
	return newGroupCommand("fetch", "Download data into a corpus", newFetchQuatrainCommand(), newFetchReportsCommand())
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
