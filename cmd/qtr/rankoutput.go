package main

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"qtr/internal/sheet"
	"qtr/qa/batch"
)

// A rowPrinter writes rows bug by bug. A failure to write shows when the caller flushes.
type rowPrinter interface {
	print(batch.Group, []batch.Row) error
	finish()
}

func newRowPrinter(out *bufio.Writer, format string) rowPrinter {
	switch format {
	case "text":
		return &textRows{out: out}
	case "csv":
		return &csvRows{out: out}
	case "json":
		return jsonRows{&jsonList{out: out, brackets: "[]"}}
	}
	return jsonRows{&jsonList{out: out}}
}

// A jsonList writes one value a line, between a pair of brackets if it has any.
type jsonList struct {
	out      *bufio.Writer
	brackets string
	started  bool
}

func (l *jsonList) add(value []byte) {
	switch {
	case l.brackets == "":
		fmt.Fprintf(l.out, "%s\n", value)
	case l.started:
		fmt.Fprintf(l.out, ",\n%s", value)
	default:
		fmt.Fprintf(l.out, "%s\n%s", l.brackets[:1], value)
	}
	l.started = true
}

func (l *jsonList) finish() {
	switch {
	case l.brackets == "":
	case l.started:
		fmt.Fprintf(l.out, "\n%s\n", l.brackets[1:])
	default:
		fmt.Fprintln(l.out, l.brackets)
	}
}

func oneLineJSON(value any) ([]byte, error) {
	var line bytes.Buffer
	err := writeJSON(&line, "jsonl", value)
	return bytes.TrimSpace(line.Bytes()), err
}

type jsonRows struct{ *jsonList }

func (j jsonRows) print(_ batch.Group, rows []batch.Row) error {
	for _, row := range rows {
		line, err := oneLineJSON(row)
		if err != nil {
			return err
		}
		j.add(line)
	}
	return nil
}

type csvRows struct {
	out     *bufio.Writer
	started bool
}

func (c *csvRows) print(_ batch.Group, rows []batch.Row) error {
	var table [][]string
	if !c.started {
		table, c.started = [][]string{{"id", "bug", "score", "rank", "verdict", "same_as", "error", "description", "reasons"}}, true
	}
	for _, row := range rows {
		if row.Ranked == nil {
			table = append(table, []string{row.ID, row.Bug, "", "", "", "", row.Error, "", ""})
			continue
		}
		table = append(table, []string{
			row.ID, row.Bug, strconv.FormatFloat(row.Score, 'f', -1, 64), strconv.Itoa(row.Rank),
			string(row.Verdict), row.SameAs, "", row.Description, reasonsCell(row.Reasons),
		})
	}
	return sheet.Write(c.out, table...)
}

func (*csvRows) finish() {}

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
