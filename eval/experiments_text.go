package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/agnivade/levenshtein"

	"qtr/eval/codevec"
	"qtr/eval/document"
	"qtr/internal/stats"
)

const mannWhitneyNote = "As in the paper, the Mann–Whitney test takes patches as independent, which those of one bug are not; its p is too small."

func newContrastTable(name, title, first, second string) *document.Table {
	return document.NewTable(name, title, "of", "median, "+first, "median, "+second, "n, "+first, "n, "+second, "U", "p")
}

// contrast adds a Mann–Whitney test of two samples to a table, and returns their box plot.
func contrast(table *document.Table, label, axis string, first, second document.Series) document.Figure {
	median := func(s document.Series) document.Cell {
		return document.Number(stats.Quantile(slices.Sorted(slices.Values(s.Values)), 0.5))
	}
	u, p := stats.MannWhitney(first.Values, second.Values)
	table.Add(label, median(first), median(second), document.Count(len(first.Values)), document.Count(len(second.Values)), document.Count(u), document.P(p))
	return document.Figure{Name: fmt.Sprint(table.Name, "-", len(table.Rows)), Title: table.Title + ": " + label, Y: axis, Boxes: []document.Series{first, second}}
}

// contrastOutcomes compares a value of the rows that each column gets right at 0.5, under the first seed, with the rest.
func (l layout) contrastOutcomes(section *document.Section, name, title, axis string, columns []*column, rows []int, value func(row) float64) {
	table := newContrastTable(name, title, "right", "wrong")
	for _, c := range columns {
		if c.coin {
			continue
		}
		right, wrong := document.Series{Name: "predicted right"}, document.Series{Name: "predicted wrong"}
		for _, i := range onlyJudged(rows, []*column{c}) {
			if r := l.rows[i]; c.scores[0][i] >= 0.5 == r.correct {
				right.Values = append(right.Values, value(r))
			} else {
				wrong.Values = append(wrong.Values, value(r))
			}
		}
		section.Figures = append(section.Figures, contrast(table, c.name, axis, right, wrong))
	}
	section.Tables, section.Notes = append(section.Tables, table), append(section.Notes, mannWhitneyNote)
}

// hypothesis asks whether a report lies closer to the message of its own fix than to another's.
func (l layout) hypothesis(ctx context.Context, _ []*column) (document.Section, error) {
	section := document.Section{Title: "Hypothesis: a report and its fix are related", Notes: []string{
		"Euclidean distance between the standardised mean vectors of a report and of a developer's commit message. No model is trained."}}
	rows := l.where(func(i int) bool { return l.rows[i].byDeveloper() && l.rows[i].pair.Message != "" })
	if distinct(gather(l.rows, rows, groupOf)) < 2 {
		return section, errors.New("it needs developers' patches with commit messages, for at least two bugs")
	}
	embedded, err := l.embedTexts(ctx)
	if err != nil {
		return section, err
	}
	var reportMeans, messageMeans [][]float32
	for _, i := range rows {
		reportMeans, messageMeans = append(reportMeans, embedded.reports[l.rows[i].bug].Mean()), append(messageMeans, embedded.descriptions[i].Mean())
	}
	reports, messages := standardised(reportMeans, len(rows)), standardised(messageMeans, len(rows))
	own, others := document.Series{Name: "true pairs"}, document.Series{Name: "random pairs"}
	random := rand.New(rand.NewPCG(l.Seeds[0], 2))
	for n, i := range rows {
		other := n
		for l.rows[rows[other]].bug.Group == l.rows[i].bug.Group {
			other = random.IntN(len(rows))
		}
		own.Values = append(own.Values, codevec.Distance(reports[n], messages[n]))
		others.Values = append(others.Values, codevec.Distance(reports[n], messages[other]))
	}
	table := newContrastTable("hypothesis", "Distance", own.Name, others.Name)
	section.Figures = append(section.Figures, contrast(table, "report to message", "Euclidean distance", own, others))
	section.Tables = append(section.Tables, table)
	return section, nil
}

func (l layout) descriptionLength(_ context.Context, columns []*column) (document.Section, error) {
	section := document.Section{Title: "RQ2.1: length of the description"}
	l.contrastOutcomes(&section, "rq2-1-length", "Distinct words", "Distinct words in the description", columns, l.where(nil),
		func(r row) float64 { return float64(distinct(tokens(r.description))) })
	return section, nil
}

