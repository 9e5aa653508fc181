package main

import (
	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/locate"
)

func newTrainLocateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "locate --advisories FILE --repos DIR --out MODEL",
		Short: "Train the ranker of 'qtr locate' on advisories whose fixes are known",
		Long: `Train the ranker of 'qtr locate' on advisories whose fixes are known. Their links to commits are removed first.
With --llm, it also learns how far to trust that model's answers.`,
		Example: "  qtr train locate --advisories advisories.jsonl --repos clones --out mine.json.gz",
		Args:    cobra.NoArgs,
	}
	data := addDatasetFlags(command)
	out := command.Flags().String("out", "", "`file` to write the model to")
	method := addChoice(command, "model", "the method to train", locate.Methods()...)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *out == "" {
			return usageErrorf("name the model's file with --out")
		}
		if err := checkOutputFile("--out", *out, advisory.LabelledFile(data.advisories)); err != nil {
			return err
		}
		dataset, err := data.load(command, method.value)
		if err != nil {
			return err
		}
		defer dataset.Close()
		model, err := locate.Train(command.Context(), dataset, method.value)
		if err != nil {
			return err
		}
		if err := model.Save(*out); err != nil {
			return err
		}
		command.PrintErrf("Wrote %s; use it with 'qtr locate --model'\n", printable(*out))
		return nil
	}
	return command
}
