package main

import (
	"bufio"
	"fmt"
	"strings"

	"qtr/qa/batch"
)

const (
	textReasons     = 2
	textEquivalents = 5
	textIndent      = "                   "
)

// textRows folds equivalent candidates into the first of them.
type textRows struct {
	out     *bufio.Writer
	started bool
}

func (t *textRows) print(group batch.Group, rows []batch.Row) error {
	if t.started {
		fmt.Fprintln(t.out)
	}
	t.started = true
	fmt.Fprintln(t.out, printable(heading(group)))
	if rows[0].Ranked != nil {
		fmt.Fprintln(t.out, "rank  score verdict candidate")
	}
	equivalents := map[int][]string{}
	for _, row := range rows {
		if row.Ranked != nil && row.SameAs != "" {
			equivalents[row.Rank] = append(equivalents[row.Rank], row.ID)
		}
	}
	for _, row := range rows {
		switch {
		case row.Ranked == nil:
			fmt.Fprintf(t.out, "%12s%-8s%s: %s\n", "", "error", printable(row.ID), printable(row.Error))
		case row.SameAs == "":
			t.printRanked(row, equivalents[row.Rank])
		}
	}
	return nil
}

func heading(group batch.Group) string {
	switch {
	case group.Report == nil && group.Name == "":
		return "No bug"
	case group.Report == nil:
		return group.Name
	case group.Report.Title == "":
		return strings.TrimPrefix(group.Name+": no report; judged from the failing tests", ": ")
	}
	return group.Name + ": " + group.Report.Title
}

func (t *textRows) printRanked(row batch.Row, equivalents []string) {
	fmt.Fprintf(t.out, "%4d  %.3f %-8s%s\n", row.Rank, row.Score, row.Verdict, printable(row.ID))
	detail := func(text string) {
		if text != "" {
			fmt.Fprintln(t.out, textIndent, printable(text))
		}
	}
	if len(equivalents) > 0 {
		names := strings.Join(equivalents[:min(len(equivalents), textEquivalents)], ", ")
		if more := len(equivalents) - textEquivalents; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		detail("the same change: " + names)
	}
	detail(row.Description)
	for _, reason := range row.Reasons[:min(len(row.Reasons), textReasons)] {
		detail(reasonText(reason))
	}
}

func (*textRows) finish() {}
