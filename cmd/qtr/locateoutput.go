package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"qtr/internal/sheet"
	"qtr/locate"
)

// A locateOutput writes each advisory's result as it comes. Only the JSON array of many has to wait for the end.
type locateOutput struct {
	command *cobra.Command
	format  string
	repo    *locate.Repository
	many    bool

	rows    []any
	started bool
}

const noFix = "no fix found here"

type locateFailure struct {
	Advisory string `json:"advisory"`
	Error    string `json:"error"`
}

func (o *locateOutput) add(input advisoryInput, result *locate.Result) error {
	defer func() { o.started = true }()
	w := o.command.OutOrStdout()
	var row any = result
	if input.err != nil {
		row = locateFailure{input.ID, input.err.Error()}
		o.warn(input.ID, input.err.Error())
	} else {
		for _, warning := range result.Warnings {
			o.warn(input.ID, warning)
		}
		if len(result.Fixed) == 0 && o.format != "text" {
			o.warn(input.ID, noFix)
		}
	}
	switch {
	case o.format == "json" && o.many:
		o.rows = append(o.rows, row)
	case o.format == "json" || o.format == "jsonl":
		return writeJSON(w, o.format, row)
	case o.format == "csv":
		return sheet.Write(w, o.cells(input, result)...)
	case input.err != nil:
	case o.format == "osv":
		layout := map[bool]string{false: "json", true: "jsonl"}[o.many]
		return writeJSON(w, layout, result.OSV(input.Advisory, o.repo.URL(o.command.Context()), time.Now()))
	default:
		_, err := fmt.Fprint(w, o.text(result))
		return err
	}
	return nil
}

func (o *locateOutput) finish() error {
	if o.rows == nil {
		return nil
	}
	return writeJSON(o.command.OutOrStdout(), o.format, o.rows)
}

func (o *locateOutput) warn(id, message string) {
	if o.many && !strings.HasPrefix(message, id) {
		message = id + ": " + message
	}
	warn(o.command, message)
}

func reasonTexts(commit locate.Commit) []string {
	var texts []string
	for _, reason := range commit.Reasons {
		texts = append(texts, reason.Text)
	}
	return texts
}

func (o *locateOutput) cells(input advisoryInput, result *locate.Result) (rows [][]string) {
	if !o.started {
		rows = append(rows, []string{"advisory", "rank", "sha", "score", "subject", "date", "linked", "release", "copies", "reasons", "error", "fixed"})
	}
	if input.err != nil {
		return append(rows, []string{input.ID, "", "", "", "", "", "", "", "", "", input.err.Error(), ""})
	}
	for i, c := range result.Commits {
		rows = append(rows, []string{
			result.Advisory, strconv.Itoa(i + 1), c.SHA, strconv.FormatFloat(c.Score, 'f', 4, 64), c.Subject, c.Date,
			strconv.FormatBool(c.Linked), c.Release, strings.Join(c.Copies, " "), strings.Join(reasonTexts(c), "; "), "",
			strings.Join(slices.DeleteFunc(append([]string{c.SHA}, c.Copies...), func(sha string) bool { return !slices.Contains(result.Fixed, sha) }), " "),
		})
	}
	return rows
}

func (o *locateOutput) text(result *locate.Result) string {
	const hashLength, worthExplaining = 12, 0.05
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(printable(fmt.Sprintf(format, args...)) + "\n") }
	if o.started {
		line("")
	}
	short := func(shas []string) string {
		var shortened []string
		for _, sha := range shas {
			shortened = append(shortened, sha[:hashLength])
		}
		return strings.Join(shortened, " ")
	}
	line("%s", result.Advisory)
	for i, c := range result.Commits {
		line("%2d. %.2f  %s  %s  %s", i+1, c.Score, c.SHA[:hashLength], c.Date, c.Subject)
		if i > 0 && c.Score < worthExplaining && !c.Linked {
			continue
		}
		for _, reason := range reasonTexts(c) {
			line("          + %s", reason)
		}
		if len(c.Copies) > 0 {
			line("          copies: %s", short(c.Copies))
		}
		if c.RevertedBy != "" {
			line("          reverted by %s", c.RevertedBy[:hashLength])
		}
		if len(c.Releases) > 0 {
			line("          first released in %s", strings.Join(c.Releases, ", "))
		}
	}
	if len(result.Fixed) == 0 {
		line(noFix)
	} else {
		line("fixed by %s", short(result.Fixed))
	}
	for _, release := range result.FixedReleases {
		if release.Commit != "" {
			line("  %s has %s", release.Tag, release.Commit[:hashLength])
		}
	}
	return text.String()
}
