package main

import (
	"bufio"

	"qtr/data/candidate"
	"qtr/qa/batch"
)

// A rowPrinter writes rows bug by bug. A failure to write shows when the caller flushes.
type rowPrinter interface {
	print(candidate.Group, []batch.Row) error
	finish()
}

func newRowPrinter(out *bufio.Writer, format string) rowPrinter {
	switch format {
	case "text":
		return &textRows{out: out}
	case "markdown":
		return &markdownRanking{out: out}
	case "csv":
		return &csvRows{out: out}
	case "json":
		return jsonRows{&jsonList{out: out, brackets: "[]"}}
	}
	return jsonRows{&jsonList{out: out}}
}

type jsonRows struct{ *jsonList }

func (j jsonRows) print(_ candidate.Group, rows []batch.Row) error {
	for _, row := range rows {
		line, err := oneLineJSON(row)
		if err != nil {
			return err
		}
		j.add(line)
	}
	return nil
}
