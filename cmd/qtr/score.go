package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/internal/sheet"
	"qtr/qa"
	"qtr/qa/batch"
)

type scoreOptions struct {
	bug    *bugFlags
	patch  *patchFlags
	model  *modelFlags
	format *choice
}

func newScoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "score --bug KEY|URL|FILE --patch FILE|-",
		Short: "Judge whether one patch fixes a bug",
		Example: `  qtr score --bug LANG-822 --patch fix.diff
  qtr score --bug report.md --repo . --base main
  qtr score --pr owner/repo#34 --format markdown`,
		Args: cobra.NoArgs,
	}
	o := &scoreOptions{addBugFlags(command), addPatchFlags(command), addModelFlags(command), addFormat(command, "markdown", "github")}
	command.RunE = func(command *cobra.Command, _ []string) error { return runScore(command, o) }
	return command
}

func runScore(c console, o *scoreOptions) error {
	if err := cmp.Or(o.patch.check(len(o.bug.pulls)), checkStdinOnce(o.patch.path, o.bug.bug, o.bug.tests)); err != nil {
		return err
	}
	result, err := o.judge(c)
	if errors.Is(err, errNoIssue) && o.format.value == "github" {
		return newGitHubStep(c.OutOrStdout()).skip()
	}
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		warn(c, warning)
	}
	return printResult(c.OutOrStdout(), o.format.value, result)
}

// judge reads everything that can be wrong with the input before it loads the model.
func (o *scoreOptions) judge(c console) (*qa.Result, error) {
	pulls, err := o.bug.fetchPulls(c)
	if err != nil {
		return nil, err
	}
	bug, err := o.bug.load(c)
	if err != nil {
		return nil, err
	}
	parsed, err := o.patch.load(c, candidate.Sources{Records: pulls, Ignore: o.bug.files()}, bug.BaseCommit)
	if err != nil {
		return nil, err
	}
	scorer, err := o.model.open(c)
	if err != nil {
		return nil, err
	}
	ranked, err := batch.Score(c.Context(), scorer, bug, parsed)
	if err != nil {
		return nil, err
	}
	return &ranked.Result, ranked.Err
}

func printResult(w io.Writer, format string, result *qa.Result) (err error) {
	switch format {
	case "text":
		_, err = io.WriteString(w, resultText(result))
	case "markdown":
		_, err = io.WriteString(w, resultMarkdown(result))
	case "github":
		err = newGitHubStep(w).report(result)
	case "csv":
		err = sheet.Write(w, scoreColumns(), scoreCells(result))
	default:
		err = writeJSON(w, format, result)
	}
	return err
}
