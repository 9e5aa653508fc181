package document

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteText writes the notes and tables for a terminal. Every label and note passes through printable.
func (d *Document) WriteText(w io.Writer, printable func(string) string) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		clean := make([]string, len(cells))
		for i, cell := range cells {
			clean[i] = printable(cell)
		}
		fmt.Fprintln(out, strings.Join(clean, "\t"))
	}
	heading := func(title string, notes []string) {
		line(title)
		for _, note := range notes {
			line(note)
		}
	}
	heading(d.Title, d.Notes)
	for _, section := range d.Sections {
		line()
		heading("== "+section.Title, section.Notes)
		for _, table := range section.Tables {
			line()
			line(table.Title)
			for _, cells := range table.printed() {
				line(cells...)
			}
		}
	}
	return out.Flush()
}

// printed is the header and the rows as people read them.
func (t *Table) printed() [][]string {
	lines := [][]string{t.Columns}
	for _, row := range t.Rows {
		cells := []string{row.Label}
		for _, cell := range row.Cells {
			cells = append(cells, cell.String())
		}
		lines = append(lines, cells)
	}
	return lines
}
