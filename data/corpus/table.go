package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"

	"qtr/internal/jsonl"
)

// A table ties one file to one list of a corpus.
type table struct {
	name string
	// wanted is true if the table needs a file even where it has none yet.
	wanted bool
	read   func(path string) []error
	// merged returns the rows to write to the file.
	merged func(path string) ([]any, error)
}

// maxBadRows ends the reading of a file that is plainly something else: so
// many rows that do not decode, or that have no identity of their own.
const maxBadRows = 10_000

func newTable[T any](name string, rows *[]*T, identify func(*T) (string, *jsonl.Place)) table {
	read := func(path string) (problems []error) {
		identities := map[string]bool{}
		for record, err := range jsonl.File(path) {
			row := new(T)
			if err == nil {
				err = record.Decode(row)
			}
			if err != nil {
				problems = append(problems, err)
			} else {
				identity, place := identify(row)
				identities[identity], *place = true, record.Place
				*rows = append(*rows, row)
			}
			if len(problems)+len(*rows)-len(identities) >= maxBadRows {
				return append(problems, record.Errorf("past the limit of %d rows that are malformed or repeat an id; the rest was not read", maxBadRows))
			}
		}
		return problems
	}
	return table{name, len(*rows) > 0, read, func(path string) ([]any, error) { return withForeignFields(path, *rows, identify) }}
}

type fields = map[string]json.RawMessage

// withForeignFields gives each row the fields that it has in a file and that T lacks.
func withForeignFields[T any](path string, rows []*T, identify func(*T) (string, *jsonl.Place)) ([]any, error) {
	foreign := map[string]fields{}
	for record, err := range jsonl.File(path) {
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		row, strict := new(T), json.NewDecoder(bytes.NewReader(record.Data))
		if strict.DisallowUnknownFields(); strict.Decode(row) == nil {
			continue
		}
		var stored fields
		if err := errors.Join(record.Decode(row), record.Decode(&stored)); err != nil {
			return nil, err
		}
		for name := range fieldsOf(row) {
			delete(stored, name)
		}
		identity, _ := identify(row)
		foreign[identity] = stored
	}
	written := make([]any, len(rows))
	for i, row := range rows {
		written[i] = row
		if identity, _ := identify(row); foreign[identity] != nil {
			maps.Copy(foreign[identity], fieldsOf(row))
			written[i] = foreign[identity]
		}
	}
	return written, nil
}

func fieldsOf(row any) (all fields) {
	data, _ := json.Marshal(row) // Rows hold only strings, numbers and lists of them.
	_ = json.Unmarshal(data, &all)
	return all
}
