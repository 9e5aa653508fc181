package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/data/tracker"
	"qtr/internal/filename"
)

// An advisoryInput is an advisory or, with err, only the name of one that could not be had.
type advisoryInput struct {
	*advisory.Advisory
	err error
}

func readAdvisories(command *cobra.Command, names []string, trackers *trackerFlags) []advisoryInput {
	client := advisory.NewClient(os.Getenv)
	client.Refresh = trackers.refresh
	var inputs []advisoryInput
	for _, name := range names {
		for _, input := range findAdvisories(command, strings.TrimSpace(name), trackers) {
			if input.err == nil && input.Description == "" && advisory.IsID(input.ID) {
				if fetched, err := client.Fetch(command.Context(), input.ID); err != nil {
					input.err = err
				} else {
					input.Advisory = fetched
				}
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// findAdvisories reads what a name stands for. An id is left for the caller to fetch.
func findAdvisories(command *cobra.Command, name string, trackers *trackerFlags) (inputs []advisoryInput) {
	failed := func(err error) []advisoryInput { return []advisoryInput{{&advisory.Advisory{ID: name}, err}} }
	info, statErr := os.Stat(name)
	switch {
	case statErr == nil && info.IsDir():
		entries, err := os.ReadDir(name)
		for _, entry := range entries {
			extension := strings.ToLower(filepath.Ext(entry.Name()))
			if !entry.IsDir() && !filename.IsHidden(entry.Name()) && slices.Contains([]string{".json", ".jsonl", ".gz", ".yaml", ".yml", ".txt", ".md"}, extension) {
				inputs = append(inputs, findAdvisories(command, filepath.Join(name, entry.Name()), trackers)...)
			}
		}
		if len(inputs) == 0 {
			return failed(cmp.Or(err, fmt.Errorf("%s holds no JSON, YAML or text file", name)))
		}
	case statErr == nil || name == "-":
		found, err := readInput(command, name, advisory.Read)
		if err != nil {
			return failed(err)
		}
		for _, a := range found {
			inputs = append(inputs, advisoryInput{Advisory: a})
		}
	case advisory.IDIn(name) != "":
		return []advisoryInput{{Advisory: &advisory.Advisory{ID: advisory.IDIn(name)}}}
	default:
		client, err := trackers.client()
		if err != nil {
			return failed(err)
		}
		issue, err := client.Fetch(command.Context(), name)
		if errors.Is(err, tracker.ErrUnknownName) {
			err = fmt.Errorf("%s is no file, no CVE, GHSA or OSV id, and no issue's key or URL", name)
		}
		if err != nil {
			return failed(err)
		}
		a := advisory.FromReport(&issue.Report)
		a.References = []string{issue.URL}
		return []advisoryInput{{Advisory: a}}
	}
	return inputs
}
