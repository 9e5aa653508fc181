// Package sheet writes CSV that is safe to open in a spreadsheet.
package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

var negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?([eE][-+]?\d+)?$`)

// Write writes rows, with an apostrophe before each cell that a spreadsheet would run as a formula.
func Write(w io.Writer, rows ...[]string) error {
	out := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if start := strings.TrimLeft(cell, " \t\r\n"); start != "" && strings.ContainsRune("=+-@", rune(start[0])) && !negativeNumber.MatchString(cell) {
				cell = "'" + cell
			}
			cells[i] = cell
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
