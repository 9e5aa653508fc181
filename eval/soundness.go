package eval

import (
	"math/rand/v2"
	"slices"

	"qtr/data/corpus"
	"qtr/eval/document"
	"qtr/internal/fold"
	"qtr/internal/stats"
)

// strangersPerBug bounds the patches of a bug that are judged against another's report.
const strangersPerBug = 4

// soundnessRows are the probes for absurd verdicts: each bug's own fix, and some of its patches against other reports.
func soundnessRows(c *corpus.Corpus, rows []row) []row {
	var bugs []*corpus.Bug
	rowsOf := map[*corpus.Bug][]row{}
	for _, r := range rows {
		if rowsOf[r.bug] == nil {
			bugs = append(bugs, r.bug)
		}
		rowsOf[r.bug] = append(rowsOf[r.bug], r)
	}
	var probes []row
	for _, p := range c.Patches {
		if bug := c.Bug(p.Bug); p.Origin == corpus.Developer && rowsOf[bug] != nil {
			probes = append(probes, row{id: p.ID, bug: bug, correct: true, patch: p, role: developerFix})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, bug := range bugs {
		for _, kind := range []role{otherBug, otherProject} {
			stranger := corpus.Stranger(bug, bugs, kind == otherBug, random)
			for n, i := range random.Perm(len(rowsOf[bug])) {
				if stranger != nil && n < strangersPerBug {
					probes = append(probes, row{id: rowsOf[bug][i].id, bug: bug, patch: rowsOf[bug][i].patch, role: kind, stranger: stranger})
				}
			}
		}
	}
	return probes
}

// soundness measures the verdicts of the columns that have their own, and records the cells in metrics.
func (l layout) soundness(columns []*column, metrics map[string]map[string]document.Cell) document.Section {
	section := document.Section{Title: "Verdicts", Notes: []string{
		"A developer's fix is ranked beside its bug's other patches. Up to four patches of each bug are also judged against a random other report."}}
	if columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.keep == nil }); l.onPairs() || len(columns) == 0 {
		return section
	}
	correct := slices.Concat(l.where(func(i int) bool { return l.rows[i].correct }), l.inRole(developerFix, nil))
	kept, flagged := func(c *column) [][]bool { return c.keep }, func(c *column) [][]bool { return c.flagged }
	table := document.NewTable("verdicts", "Shares of patches", header(columns, "patches", "rows")...)
	for _, line := range []struct {
		key, label string
		rows       []int
		of         func(*column) [][]bool
	}{
		{"all_correct_kept", "Correct, developers' fixes included: kept", correct, kept},
		{"all_correct_flagged", "Correct, developers' fixes included: flagged", correct, flagged},
		{"developers_kept", "Developers' fixes: kept", l.inRole(developerFix, nil), kept},
		{"other_bug_kept", "For another bug of the project: kept", l.inRole(otherBug, nil), kept},
		{"other_project_kept", "For another project: kept", l.inRole(otherProject, nil), kept},
	} {
		v := l.view(onlyJudged(line.rows, columns))
		if len(v.rows) == 0 {
			continue
		}
		cells := v.across(func(v *view, c *column, seedAt int) stats.Statistic {
			return stats.OfVerdicts(fold.Pick(line.of(c)[seedAt], v.rows), slices.Repeat([]bool{true}, len(v.rows)), stats.Confusion.Recall)
		}, columns)
		table.Add(line.label, append([]document.Cell{document.Count(len(v.rows))}, cells...)...)
		for i, c := range columns {
			metrics[c.name][line.key] = cells[i]
		}
	}
	section.Tables = append(section.Tables, table)
	return section
}
