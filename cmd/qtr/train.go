package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/model/bert"
	"qtr/qa"
	"qtr/qa/reader"
	"qtr/qa/train"
)

func newTrainCommand() *cobra.Command {
	var (
		dir, out, encoder string
		layers            int
		options           train.Options
	)
	command := &cobra.Command{
		Use:   "train --corpus DIR --out MODEL",
		Short: "Train a model on labelled patches",
		Long: `Train a model on labelled patches, and write it as one ONNX file that --model loads.
Reserved bugs, and rows marked non_commercial or peer_only, are left out.
With --llm, the model also learns how far that LLM's reviews should count.`,
		Example: "  qtr train --corpus corpus --out mine.onnx",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&dir, "corpus", "", "`folder` of labelled patches; 'qtr data' builds one")
	flags.StringVar(&out, "out", "", "`file` to write the model to")
	flags.StringVar(&encoder, "encoder", bert.Default.Source, "a BERT in ONNX form: a Hugging Face `repository`, optionally @revision, or a folder")
	flags.IntVar(&layers, "layers", 0, fmt.Sprintf("run only the encoder's first `n` layers; 0 is all (default %d for the default encoder)", reader.DefaultEncoder.Layers))
	flags.Uint64Var(&options.Seed, "seed", 1, "seed of all random choices")
	flags.IntVar(&options.Epochs, "epochs", 0, "stop the QA network after at most `n` passes")
	method := addChoice(command, "model", "the method to train", string(qa.Default), string(qa.Quatrain))
	llm, runs := addLLMFlags(command), addStoredRunsFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if dir == "" || out == "" {
			return usageErrorf("give --corpus and --out")
		}
		if layers < 0 || options.Epochs < 0 {
			return usageErrorf("--layers and --epochs cannot be negative")
		}
		if err := checkOutputFile("--out", out, append(corpus.Files(dir), runs.path)...); err != nil {
			return err
		}
		ctx := command.Context()
		var err error
		if options.LLM, err = llm.client(); err != nil {
			return err
		}
		if options.Runs, err = runs.read(); err != nil {
			return err
		}
		labelled, err := loadCorpus(ctx, dir)
		if err != nil {
			return err
		}
		if options.Encoder, err = bert.Resolve(ctx, encoder); err != nil {
			return err
		}
		if options.Encoder == bert.Default && !flags.Changed("layers") {
			layers = reader.DefaultEncoder.Layers
		}
		options.Method, options.Encoder.Layers = qa.Method(method.value), layers
		model, err := train.Model(ctx, labelled, options)
		if err != nil {
			return err
		}
		defer model.Close()
		if err := model.Save(out); err != nil {
			return err
		}
		command.PrintErrf("Wrote %s; use it with --model\n", printable(out))
		return nil
	}
	command.AddCommand(newTrainLocateCommand())
	return command
}
