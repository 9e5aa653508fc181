package main

import (
	"bufio"
	"strconv"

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
