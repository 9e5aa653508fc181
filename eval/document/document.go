// Package document holds tables and figures, and writes them as text, JSON, CSV, LaTeX, SVG and HTML.
package document

import (
	"fmt"
	"math"
	"strconv"

	"qtr/internal/stats"
)

// A Document is the findings of one command.
type Document struct {
	Title    string    `json:"title"`
	Notes    []string  `json:"notes"`
	Sections []Section `json:"sections"`
}

// A Section answers one question.
type Section struct {
	Title   string   `json:"title"`
	Notes   []string `json:"notes,omitempty"`
	Tables  []*Table `json:"tables"`
	Figures []Figure `json:"-"`
}

// A Table has a label in its first column and cells in the others.
type Table struct {
	// Name is unique in a document, and names the table's files.
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// A Row has a cell for each column after the first.
type Row struct {
	Label string `json:"label"`
	Cells []Cell `json:"cells"`
}

// A Cell is a number with its 95% interval, or words. The zero Cell says that there is no value.
type Cell struct {
	Value *float64 `json:"value"`
	Low   *float64 `json:"low,omitempty"`
	High  *float64 `json:"high,omitempty"`
	// Text is the value as it is printed.
	Text string `json:"text,omitempty"`
}

// NewTable starts a table.
func NewTable(name, title string, columns ...string) *Table {
	return &Table{Name: name, Title: title, Columns: columns, Rows: []Row{}}
}

// Add appends a row.
func (t *Table) Add(label string, cells ...Cell) { t.Rows = append(t.Rows, Row{label, cells}) }

// Words is a cell without a number.
func Words(text string) Cell { return Cell{Text: text} }

// Count is a whole number.
func Count[T int | float64](n T) Cell { return formatted(float64(n), "%.0f") }

// Number is a value with three decimals.
func Number(value float64) Cell { return formatted(value, "%.3f") }

// P is a p-value.
func P(p float64) Cell {
	if p < 1e-300 { // where it underflows
		return Cell{Value: &p, Text: "<1e-300"}
	}
	return formatted(p, "%.2g")
}

// Estimate is a value with its interval.
func Estimate(e stats.Estimate) Cell {
	cell := Number(e.Value)
	cell.Low, cell.High = Number(e.Low).Value, Number(e.High).Value
	return cell
}

// Difference is Estimate with a sign, marked "~" if it is not significant at 0.05.
func Difference(e stats.Estimate) Cell {
	cell := Estimate(e)
	if cell.Text = formatted(e.Value, "%+.3f").Text; cell.Value != nil && e.P >= 0.05 {
		cell.Text = "~ " + cell.Text
	}
	return cell
}

func formatted(value float64, format string) Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Cell{}
	}
	return Cell{Value: &value, Text: fmt.Sprintf(format, value)}
}

// Interval is the printed interval, or "" if there is none or it has no width.
func (c Cell) Interval() string {
	if c.Low == nil || c.High == nil || *c.Low == *c.High {
		return ""
	}
	return fmt.Sprintf("[%.3f, %.3f]", *c.Low, *c.High)
}

// Shown is Text, or a dash where there is none.
func (c Cell) Shown() string {
	if c.Text == "" {
		return "-"
	}
	return c.Text
}

func (c Cell) String() string {
	if interval := c.Interval(); interval != "" {
		return c.Shown() + " " + interval
	}
	return c.Shown()
}

// exact gives a cell's value, or else its words, and both ends of its interval, for programs to read.
func (c Cell) exact() []string {
	fields := []string{c.Text, "", ""}
	for i, number := range []*float64{c.Value, c.Low, c.High} {
		if number != nil {
			fields[i] = strconv.FormatFloat(*number, 'g', 6, 64)
		}
	}
	return fields
}

// Tables lists the tables of all sections.
func (d *Document) Tables() []*Table {
	var tables []*Table
	for _, section := range d.Sections {
		tables = append(tables, section.Tables...)
	}
	return tables
}
