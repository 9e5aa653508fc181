// Package changetest builds changes for tests.
package changetest

import (
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
)

// File makes one hunk, at line 10, of lines that each start with " ", "+" or "-".
func File(path, lines string) patch.File {
	hunk := patch.Hunk{OldStart: 10, NewStart: 10}
	for line := range strings.SplitSeq(lines, "\n") {
		if line == "" {
			line = " "
		}
		op := patch.Op(line[0])
		if op != patch.Added && op != patch.Removed {
			op = patch.Context
		}
		hunk.Lines = append(hunk.Lines, patch.Line{Op: op, Text: line[1:]})
	}
	return patch.File{OldPath: path, NewPath: path, Hunks: []patch.Hunk{hunk}}
}

// Of returns the change that the files make.
func Of(files ...patch.File) *change.Change { return change.Of(&patch.Patch{Files: files}) }

// Hunk returns the change that one hunk makes.
func Hunk(path, lines string) *change.Change { return Of(File(path, lines)) }
