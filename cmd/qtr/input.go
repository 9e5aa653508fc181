package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"qtr/data/corpus"
)

// checkStdinOnce refuses a command line in which two inputs are "-".
func checkStdinOnce(inputs ...string) error {
	if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
		return usageErrorf("standard input (-) can be read only once")
	}
	return nil
}

// readInput applies read to a file, or to standard input for "-".
func readInput[T any](c console, path string, read func(string, io.Reader) (T, error)) (T, error) {
	return interruptibly(c.Context(), func() (none T, err error) {
		if path == "-" {
			return read("stdin", c.InOrStdin())
		}
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return none, fmt.Errorf("%s: no such file; check the path", path)
		} else if err != nil {
			return none, err
		}
		defer file.Close()
		return read(path, file)
	})
}

func loadCorpus(ctx context.Context, dir string) (*corpus.Corpus, error) {
	return interruptibly(ctx, func() (*corpus.Corpus, error) { return corpus.Load(dir) })
}

// interruptibly abandons a read when ctx ends, since nothing wakes one that waits on a terminal or a pipe.
// The signal also ends the pipe's writer, so what was read by then may be cut short, and is dropped.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case err := <-done:
		return value, cmp.Or(ctx.Err(), err)
	}
}
