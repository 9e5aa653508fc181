package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qtr/internal/cache"
	"qtr/model/bert"
	"qtr/model/ort"
	"qtr/qa"
)

func newSetupCommand() *cobra.Command {
	var model, encoder string
	var printLibrary bool
	command := &cobra.Command{
		Use:   "setup",
		Short: "Download all that qtr needs, so that it works offline",
		Long: `Download ONNX Runtime and the encoder into the cache folder.
For a machine with no network, run this on one with the same system and
processor type, copy the folder over, and point QTR_CACHE at it.`,
		Example: "  QTR_CACHE=qtr-cache qtr setup",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&model, "model", "default", "prepare for this `model`")
	command.Flags().StringVar(&encoder, "encoder", "", "take the model's encoder from this `folder`")
	command.Flags().BoolVar(&printLibrary, "library", false, "only install ONNX Runtime, and print the path of its library")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		if printLibrary {
			path, err := ort.Library(ctx)
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), path)
			}
			return err
		}
		card, err := qa.ReadCard(model)
		if err == nil && encoder != "" {
			_, err = bert.Resolve(ctx, encoder)
		}
		if err == nil {
			err = card.Encoder.Download(ctx)
		}
		if err != nil {
			return err
		}
		opened, err := qa.Open(ctx, model)
		if err != nil {
			return err
		}
		opened.Close()
		dir, err := cache.Dir()
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), "Ready to work offline from", dir)
		}
		return err
	}
	return command
}
