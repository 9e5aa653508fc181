package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/eval"
	"qtr/eval/bats"
	"qtr/internal/download"
)

func newEvalCommand() *cobra.Command {
	var options eval.Options
	var corpusDir string
	var seeds []uint
	var fresh bool
	command := &cobra.Command{
		Use:   "eval --corpus DIR",
		Short: "Cross-validate a model, or repeat the Quatrain paper's experiments",
		Long: `Cross-validate a model by bug group, beside two controls: random choice, and a bag of
words that never sees the report. Finished folds are cached, so an interrupted run resumes.

Protocols:
  tools      repair tools' patches: the real job
  NAME       a data set of agents' patches, such as swe; each era is ranked apart
  paper      the paper's pairs; mostly measures who wrote the description
  generated  the same pairs, with generated descriptions for all`,
		Example: `  qtr eval --corpus corpus --protocol tools --seed 1,2,3
  qtr eval --corpus corpus --model default,bats --against mine.jsonl
  qtr eval --corpus corpus --experiment all --report out`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&corpusDir, "corpus", "", "`folder` of labelled patches")
	flags.StringVar(&options.Protocol, "protocol", eval.Tools, "which rows to evaluate on: tools, paper, generated, or the `name` of a data set")
	flags.StringSliceVar(&options.Models, "model", []string{"default"},
		"`models` to compare: "+strings.Join(eval.ModelNames(), ", ")+", or a file from 'qtr train'")
	flags.UintSliceVar(&seeds, "seed", []uint{1}, "`seeds` of the folds; figures are means over them")
	flags.IntVar(&options.Folds, "folds", 10, "number of folds")
	flags.IntVar(&options.Resamples, "resamples", 1000, "resamples of bug groups behind each interval")
	flags.StringSliceVar(&options.Experiments, "experiment", nil,
		"`names` of the paper's experiments: all, "+strings.Join(eval.ExperimentNames(), ", "))
	flags.StringArrayVar(&options.Against, "against", nil, "`file` of another method's {id, score} or {id, verdict} rows, as JSON Lines or CSV")
	flags.Float64Var(&options.Cutoff, "cutoff", bats.DefaultCutoff, "least similarity of a past test, for --model bats")
	flags.BoolVar(&fresh, "fresh", false, "neither use nor keep finished folds")
	outputs := addEvalOutputs(command, "write each row's held-out score to this JSON Lines `file`",
		"write an HTML page, SVG figures, and CSV and LaTeX tables to this `folder`")
	review, runs := addEvalReviewFlags(command), addStoredRunsFlag(command)
	cobra.CheckErr(command.MarkFlagRequired("corpus"))

	command.RunE = func(command *cobra.Command, _ []string) error {
		for _, seed := range seeds {
			options.Seeds = append(options.Seeds, uint64(seed))
		}
		for i, name := range options.Experiments {
			options.Experiments[i] = strings.ToLower(name)
		}
		if all := slices.Index(options.Experiments, "all"); all >= 0 {
			options.Experiments = slices.Replace(options.Experiments, all, all+1, eval.ExperimentNames()...)
		}
		if len(options.Experiments) > 0 && !flags.Changed("protocol") {
			options.Protocol = eval.Paper
		}
		if len(options.Experiments) > 0 && !flags.Changed("model") {
			options.Models = []string{"quatrain", "default"}
		}
		if err := options.Check(); err != nil {
			return usageErrorf("%w", err)
		}
		run, err := review.choose(command, options)
		if err == nil {
			run, err = runs.choose(command, options, run)
		}
		if err != nil {
			return err
		}
		if err := outputs.check(slices.Concat(options.Against, options.Models, []string{runs.path}, corpus.Files(corpusDir))...); err != nil {
			return err
		}
		if !fresh {
			options.Build = buildDigest()
		}
		labelled, err := loadCorpus(command.Context(), corpusDir)
		if err != nil {
			return err
		}
		result, err := run(command.Context(), labelled, options)
		if err != nil {
			return err
		}
		return writeEvaluation(command, outputs, result.Predictions, result.Document, result)
	}
	command.AddCommand(newEvalLocateCommand())
	return command
}

// buildDigest identifies the running program by its bytes, so that changed code never meets old folds.
// It is "" if they cannot be read.
func buildDigest() string {
	sum := sha256.New()
	if path, err := os.Executable(); err != nil || download.Copy(sum, path) != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
