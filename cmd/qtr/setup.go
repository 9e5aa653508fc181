package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qtr/internal/cache"
	"qtr/model/bert"
	"qtr/model/ort"
	"qtr/qa"
)

type setupOptions struct {
	model, encoder string
	onlyLibrary    bool
}

func newSetupCommand() *cobra.Command {
	o := new(setupOptions)
	command := &cobra.Command{
		Use:   "setup",
		Short: "Download all that qtr needs, so that it works offline",
		Long: `Download ONNX Runtime and the encoder into the cache folder.
For a machine with no network, run this on one with the same system and
processor type, copy the folder over, and point QTR_CACHE at it.`,
		Example: "  QTR_CACHE=qtr-cache qtr setup",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return runSetup(command, o) },
	}
	command.Flags().StringVar(&o.model, "model", "default", "prepare for this `model`")
	command.Flags().StringVar(&o.encoder, "encoder", "", "take the model's encoder from this `folder`")
	command.Flags().BoolVar(&o.onlyLibrary, "library", false, "only install ONNX Runtime, and print the path of its library")
	return command
}

func runSetup(c console, o *setupOptions) error {
	ctx := c.Context()
	if o.onlyLibrary {
		path, err := ort.Library(ctx)
		if err == nil {
			_, err = fmt.Fprintln(c.OutOrStdout(), path)
		}
		return err
	}
	card, err := qa.ReadCard(o.model)
	if err == nil && o.encoder != "" {
		_, err = bert.Resolve(ctx, o.encoder)
	}
	if err == nil {
		err = card.Encoder.Download(ctx)
	}
	if err != nil {
		return err
	}
	opened, err := qa.Open(ctx, o.model)
	if err != nil {
		return err
	}
	opened.Close()
	dir, err := cache.Dir()
	if err == nil {
		_, err = fmt.Fprintln(c.OutOrStdout(), "Ready to work offline from", dir)
	}
	return err
}
