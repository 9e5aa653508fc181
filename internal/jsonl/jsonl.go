// Package jsonl reads and writes files of JSON records, plain or gzipped.
// It reads JSON Lines, one JSON array, and indented objects one after another.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"reflect"
	"strings"
)

// A Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf returns an error that starts with "file:line: ".
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// A Record is one line or array element. It need not be valid JSON, so that
// a caller can report a bad line and go on.
type Record struct {
	Place
	// Data is the caller's to keep.
	Data []byte
}

// Decode unmarshals the record into value. Its errors name the file and line.
func (r Record) Decode(value any) error {
	err := json.Unmarshal(r.Data, value)
	if err == nil {
		return nil
	}
	return r.Errorf("%w", Explain(err))
}

// Explain puts an error of encoding/json in the terms of the file, not of Go.
func Explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := "the record"
		if mismatch.Field != "" {
			subject = fmt.Sprintf("%q", mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:])
		}
		return fmt.Errorf("%s must be %s, not a JSON %s", subject, kindName(mismatch.Type.Kind()), mismatch.Value)
	}
	if errors.As(err, new(*json.SyntaxError)) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	return err
}

func kindName(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a number"
	}
}

// Records yields the records of r, which errors call name. An error is the last thing yielded.
func Records(name string, r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		content, err := UnpackLines(r)
		if err != nil {
			yield(Record{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		next := newSplitter(bufio.NewReaderSize(content, 64<<10))
		for count := 1; ; count++ {
			data, line, err := next()
			if errors.Is(err, io.EOF) {
				return
			}
			if count > MaxRecords {
				err = fmt.Errorf("more than the limit of %d records; split the file", MaxRecords)
			}
			place := Place{name, line}
			if err != nil {
				yield(Record{}, place.Errorf("%w", Explain(err)))
				return
			}
			if !yield(Record{place, bytes.Clone(data)}, nil) {
				return
			}
		}
	}
}

// File is Records for a path.
func File(path string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer file.Close()
		Records(path, file)(yield)
	}
}

// ReadFile decodes every record of a file, and fails at the first bad one.
func ReadFile[T any](path string) ([]T, error) {
	var rows []T
	for record, err := range File(path) {
		if err != nil {
			return nil, err
		}
		var row T
		if err := record.Decode(&row); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
