package corpus

import (
	"strings"

	"qtr/internal/jsonl"
)

// validate returns an error for each row that training and evaluation cannot use.
func (c *Corpus) validate() []error {
	v := validator{corpus: c}
	bugs, patches, pairs := map[string]jsonl.Place{}, map[string]jsonl.Place{}, map[string]jsonl.Place{}
	for _, row := range c.Bugs {
		v.id(row.Place, row.ID, bugs)
	}
	for _, row := range c.Patches {
		v.id(row.Place, row.ID, patches)
		v.labelled(row.Place, row.Bug, row.Label)
		v.origin(row.Place, row.Origin)
		if strings.TrimSpace(row.Diff) == "" {
			v.fail(row.Place, `"diff" is missing or empty`)
		}
	}
	for _, row := range c.Pairs {
		v.id(row.Place, row.ID, pairs)
		v.labelled(row.Place, row.Bug, row.Label)
		v.origin(row.Place, row.Origin)
	}
	for _, row := range c.PeerVerdicts {
		v.labelled(row.Place, row.Bug, row.Label)
		if _, known := patches[row.Patch]; !known {
			v.fail(row.Place, "patch %q is not in the corpus", row.Patch)
		}
	}
	return v.problems
}

type validator struct {
	corpus   *Corpus
	problems []error
}

func (v *validator) fail(place jsonl.Place, format string, args ...any) {
	v.problems = append(v.problems, place.Errorf(format, args...))
}

func (v *validator) id(place jsonl.Place, id string, seen map[string]jsonl.Place) {
	switch first, repeated := seen[id]; {
	case id == "":
		v.fail(place, `"id" is missing`)
	case repeated:
		v.fail(place, "id %q is already used at %s", id, first)
	default:
		seen[id] = place
	}
}

func (v *validator) labelled(place jsonl.Place, bug string, label Label) {
	if v.corpus.Bug(bug) == nil {
		v.fail(place, "bug %q is not in the corpus", bug)
	}
	if label != Correct && label != Incorrect {
		v.fail(place, `"label" is %q; use "correct" or "incorrect"`, label)
	}
}

func (v *validator) origin(place jsonl.Place, origin Origin) {
	if !origin.Known() {
		v.fail(place, `"origin" is %q; use "developer", "apr", "llm" or "tool"`, origin)
	}
}
