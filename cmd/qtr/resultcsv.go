package main

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"qtr/data/candidate"
	"qtr/internal/sheet"
	"qtr/qa"
	"qtr/qa/batch"
)

// evidenceColumns end the tables of score and of rank. New columns go last, as programs read by position.
func evidenceColumns() []string {
	return []string{"threshold", "basis", "flags", "review_probability", "review_reason", "fixed", "broken", "failing", "behaviour", "witnesses"}
}

func evidenceCells(r *qa.Result) []string {
	review, run, behaviour := make([]string, 2), make([]string, 3), ""
	if r.Review != nil {
		review = []string{numberCell(r.Review.Probability), r.Review.Reason}
	}
	if r.Run != nil {
		run = []string{listCell(r.Run.Fixed), listCell(r.Run.Broken), listCell(r.Run.Failing)}
	}
	if r.Behaviour > 0 {
		behaviour = strconv.Itoa(r.Behaviour)
	}
	return slices.Concat([]string{numberCell(r.Threshold), basisText(r, "; "), listCell(each(r.Flags, flagCode))},
		review, run, []string{behaviour, listCell(each(r.Witnesses, witnessText))})
}

func numberCell(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func listCell(texts []string) string { return strings.Join(texts, "; ") }

func reasonsCell(reasons []qa.Reason) string {
	return listCell(each(reasons, func(reason qa.Reason) string { return reason.Text }))
}

func scoreColumns() []string {
	return append([]string{"bug", "title", "score", "verdict", "relevance", "description", "reasons", "files", "added", "removed", "model"}, evidenceColumns()...)
}

func scoreCells(r *qa.Result) []string {
	return slices.Concat([]string{r.Bug, r.Title, numberCell(r.Score), string(r.Verdict), numberCell(r.Relevance), r.Description, reasonsCell(r.Reasons)},
		integerCells(r.Files, r.Added, r.Removed), []string{r.Model}, evidenceCells(r))
}

type csvRows struct {
	out     *bufio.Writer
	started bool
}

func (c *csvRows) print(_ candidate.Group, rows []batch.Row) error {
	var table [][]string
	columns := append([]string{"id", "bug", "score", "rank", "verdict", "same_as", "error", "description", "reasons"}, evidenceColumns()...)
	if !c.started {
		table, c.started = [][]string{columns}, true
	}
	for _, row := range rows {
		cells := []string{row.ID, row.Bug, "", "", "", "", row.Error}
		if row.Ranked != nil {
			cells = append([]string{
				row.ID, row.Bug, numberCell(row.Score), strconv.Itoa(row.Rank), string(row.Verdict), row.SameAs, "", row.Description, reasonsCell(row.Reasons),
			}, evidenceCells(&row.Result)...)
		}
		table = append(table, append(cells, make([]string, len(columns)-len(cells))...))
	}
	return sheet.Write(c.out, table...)
}

func (*csvRows) finish() {}
