package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	evaluation "qtr/eval/locate"
	"qtr/locate"
)

func newEvalLocateCommand() *cobra.Command {
	var methods []string
	command := &cobra.Command{
		Use:   "locate --advisories FILE --repos DIR",
		Short: "Cross-validate the rankers of 'qtr locate'",
		Long: `Cross-validate the rankers of 'qtr locate', holding out whole repositories.

Protocols:
  whole    all commits on branches and tags are candidates, as for a user
  sampled  LLM-SPL's: the fixes, and up to 1,500 of the newest commits and other advisories' fixes`,
		Example: "  qtr eval locate --advisories advisories.jsonl --repos clones --model default,patchscout,fixfinder,vcmatch",
		Args:    cobra.NoArgs,
	}
	data := addDatasetFlags(command)
	flags := command.Flags()
	flags.StringSliceVar(&methods, "model", []string{locate.Default}, "`methods` to compare: "+strings.Join(locate.Methods(), ", "))
	protocol := addChoice(command, "protocol", "which commits are candidates", "both", evaluation.Whole, evaluation.Sampled)
	outputs := addEvalOutputs(command, "write the places of each advisory's fixes to this JSON Lines `file`",
		"write an HTML page, and CSV and LaTeX tables, to this `folder`")
	command.RunE = func(command *cobra.Command, _ []string) error {
		var distinct []string
		for _, method := range methods {
			if method = strings.ToLower(method); !slices.Contains(distinct, method) {
				distinct = append(distinct, method)
			}
		}
		protocols := []string{protocol.value}
		if protocol.value == "both" {
			protocols = []string{evaluation.Whole, evaluation.Sampled}
		}
		if err := outputs.check(advisory.LabelledFile(data.advisories)); err != nil {
			return err
		}
		dataset, err := data.load(command, distinct...)
		if err != nil {
			return err
		}
		defer dataset.Close()
		outcomes, err := evaluation.Run(command.Context(), dataset, distinct, protocols)
		if err != nil {
			return err
		}
		report, err := evaluation.Report(command.Context(), outcomes, data.seed)
		if err != nil {
			return err
		}
		return writeEvaluation(command, outputs, outcomes, report, report)
	}
	return command
}
