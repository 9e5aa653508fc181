package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// A Row is one record of a table.
type Row struct {
	jsonl.Place
	// Cells is keyed by column names in lower case, with "_" between words.
	Cells map[string]string
	// Err says why this row cannot be used. The rows after it can.
	Err error
}

const maxTitleLines = 20

// Read yields the rows of a table with commas, semicolons, tabs or bars, plain or gzipped.
// Its header is the early line that names most of the wanted columns, so a title
// may stand above it. An error, which starts with name, is the last thing yielded.
func Read(name string, r io.Reader, wanted ...string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		content, err := jsonl.UnpackLines(r)
		if err != nil {
			yield(Row{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		bounded := &recordBound{Reader: content}
		head := make([]byte, 64<<10)
		n, err := io.ReadFull(bounded, head)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			yield(Row{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		found, ok := findHeader(string(head[:n]), wanted)
		if !ok {
			yield(Row{}, fmt.Errorf("%s has no header row; name its columns, such as %s", name, strings.Join(wanted[:min(len(wanted), 4)], ", ")))
			return
		}
		if repeated := found.repeated(wanted); repeated != "" {
			yield(Row{}, fmt.Errorf("%s:%d: two columns are named %q; remove one", name, found.line, repeated))
			return
		}
		reader := newReader(io.MultiReader(strings.NewReader(found.rest), bounded), found.comma)
		for {
			bounded.bytes = 0
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			} else if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(Row{}, fmt.Errorf("%s:%d: %w; put the cell in quotes and double the quotes inside it", name, found.line+malformed.StartLine, malformed.Err))
				return
			} else if err != nil {
				yield(Row{}, fmt.Errorf("%s: %w", name, err))
				return
			}
			line, _ := reader.FieldPos(0)
			if row, ok := found.row(jsonl.Place{File: name, Line: found.line + line}, cells); ok && !yield(row, nil) {
				return
			}
		}
	}
}

func newReader(r io.Reader, comma rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
	return reader
}

type header struct {
	columns []string
	comma   rune
	line    int
	// rest is the text that was read beyond the header.
	rest string
}

func findHeader(head string, wanted []string) (best header, ok bool) {
	most := 0
	for number := 1; number <= maxTitleLines && head != ""; number++ {
		var line string
		line, head, _ = strings.Cut(head, "\n")
		for _, comma := range ",;\t|" {
			cells, _ := newReader(strings.NewReader(line), comma).Read() // A line that does not parse names no column.
			columns, count := columnNames(cells), 0
			for _, name := range wanted {
				if slices.Contains(columns, name) {
					count++
				}
			}
			if count > most {
				best, most = header{columns, comma, number, head}, count
			}
		}
	}
	return best, most > 0
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		words := strings.Fields(strings.NewReplacer("-", " ", "_", " ", "\ufeff", "").Replace(cell))
		names[i] = strings.ToLower(strings.Join(words, "_"))
	}
	return names
}

func (h header) repeated(wanted []string) string {
	for i, column := range h.columns {
		if slices.Contains(wanted, column) && slices.Contains(h.columns[:i], column) {
			return column
		}
	}
	return ""
}

// row names the cells. Blank rows, and the header repeated where tables were joined, are no rows.
func (h header) row(place jsonl.Place, cells []string) (Row, bool) {
	blank := func(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
	if blank(cells) || (len(cells[0]) < 100 && columnNames(cells[:1])[0] == h.columns[0] && slices.Equal(columnNames(cells), h.columns)) {
		return Row{}, false
	}
	if len(cells) > len(h.columns) && !blank(cells[len(h.columns):]) {
		return Row{Place: place, Err: place.Errorf("%d cells under %d columns; put text that holds %q in quotes", len(cells), len(h.columns), h.comma)}, true
	}
	row := Row{Place: place, Cells: make(map[string]string, len(h.columns))}
	for i, column := range h.columns {
		row.Cells[column] = ""
		if i < len(cells) {
			row.Cells[column] = unguarded(cells[i])
		}
	}
	return row, true
}

// unguarded removes the apostrophe that keeps a spreadsheet from running a cell.
func unguarded(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=+-@") {
		return cell[1:]
	}
	return cell
}

// A recordBound fails once too much is read for one record.
type recordBound struct {
	io.Reader
	bytes int
}

func (b *recordBound) Read(p []byte) (int, error) {
	if b.bytes > jsonl.MaxRecord {
		return 0, fmt.Errorf("a row is %w", &text.LimitError{Limit: jsonl.MaxRecord})
	}
	n, err := b.Reader.Read(p)
	b.bytes += n
	return n, err
}