// varied returns the columns with the scores of one kind of probe in place of their originals'.
func (l layout) varied(columns []*column, kind role) []*column {
	var all []*column
	for _, c := range columns {
		v := &column{name: c.name, coin: c.coin, uncalibrated: c.uncalibrated}
		for _, scores := range c.scores {
			scores = slices.Clone(scores)
			for _, i := range l.inRole(kind, nil) {
				scores[l.rows[i].original] = scores[i]
			}
			v.scores = append(v.scores, scores)
		}
		all = append(all, v)
	}
	return all
}

// randomReports asks whether a model reads the report at all.
func (l layout) randomReports(_ context.Context, columns []*column) (document.Section, error) {
	section := document.Section{Title: "RQ2.2: random reports", Notes: []string{
		"Developers' patches that score at least 0.5 are scored again with the report of another bug of their fold. A model that ignores the report loses none."}}
	table := document.NewTable("rq2-2-random-reports", "Patches lost with a random report", "model", "kept with their own", "lost", "share lost")
	table.Add("the paper", document.Count(1073), document.Count(241), document.Number(241.0/1073))
	for n, swapped := range l.varied(columns, mismatched) {
		c := columns[n]
		v := l.view(onlyJudged(l.where(func(i int) bool { return l.rows[i].byDeveloper() }), []*column{c, swapped}))
		if c.coin || len(v.rows) == 0 {
			continue
		}
		// The verdict with its own report stands in for the label, so a false negative is a lost patch.
		measure := func(f func(stats.Confusion) float64) stats.Statistic {
			return v.measure(func(v *view, c *column, seedAt int) stats.Statistic {
				return stats.OfVerdicts(stats.Verdicts(v.scores(swapped, seedAt), 0.5), stats.Verdicts(v.scores(c, seedAt), 0.5), f)
			}, c)
		}
		table.Add(c.name, document.Count(measure(func(c stats.Confusion) float64 { return c.TP + c.FN }).Value()),
			document.Count(measure(func(c stats.Confusion) float64 { return c.FN }).Value()),
			v.cell(measure(func(c stats.Confusion) float64 { return 1 - c.Recall() })))
		own, random := document.Series{Name: "own report"}, document.Series{Name: "random report"}
		for _, i := range v.rows {
			if c.scores[0][i] >= 0.5 {
				own.Values, random.Values = append(own.Values, c.scores[0][i]), append(random.Values, swapped.scores[0][i])
			}
		}
		section.Figures = append(section.Figures, document.Figure{Name: fmt.Sprint(table.Name, "-", n+1),
			Title: "Score by report: " + c.name, Y: "Score", UnitY: true, Boxes: []document.Series{own, random}})
	}
	section.Tables = append(section.Tables, table)
	return section, nil
}

// generatedDescriptions tests the models, which were trained on commit messages, on generated text.
func (l layout) generatedDescriptions(_ context.Context, columns []*column) (document.Section, error) {
	section := document.Section{Title: "RQ2.3: generated descriptions", Notes: []string{
		"The same models, tested with generated text in place of developers' commit messages. The paper averages its recalls over folds; these are pooled."}}
	generated := l.varied(columns, regenerated)
	rows := l.judgedByAll(slices.Concat(columns, generated))
	all, developers := l.view(rows), l.view(slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !l.rows[i].byDeveloper() }))
	table := document.NewTable("rq2-3-generated", all.String(), header(columns, "metric", "the paper")...)
	add := func(label string, theirs float64, cells []document.Cell) {
		table.Add(label, append([]document.Cell{document.Number(theirs)}, cells...)...)
	}
	recall := atThreshold(0.5, stats.Confusion.Recall)
	add("Recall of developers' patches, commit messages", 0.82, developers.across(recall, columns))
	add("Recall of developers' patches, generated text", 0.45, developers.across(recall, generated))
	add("AUC, generated text for all", 0.774, all.across(pooled(stats.AUC), generated))
	section.Tables = append(section.Tables, table)
	written := slices.DeleteFunc(slices.Clone(developers.rows), func(i int) bool { return l.rows[i].pair.Message == "" })
	l.contrastOutcomes(&section, "rq2-3-distance", "Distance from the commit message", "Levenshtein distance in characters", generated, written,
		func(r row) float64 { return float64(levenshtein.ComputeDistance(r.pair.Generated, r.pair.Message)) })
	return section, nil
}
