package curate

import (
	"context"
	"fmt"
	"slices"

	"qtr/data/corpus"
	"qtr/internal/parallel"
)

// A Kind is a class of finding.
type Kind string

// BadRow is the one kind that makes a corpus unusable.
const (
	BadRow    Kind = "bad-row"
	Conflict  Kind = "conflict"
	Leak      Kind = "leak"
	Duplicate Kind = "duplicate"
	NoReport  Kind = "no-report"
)

// A Finding is something wrong with a corpus.
type Finding struct {
	Kind Kind `json:"kind"`
	// Message starts with the file and line.
	Message string `json:"message"`
}

// Check reads the corpus in dir to its end, and lists its bad rows and then its warnings.
func Check(ctx context.Context, dir string) ([]Finding, error) {
	c, problems, err := corpus.Inspect(dir)
	if err != nil {
		return nil, err
	}
	rows := c.Patches
	keys, failures := make([]string, len(rows)), make([]error, len(rows))
	err = parallel.For(ctx, len(rows), func(i int) error {
		if keys[i], failures[i] = keyOf(rows[i].Diff); failures[i] == nil && rows[i].DeveloperDiff != "" {
			_, failures[i] = keyOf(rows[i].DeveloperDiff)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		if failures[i] != nil && row.Diff != "" { // Inspect has named the empty ones.
			problems = append(problems, row.Place.Errorf("%w", failures[i]))
		}
	}
	var findings []Finding
	for _, problem := range problems {
		findings = append(findings, Finding{BadRow, problem.Error()})
	}
	found, err := findTwins(ctx, c)
	return slices.Concat(findings, leaks(c, found), repeats(rows, keys), unreported(c)), err
}

func leaks(c *corpus.Corpus, found []twins) (findings []Finding) {
	told := map[[2]*corpus.Bug]bool{}
	for _, pair := range found {
		if both := [2]*corpus.Bug{pair.first, pair.second}; pair.first.Group != pair.second.Group && !told[both] {
			told[both] = true
			findings = append(findings, Finding{Leak, fmt.Sprintf(`%s: %s has the same %s as %s (%s), in another group; give both one "group"`,
				pair.second.Place, pair.second.ID, pair.shared, pair.first.ID, pair.first.Place)})
		}
	}
	firstOf := map[string]*corpus.Bug{}
	for _, bug := range c.Bugs {
		if first := firstOf[bug.Group]; first == nil {
			firstOf[bug.Group] = bug
		} else if first.Reserved != bug.Reserved {
			findings = append(findings, Finding{Leak, fmt.Sprintf("%s: only one of %s and %s is reserved, though they share a group; reserve both", bug.Place, bug.ID, first.ID)})
		}
	}
	return findings
}

// repeats finds the rows that make the change of an earlier row of their bug.
func repeats(rows []*corpus.Patch, keys []string) (findings []Finding) {
	firstOf := map[changeOfBug]*corpus.Patch{}
	for i, row := range rows {
		key := changeOfBug{row.Bug, keys[i]}
		switch first := firstOf[key]; {
		case keys[i] == "":
		case first == nil:
			firstOf[key] = row
		case first.Label != row.Label:
			findings = append(findings, Finding{Conflict, fmt.Sprintf("%s: %s is labelled %s, but makes the same change as %s (%s), which is %s",
				row.Place, row.ID, row.Label, first.ID, first.Place, first.Label)})
		case row.CodeKey == "" || row.CodeKey != first.CodeKey: // The protocols count rows of one code_key once.
			findings = append(findings, Finding{Duplicate, fmt.Sprintf("%s: %s makes the same change as %s (%s)", row.Place, row.ID, first.ID, first.Place)})
		}
	}
	return findings
}

func unreported(c *corpus.Corpus) []Finding {
	bugs := Unreported(c)
	if len(bugs) == 0 {
		return nil
	}
	return []Finding{{NoReport, fmt.Sprintf("%s: %s has no report (bugs without one: %d); their patches have little or nothing to be judged against", bugs[0].Place, bugs[0].ID, len(bugs))}}
}

// Unreported returns the bugs that have no report.
func Unreported(c *corpus.Corpus) []*corpus.Bug {
	return slices.DeleteFunc(slices.Clone(c.Bugs), func(bug *corpus.Bug) bool { return bug.Title != "" })
}
