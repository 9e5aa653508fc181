package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"qtr/internal/sheet"
	"qtr/internal/workspace"
	"qtr/qa"
	"qtr/qa/batch"
)

const shownAttention = 6

func newScoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "score --bug KEY|URL|FILE --patch FILE|-",
		Short: "Judge whether one patch fixes a bug",
		Example: `  qtr score --bug LANG-822 --patch fix.diff
  git diff | qtr score --bug owner/repo#12 --patch -
  qtr score --bug report.md --repo . --commit HEAD`,
		Args: cobra.NoArgs,
	}
	bugs, patches, models, format := addBugFlags(command), addPatchFlags(command), addModelFlags(command), addFormat(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := cmp.Or(patches.check(), checkStdinOnce(patches.path, bugs.bug, bugs.tests)); err != nil {
			return err
		}
		result, err := scoreOne(command, bugs, patches, models)
		if err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			warn(command, warning)
		}
		return printResult(command.OutOrStdout(), format.value, result)
	}
	return command
}

func scoreOne(command *cobra.Command, bugs *bugFlags, patches *patchFlags, models *modelFlags) (*qa.Result, error) {
	if !bugs.single() {
		return nil, errNoBug
	}
	candidate, err := patches.load(command)
	if err != nil {
		return nil, err
	}
	bug, err := bugs.load(command)
	if err != nil {
		return nil, err
	}
	scorer, err := models.open(command)
	if err != nil {
		return nil, err
	}
	err = patches.try(command, bug.BaseCommit, &candidate)
	if rejection, ok := errors.AsType[*workspace.Rejection](err); ok {
		return batch.Rejected(scorer, bug, candidate.Patch, rejection), nil
	}
	if err != nil {
		return nil, err
	}
	return scorer.Score(command.Context(), bug, candidate)
}

func printResult(w io.Writer, format string, result *qa.Result) error {
	switch format {
	case "text":
		_, err := io.WriteString(w, resultText(result))
		return err
	case "csv":
		number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
		return sheet.Write(w,
			[]string{"bug", "title", "score", "verdict", "relevance", "description", "reasons", "files", "added", "removed", "model"},
			[]string{
				result.Bug, result.Title, number(result.Score), string(result.Verdict), number(result.Relevance), result.Description,
				reasonsCell(result.Reasons), strconv.Itoa(result.Files), strconv.Itoa(result.Added), strconv.Itoa(result.Removed), result.Model,
			})
	}
	return writeJSON(w, format, result)
}

func resultText(result *qa.Result) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-13s%s\n", label, printable(value))
		}
	}
	line("Bug", result.Bug)
	line("Title", cmp.Or(result.Title, "(no report)"))
	line("Description", result.Description)
	if result.Threshold > 0 {
		line("Score", fmt.Sprintf("%.3f (kept from %.3f)", result.Score, result.Threshold))
	} else {
		line("Score", fmt.Sprintf("%.3f", result.Score))
	}
	line("Verdict", string(result.Verdict))
	if result.Attention != nil {
		line("Relevance", fmt.Sprintf("%.3f", result.Relevance))
		var words []string
		for _, word := range result.Attention.Report[:min(len(result.Attention.Report), shownAttention)] {
			words = append(words, word.Text)
		}
		line("Attention", strings.Join(words, ", "))
	}
	label := "Reasons"
	for _, reason := range result.Reasons {
		line(label, reasonText(reason))
		label = ""
	}
	return text.String()
}
