package document

import (
	"io"
	"slices"

	"qtr/internal/sheet"
)

// A Measurement is a cell with its place.
type Measurement struct {
	Table  string `json:"table"`
	Row    string `json:"row"`
	Column string `json:"column"`
	Cell
}

// Measurements lists every cell that has a value.
func (d *Document) Measurements() []Measurement {
	var all []Measurement
	for _, table := range d.Tables() {
		for _, row := range table.Rows {
			for i, cell := range row.Cells {
				if cell.Text != "" {
					all = append(all, Measurement{table.Name, row.Label, table.Columns[i+1], cell})
				}
			}
		}
	}
	return all
}

// WriteCSV writes Measurements, one a line.
func (d *Document) WriteCSV(w io.Writer) error {
	lines := [][]string{{"table", "row", "column", "value", "low", "high"}}
	for _, m := range d.Measurements() {
		lines = append(lines, append([]string{m.Table, m.Row, m.Column}, m.exact()...))
	}
	return sheet.Write(w, lines...)
}

// writeCSV follows each column that has intervals with columns for their ends.
func (t *Table) writeCSV(w io.Writer) error {
	lines := [][]string{{t.Columns[0]}}
	for _, row := range t.Rows {
		lines = append(lines, []string{row.Label})
	}
	for i, column := range t.Columns[1:] {
		fields := 1
		if slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Cells[i].Low != nil }) {
			fields = 3
		}
		lines[0] = append(lines[0], []string{column, column + " low", column + " high"}[:fields]...)
		for r, row := range t.Rows {
			lines[r+1] = append(lines[r+1], row.Cells[i].exact()[:fields]...)
		}
	}
	return sheet.Write(w, lines...)
}
