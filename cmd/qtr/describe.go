package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/data/patch"
	"qtr/internal/sheet"
	"qtr/qa"
)

type describeOptions struct {
	patch  *patchFlags
	llm    *llmFlags
	format *choice
}

func newDescribeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "describe --patch FILE|-",
		Short: "Say in words what a patch does",
		Long: `Say in words what a patch does: by its commit message if it has one, by an LLM with --llm,
and otherwise by the built-in describer, which needs no network.`,
		Example: "  git diff | qtr describe --patch -",
		Args:    cobra.NoArgs,
	}
	o := &describeOptions{addPatchFlags(command), addLLMFlags(command), addFormat(command)}
	command.RunE = func(command *cobra.Command, _ []string) error { return runDescribe(command, o) }
	return command
}

func runDescribe(c console, o *describeOptions) error {
	if err := o.patch.check(0); err != nil {
		return err
	}
	client, err := o.llm.client()
	if err != nil {
		return err
	}
	parsed, err := o.patch.load(c, candidate.Sources{}, "")
	if err == nil && parsed.Source != nil {
		parsed.Patch, err = placed(c.Context(), parsed)
	}
	if err != nil {
		return err
	}
	if parsed.Warning != "" {
		warn(c, parsed.Warning)
	}
	told, err := qa.Describe(c.Context(), qa.Candidate{Patch: parsed.Patch, Description: parsed.Message}, client)
	if err != nil {
		return err
	}
	out := c.OutOrStdout()
	switch o.format.value {
	case "text":
		_, err = fmt.Fprintln(out, printable(told.Text))
		return err
	case "csv":
		return sheet.Write(out, []string{"description", "source", "files", "added", "removed"},
			append([]string{told.Text, string(told.Source)}, integerCells(told.Files, told.Added, told.Removed)...))
	}
	return writeJSON(out, o.format.value, told)
}

// placed returns a patch as it lies in its source, where its hunks can name the methods around them.
func placed(ctx context.Context, parsed candidate.Parsed) (*patch.Patch, error) {
	source, err := parsed.Source.At(ctx, parsed.Base)
	if err != nil {
		return nil, err
	}
	trial, err := source.Apply(ctx, parsed.Patch)
	if trial == nil { // A patch that breaks the syntax can still be described.
		return nil, err
	}
	return trial.Placed, nil
}
