package main

import (
	"os"

	"qtr/internal/atomicfile"
)

// checkOutputFile refuses, before the long work, a file that cannot or must not be written.
func checkOutputFile(flag, path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	output, err := os.Stat(path)
	if err == nil && output.IsDir() {
		return usageErrorf("%s takes a file, and %s is a folder", flag, path)
	}
	for _, name := range inputs {
		if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
			return usageErrorf("%s would overwrite the input %s", flag, name)
		}
	}
	return atomicfile.Check(path)
}
