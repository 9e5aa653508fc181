package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/internal/jsonl"
	"qtr/internal/sheet"
)

func newDataCheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check CORPUS",
		Short: "Name a corpus's bad rows, label conflicts, duplicates and leaks across groups",
		Long:  "Name a corpus's bad rows, label conflicts, duplicates and leaks across groups.\nBad rows give status 1; the rest are warnings.",
	}
	corpusDir, format := addCorpusArgument(command), addFormat(command)
	strict := command.Flags().Bool("strict", false, "end with status 3 if there are warnings")
	command.RunE = func(command *cobra.Command, args []string) error {
		dir, err := corpusDir(args)
		if err != nil {
			return err
		}
		findings, err := curate.Check(command.Context(), dir)
		if err != nil {
			return err
		}
		bad := 0
		for bad < len(findings) && findings[bad].Kind == curate.BadRow {
			bad++
		}
		switch err := writeFindings(command.OutOrStdout(), format.value, findings, bad); {
		case err != nil:
			return err
		case bad > 0:
			return fmt.Errorf("%s has bad rows; mend or remove them", dir)
		case *strict && len(findings) > 0:
			return gateErrorf("%s has warnings", dir)
		}
		return nil
	}
	return command
}

// writeFindings takes findings whose first are the bad rows.
func writeFindings(w io.Writer, format string, findings []curate.Finding, bad int) error {
	switch format {
	case "json":
		return writeJSON(w, format, map[string]any{"bad_rows": bad, "warnings": len(findings) - bad, "findings": append([]curate.Finding{}, findings...)})
	case "jsonl":
		return jsonl.Write(w, findings)
	case "csv":
		rows := [][]string{{"kind", "message"}}
		for _, finding := range findings {
			rows = append(rows, []string{string(finding.Kind), finding.Message})
		}
		return sheet.Write(w, rows...)
	}
	var lines strings.Builder
	for _, finding := range findings {
		fmt.Fprintf(&lines, "%s [%s]\n", printable(finding.Message), finding.Kind)
	}
	_, err := fmt.Fprintf(w, "%sbad rows %d, warnings %d\n", &lines, bad, len(findings)-bad)
	return err
}
