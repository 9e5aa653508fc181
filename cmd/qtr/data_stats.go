package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/internal/sheet"
)

func newDataStatsCommand() *cobra.Command {
	command := &cobra.Command{Use: "stats CORPUS", Short: "Count a corpus's bugs, and its labels by protocol, benchmark, origin and tool"}
	corpusDir, format := addCorpusArgument(command), addFormat(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		dir, err := corpusDir(args)
		if err != nil {
			return err
		}
		c, err := loadCorpus(command.Context(), dir)
		if err != nil {
			return err
		}
		return writeCorpusStats(command.OutOrStdout(), format.value, curate.StatsOf(c))
	}
	return command
}

func writeCorpusStats(w io.Writer, format string, stats curate.Stats) error {
	rows := [][]string{{"by", "name", "rows", "correct", "incorrect", "bugs", "mixed_bugs"}}
	for _, c := range stats.Counts {
		rows = append(rows, append([]string{c.By, printable(c.Name)}, integerCells(c.Rows, c.Correct, c.Incorrect, c.Bugs, c.MixedBugs)...))
	}
	switch format {
	case "json", "jsonl":
		return writeJSON(w, format, stats)
	case "csv":
		return sheet.Write(w, rows...)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "bugs %d, groups %d, with a report %d, with failing tests %d, reserved %d\n\n", stats.Bugs, stats.Groups, stats.WithReport, stats.WithTests, stats.Reserved)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
