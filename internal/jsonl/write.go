package jsonl

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"strings"

	"qtr/internal/atomicfile"
)

// Write writes one row a line.
func Write[T any](w io.Writer, rows []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return nil
}

// FileOf returns a file of rows, to be written. A name that ends in .gz is gzipped.
func FileOf[T any](path string, rows []T) atomicfile.File {
	return atomicfile.File{Path: path, Fill: func(w io.Writer) error {
		if !strings.HasSuffix(strings.ToLower(path), ".gz") {
			return Write(w, rows)
		}
		zipped := gzip.NewWriter(w)
		return cmp.Or(Write(zipped, rows), zipped.Close())
	}}
}

// WriteFile replaces path by a FileOf rows, whole or not at all.
func WriteFile[T any](path string, rows []T) error { return atomicfile.WriteAll(FileOf(path, rows)) }
