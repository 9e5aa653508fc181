package curate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"qtr/data/corpus"
)

// Stats says what a corpus holds.
type Stats struct {
	Bugs       int `json:"bugs"`
	Groups     int `json:"groups"`
	WithReport int `json:"with_report"`
	WithTests  int `json:"with_tests"`
	Reserved   int `json:"reserved"`
	// Counts has the rows of each file and protocol, then the patches by benchmark, origin, era and tool.
	Counts []Count `json:"counts"`
}

// A Count sums up the labelled rows that share a value.
type Count struct {
	By        string `json:"by"`
	Name      string `json:"name"`
	Rows      int    `json:"rows"`
	Correct   int    `json:"correct"`
	Incorrect int    `json:"incorrect"`
	Bugs      int    `json:"bugs"`
	// MixedBugs have rows of both labels, which ranking within a bug needs.
	MixedBugs int `json:"mixed_bugs"`
}

// StatsOf counts a corpus.
func StatsOf(c *corpus.Corpus) Stats {
	stats := Stats{Counts: []Count{}}
	groups := map[string]bool{}
	for _, bug := range c.Bugs {
		groups[bug.Group] = true
		stats.Bugs++
		stats.WithReport += min(1, len(bug.Title))
		stats.WithTests += min(1, len(bug.FailingTests))
		if bug.Reserved {
			stats.Reserved++
		}
	}
	stats.Groups = len(groups)

	var pairs, verdicts []*corpus.Patch
	for _, pair := range c.Pairs {
		pairs = append(pairs, &corpus.Patch{Bug: pair.Bug, Label: pair.Label})
	}
	for _, verdict := range c.PeerVerdicts {
		verdicts = append(verdicts, &corpus.Patch{Bug: verdict.Bug, Label: verdict.Label})
	}
	files := split(c.Patches, func(row *corpus.Patch) string { return strings.TrimPrefix(row.Set+"-patches", "-") })
	files["quatrain-pairs"], files["peer-verdicts"] = pairs, verdicts
	stats.add("file", files)
	protocols := map[string][]*corpus.Patch{"tools": c.ToolRows(), "paper": pairs}
	for _, set := range c.Sets() {
		protocols[set] = c.Rows(set)
	}
	stats.add("protocol", protocols)
	patches := c.Patches
	stats.add("benchmark", split(patches, func(row *corpus.Patch) string { return cmp.Or(row.Benchmark, c.Bug(row.Bug).Benchmark) }))
	stats.add("origin", split(patches, func(row *corpus.Patch) string { return string(row.Origin) }))
	stats.add("era", split(patches, func(row *corpus.Patch) string { return row.Era }))
	stats.add("tool", split(patches, func(row *corpus.Patch) string { return row.Tool }))
	return stats
}

// split leaves out the rows that have no value.
func split(rows []*corpus.Patch, value func(*corpus.Patch) string) map[string][]*corpus.Patch {
	parts := map[string][]*corpus.Patch{}
	for _, row := range rows {
		parts[value(row)] = append(parts[value(row)], row)
	}
	delete(parts, "")
	return parts
}

// add counts the parts, largest first.
func (s *Stats) add(by string, parts map[string][]*corpus.Patch) {
	largestFirst := func(a, b string) int { return cmp.Or(len(parts[b])-len(parts[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(parts), largestFirst) {
		count := Count{By: by, Name: name, Rows: len(parts[name])}
		labels := map[string][]corpus.Label{}
		for _, row := range parts[name] {
			labels[row.Bug] = union(labels[row.Bug], row.Label)
			if row.Correct() {
				count.Correct++
			}
		}
		for _, seen := range labels {
			count.MixedBugs += len(seen) - 1
		}
		if count.Incorrect, count.Bugs = count.Rows-count.Correct, len(labels); count.Rows > 0 {
			s.Counts = append(s.Counts, count)
		}
	}
}
