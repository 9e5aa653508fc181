package eval

import (
	"fmt"
	"slices"
	"strconv"

	"qtr/eval/document"
	"qtr/internal/stats"
)

// A subset is a part of the rows that is reported apart.
type subset struct {
	name, title string
	rows        []int
}

// subsets are all rows and, where the kind of author predicts the label, the rows of one kind.
func (l layout) subsets() []subset {
	subsets := []subset{{"all", "All rows", l.where(nil)}}
	var eras []string
	for _, r := range l.rows {
		if !l.onPairs() && r.patch.Era != "" && !slices.Contains(eras, r.patch.Era) {
			eras = append(eras, r.patch.Era)
		}
	}
	if slices.Sort(eras); len(eras) == 1 {
		eras = nil
	}
	for _, era := range eras {
		subsets = append(subsets, subset{era, "Era " + era, l.where(func(i int) bool { return l.rows[i].patch.Era == era })})
	}
	if l.onPairs() {
		subsets = append(subsets, subset{"tools-only", "Without developers' patches", l.where(func(i int) bool { return !l.rows[i].byDeveloper() })})
	}
	return subsets
}

type namedMetric struct {
	key, label string
	metric
}

// rankingMetrics are the ones that two methods are tested on.
func rankingMetrics() []namedMetric {
	return []namedMetric{
		{"auc", "AUC", pooled(stats.AUC)},
		{"within_bug_auc", "Within-bug AUC", withinBug(stats.WithinAUC)},
		{"top1", "Top-1", withinBug(stats.Top1)},
	}
}

func summaryMetrics() []namedMetric {
	return append(rankingMetrics(), []namedMetric{
		{"map", "MAP", withinBug(stats.MAP)},
		{"mrr", "MRR", withinBug(stats.MRR)},
		{"average_precision", "Average precision", pooled(stats.AveragePrecision)},
		{"f1", "F1 at 0.5", atThreshold(0.5, stats.Confusion.F1)},
		{"balanced_f1", "F1 at 0.5, balanced test set", atThreshold(0.5, stats.Confusion.BalancedF1)},
		{"positive_recall", "Recall of correct at 0.5", atThreshold(0.5, stats.Confusion.Recall)},
		{"negative_recall", "Recall of incorrect at 0.5", atThreshold(0.5, stats.Confusion.Specificity)},
		{"correct_kept", "Correct kept by the verdict", ofKept(stats.Confusion.Recall)},
		{"incorrect_dropped", "Incorrect dropped by the verdict", ofKept(stats.Confusion.Specificity)},
		{"calibration_error", "Calibration error", ofProbabilities(stats.ECE)},
		{"brier", "Brier score", ofProbabilities(stats.Brier)},
	}...)
}

// summary measures every column on the rows that all of them judged, and records the cells in metrics.
func (l layout) summary(columns []*column, metrics map[string]map[string]map[string]document.Cell) document.Section {
	section := document.Section{Title: "Results", Notes: []string{
		"Within-bug AUC, top-1, MAP and MRR are means over the bugs that have both labels. Other figures pool the folds."}}
	if judged := len(l.judgedByAll(columns)); judged < l.counted {
		section.Notes = append(section.Notes, fmt.Sprintf("A method abstains on some rows, so all are measured on the %d of %d that each judged.", judged, l.counted))
	}
	for n, part := range l.subsets() {
		v := l.view(onlyJudged(part.rows, columns))
		if len(v.rows) == 0 {
			continue
		}
		// An era's name comes from the corpus, so it must not name a file.
		suffix := ""
		if n > 0 {
			suffix = "-subset-" + strconv.Itoa(n)
		}
		title := fmt.Sprintf("%s: %s; %d bugs have both labels", part.title, v, stats.MixedBugs(v.labels, v.bugs))
		table := document.NewTable("summary"+suffix, title, header(columns, "metric")...)
		metrics[part.name] = map[string]map[string]document.Cell{}
		for _, c := range columns {
			metrics[part.name][c.name] = map[string]document.Cell{}
		}
		for _, m := range summaryMetrics() {
			cells := v.across(m.metric, columns)
			if !slices.ContainsFunc(cells, func(c document.Cell) bool { return c.Value != nil }) {
				continue
			}
			table.Add(m.label, cells...)
			for i, c := range columns {
				metrics[part.name][c.name][m.key] = cells[i]
			}
		}
		section.Tables = append(section.Tables, table, v.pairedTests("paired"+suffix, part.title, columns))
		section.Figures = append(section.Figures, v.curves(suffix, part.title, columns)...)
	}
	return section
}

