package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/corpus"
	"qtr/eval"
	"qtr/eval/document"
	"qtr/internal/jsonl"
	"qtr/internal/progress"
	"qtr/qa/bats"
)

func newEvalCommand() *cobra.Command {
	var options eval.Options
	var corpusDir, predictions, reportDir string
	var seeds []uint
	var fresh bool
	command := &cobra.Command{
		Use:   "eval --corpus DIR",
		Short: "Cross-validate a model, or repeat the Quatrain paper's experiments",
		Long: `Cross-validate a model by bug group, beside two controls: random choice, and a bag of
words that never sees the report. Finished folds are cached, so an interrupted run resumes.

Protocols:
  tools      repair tools' patches: the real job
  swe        coding agents' patches, each era apart
  paper      the paper's pairs; mostly measures who wrote the description
  generated  the same pairs, with generated descriptions for all`,
		Example: `  qtr eval --corpus corpus --protocol tools --seed 1,2,3
  qtr eval --corpus corpus --model default,bats --against mine.jsonl
  qtr eval --corpus corpus --experiment all --report out`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&corpusDir, "corpus", "", "`folder` of labelled patches")
	protocol := addChoice(command, "protocol", "which rows to evaluate on", eval.Tools, eval.SWE, eval.Paper, eval.Generated)
	flags.StringSliceVar(&options.Models, "model", []string{"default"},
		"`models` to compare: "+strings.Join(eval.ModelNames(), ", ")+", or a file from 'qtr train'")
	flags.UintSliceVar(&seeds, "seed", []uint{1}, "`seeds` of the folds; figures are means over them")
	flags.IntVar(&options.Folds, "folds", 10, "number of folds")
	flags.IntVar(&options.Resamples, "resamples", 1000, "resamples of bug groups behind each interval")
	flags.StringSliceVar(&options.Experiments, "experiment", nil,
		"`names` of the paper's experiments: all, "+strings.Join(eval.ExperimentNames(), ", "))
	flags.StringArrayVar(&options.Against, "against", nil, "`file` of another method's {id, score} or {id, verdict} rows, as JSON Lines or CSV")
	flags.Float64Var(&options.Cutoff, "cutoff", bats.DefaultCutoff, "least similarity of a past test, for --model bats")
	flags.StringVar(&predictions, "predictions", "", "write each row's held-out score to this JSON Lines `file`")
	flags.StringVar(&reportDir, "report", "", "write an HTML page, SVG figures, and CSV and LaTeX tables to this `folder`")
	flags.BoolVar(&fresh, "fresh", false, "neither use nor keep finished folds")
	format := addFormat(command)
	cobra.CheckErr(command.MarkFlagRequired("corpus"))

	command.RunE = func(command *cobra.Command, _ []string) error {
		options.Protocol = protocol.value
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
		if err := checkEvalOutputs(predictions, reportDir, slices.Concat(options.Against, options.Models)); err != nil {
			return err
		}
		if !fresh {
			options.Build = buildDigest()
		}
		labelled, err := corpus.Load(corpusDir)
		if err != nil {
			return err
		}
		result, err := eval.Run(command.Context(), labelled, options)
		if err != nil {
			return err
		}
		// The files come first, so that a reader who closes the pipe loses none of them.
		if predictions != "" {
			if err := jsonl.WriteFile(predictions, result.Predictions); err != nil {
				return err
			}
		}
		if reportDir != "" {
			if err := result.WriteFolder(reportDir); err != nil {
				return err
			}
			progress.Printf(command.Context(), "Wrote %s", filepath.Join(reportDir, document.PageName))
		}
		return writeEvaluation(command.OutOrStdout(), format.value, result.Document, result)
	}
	command.AddCommand(newEvalLocateCommand())
	return command
}

// checkEvalOutputs refuses, before the long work, places that cannot or must not be written.
func checkEvalOutputs(predictions, reportDir string, inputs []string) error {
	if folder, err := os.Stat(reportDir); err == nil && !folder.IsDir() {
		return usageErrorf("--report takes a folder, and %s is a file", reportDir)
	}
	output, err := os.Stat(predictions)
	if err == nil && output.IsDir() {
		return usageErrorf("--predictions takes a file, and %s is a folder", predictions)
	}
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, output) {
			return usageErrorf("--predictions would overwrite the input %s", path)
		}
	}
	return nil
}

// writeEvaluation writes the tables of result or, as JSON, all of whole.
func writeEvaluation(w io.Writer, format string, result *document.Document, whole any) error {
	switch format {
	case "json":
		return writeJSON(w, format, whole)
	case "jsonl":
		return jsonl.Write(w, result.Measurements())
	case "csv":
		return result.WriteCSV(w)
	}
	return result.WriteText(w, printable)
}

// buildDigest identifies the running program by its bytes, so that changed code never meets old folds.
// It is "" if they cannot be read.
func buildDigest() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
