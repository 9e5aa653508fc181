package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"qtr/eval/document"
	"qtr/internal/atomicfile"
	"qtr/internal/jsonl"
	"qtr/internal/progress"
)

// evalOutputs are the places that an evaluation writes to, beside standard output.
type evalOutputs struct {
	predictions, report string
	format              *choice
}

func addEvalOutputs(command *cobra.Command, predictionsUsage, reportUsage string) *evalOutputs {
	o := &evalOutputs{format: addFormat(command)}
	command.Flags().StringVar(&o.predictions, "predictions", "", predictionsUsage)
	command.Flags().StringVar(&o.report, "report", "", reportUsage)
	return o
}

func (o *evalOutputs) check(inputs ...string) error {
	if err := checkOutputFile("--predictions", o.predictions, inputs...); err != nil || o.report == "" {
		return err
	}
	if folder, err := os.Stat(o.report); err == nil && !folder.IsDir() {
		return usageErrorf("--report takes a folder, and %s is a file", o.report)
	}
	return atomicfile.Check(filepath.Join(o.report, document.PageName))
}

// writeEvaluation writes the files and then the tables or, as JSON, all of whole.
// The files come first, so that a reader who closes the pipe loses none of them.
func writeEvaluation[Row any](command *cobra.Command, o *evalOutputs, predictions []Row, tables *document.Document, whole any) error {
	var predictionsErr, reportErr error
	if o.predictions != "" {
		predictionsErr = jsonl.WriteFile(o.predictions, predictions)
	}
	if o.report != "" {
		if reportErr = tables.WriteFolder(o.report); reportErr == nil {
			progress.Printf(command.Context(), "Wrote %s", filepath.Join(o.report, document.PageName))
		}
	}
	// A file that fails must not cost the figures too.
	return cmp.Or(predictionsErr, reportErr, printTables(command.OutOrStdout(), o.format.value, tables, whole))
}

func printTables(w io.Writer, format string, tables *document.Document, whole any) error {
	switch format {
	case "json":
		return writeJSON(w, format, whole)
	case "jsonl":
		return jsonl.Write(w, tables.Measurements())
	case "csv":
		return tables.WriteCSV(w)
	}
	return tables.WriteText(w, printable)
}