// pairedTests compares each column with the later ones. Only the first is compared with random choice.
func (v *view) pairedTests(name, title string, columns []*column) *document.Table {
	table := document.NewTable(name, fmt.Sprintf("%s: differences, paired on %d bug groups", title, v.groups), "lead of")
	for _, m := range rankingMetrics() {
		table.Columns = append(table.Columns, m.label, "p, "+m.label)
	}
	for n, first := range columns {
		for _, second := range columns[n+1:] {
			if first.coin || second.coin && n > 0 {
				continue
			}
			var cells []document.Cell
			for _, m := range rankingMetrics() {
				difference, p := v.lead(v.measure(m.metric, first), v.measure(m.metric, second))
				cells = append(cells, difference, p)
			}
			table.Add(first.name+" over "+second.name, cells...)
		}
	}
	return table
}

func (l layout) thresholds(columns []*column) document.Section {
	section := document.Section{Title: "Thresholds", Notes: []string{
		"A score equal to the threshold is a yes. +Recall is the share of correct patches kept, −Recall the share of incorrect ones dropped."}}
	v := l.view(l.judgedByAll(columns))
	for n, c := range columns {
		table := document.NewTable(fmt.Sprint("thresholds-", n+1), c.name, "threshold", "TP", "FN", "TN", "FP", "+Recall", "−Recall", "F1")
		for tenths := 1; tenths <= 9; tenths++ {
			threshold := float64(tenths) / 10
			count := func(f func(stats.Confusion) float64) document.Cell {
				return document.Count(v.measure(atThreshold(threshold, f), c).Value())
			}
			table.Add(fmt.Sprint(threshold),
				count(func(c stats.Confusion) float64 { return c.TP }), count(func(c stats.Confusion) float64 { return c.FN }),
				count(func(c stats.Confusion) float64 { return c.TN }), count(func(c stats.Confusion) float64 { return c.FP }),
				v.estimate(atThreshold(threshold, stats.Confusion.Recall), c),
				v.estimate(atThreshold(threshold, stats.Confusion.Specificity), c),
				v.estimate(atThreshold(threshold, stats.Confusion.F1), c))
		}
		section.Tables = append(section.Tables, table)
	}
	return section
}

// perFold shows how far the figures move from fold to fold, and from seed to seed.
func (l layout) perFold(columns []*column) document.Section {
	judged, first := l.judgedByAll(columns), columns[0]
	shown := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.coin })
	metrics := slices.Concat(rankingMetrics()[1:], []namedMetric{{label: "F1 at 0.5", metric: atThreshold(0.5, stats.Confusion.F1)}})
	newTable := func(name, title string) *document.Table {
		table := document.NewTable(name, title, "part", "patches", "correct")
		for _, c := range shown {
			table.Columns = append(table.Columns, "AUC, "+c.name)
		}
		for _, m := range metrics {
			table.Columns = append(table.Columns, m.label+", "+first.name)
		}
		return table
	}
	addRow := func(table *document.Table, label string, rows []int, seedAt int) {
		v := l.view(rows)
		cells := []document.Cell{document.Count(len(rows)), document.Count(countTrue(v.labels))}
		for _, c := range shown {
			cells = append(cells, v.cell(pooled(stats.AUC)(v, c, seedAt)))
		}
		for _, m := range metrics {
			cells = append(cells, v.cell(m.metric(v, first, seedAt)))
		}
		table.Add(label, cells...)
	}
	section := document.Section{Title: "Folds and seeds"}
	for seedAt, sp := range l.splits {
		table := newTable(fmt.Sprint("folds-seed-", sp.seed), fmt.Sprint("Seed ", sp.seed))
		for held := range l.Folds {
			addRow(table, fmt.Sprint("fold ", held+1), slices.DeleteFunc(slices.Clone(judged), func(row int) bool { return sp.folds[row] != held }), seedAt)
		}
		addRow(table, "pooled", judged, seedAt)
		section.Tables = append(section.Tables, table)
	}
	return section
}
