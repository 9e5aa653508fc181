package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"qtr/data/corpus"
	"qtr/eval/document"
	"qtr/internal/fold"
	"qtr/internal/stats"
)

const verdictNote = "Yes/no against yes/no, on exactly the rows that the rival judged. Our thresholds never see the test folds."

// verdictColumn makes a column of yes/no answers. Rows without one are left unjudged.
func (s *study) verdictColumn(name string, verdicts map[int]bool) *column {
	scores, keep := slices.Repeat([]float64{math.NaN()}, len(s.rows)), make([]bool, len(s.rows))
	for row, yes := range verdicts {
		if scores[row], keep[row] = 0, yes; yes {
			scores[row] = 1
		}
	}
	return &column{name: name, uncalibrated: true,
		scores: slices.Repeat([][]float64{scores}, len(s.splits)), keep: slices.Repeat([][]bool{keep}, len(s.splits))}
}

// decided gives a cross-validated column the verdicts that aim at balanced accuracy on some rows.
// Where a fold has inner scores, its threshold is fitted to those of the rows that lie in its training folds.
func (l layout) decided(c *column, rows []int) *column {
	if c.folds == nil && c.keep != nil {
		return c
	}
	wanted := make([]bool, len(l.rows))
	for _, row := range rows {
		wanted[row] = true
	}
	decided := *c
	decided.keep = nil
	for seedAt, sp := range l.splits {
		keep := make([]bool, len(l.rows))
		decided.keep = append(decided.keep, keep)
		if c.coin {
			continue
		}
		for held, j := range c.folds[seedAt] {
			train, test := sp.parts(held)
			var scores []float64
			var labels []bool
			for at, score := range j.Inner {
				if wanted[train[at]] {
					scores, labels = append(scores, score), append(labels, l.rows[train[at]].correct)
				}
			}
			if bothLabels(labels) {
				j.Threshold = stats.BestThreshold(scores, labels, stats.Confusion.BalancedAccuracy)
			}
			for at, row := range test {
				if keep[row] = j.Scores[at] >= j.Threshold; j.Balanced != nil {
					keep[row] = j.Balanced[at]
				}
			}
		}
	}
	return &decided
}

// duel compares the verdicts of our columns with a rival's, on those of the rows that all judged. It is nil if there are none.
func (l layout) duel(name, title string, rival *column, ours []*column, rows []int) *document.Table {
	columns := append([]*column{rival}, slices.DeleteFunc(slices.Clone(ours), func(c *column) bool { return c == rival })...)
	v := l.view(onlyJudged(rows, columns))
	if len(v.rows) == 0 {
		return nil
	}
	table := document.NewTable(name, fmt.Sprintf("%s: %s", title, v), "method", "balanced accuracy", "+Recall", "−Recall", "F1", "MCC",
		"lead", "p", "only it right", "only rival right")
	rival = l.decided(rival, v.rows)
	accuracy := ofKept(stats.Confusion.BalancedAccuracy)
	for n, c := range columns {
		c = l.decided(c, v.rows)
		cells := []document.Cell{v.estimate(accuracy, c)}
		for _, f := range []func(stats.Confusion) float64{stats.Confusion.Recall, stats.Confusion.Specificity, stats.Confusion.F1, stats.Confusion.MCC} {
			cells = append(cells, document.Number(v.measure(ofKept(f), c).Value()))
		}
		comparison := make([]document.Cell, 4)
		if n > 0 {
			comparison[0], comparison[1] = v.lead(v.measure(accuracy, c), v.measure(accuracy, rival))
		}
		if n > 0 && !c.coin {
			comparison[2], comparison[3] = document.Count(v.onlyRight(c, rival)), document.Count(v.onlyRight(rival, c))
		}
		table.Add(c.name, append(cells, comparison...)...)
	}
	return table
}

// onlyRight counts the rows that one column gets right and the other wrong, as a mean over the seeds.
func (v *view) onlyRight(right, wrong *column) float64 {
	n := 0.0
	for seedAt := range right.keep {
		a, b := fold.Pick(right.keep[seedAt], v.rows), fold.Pick(wrong.keep[seedAt], v.rows)
		for i, label := range v.labels {
			if a[i] == label && b[i] != label {
				n++
			}
		}
	}
	return n / float64(len(right.keep))
}

func addTables(section *document.Section, tables ...*document.Table) {
	section.Tables = append(section.Tables, slices.DeleteFunc(tables, func(t *document.Table) bool { return t == nil })...)
}

// pairVerdicts are the verdicts that the Quatrain authors published: BATS at the cut-offs 0.0 and 0.8, and PATCH-SIM.
func (l layout) pairVerdicts() []*column {
	collect := func(name string, field func(*corpus.Pair) *int) *column {
		verdicts := map[int]bool{}
		for row, r := range l.rows {
			if r.pair != nil && field(r.pair) != nil {
				verdicts[row] = *field(r.pair) == 1
			}
		}
		return l.verdictColumn(name, verdicts)
	}
	return []*column{
		collect("BATS 0.0", func(p *corpus.Pair) *int { return p.BATS00 }),
		collect("BATS 0.8", func(p *corpus.Pair) *int { return p.BATS08 }),
		collect("PATCH-SIM", func(p *corpus.Pair) *int { return p.PatchSim }),
	}
}

// published compares with every verdict that the corpus holds for the protocol's rows.
func (l layout) published(ours []*column) document.Section {
	byTools := l.where(func(i int) bool { return !l.rows[i].byDeveloper() })
	section := document.Section{Title: "Published verdicts", Notes: []string{verdictNote}}
	add := func(title string, rival *column, rows []int) {
		addTables(&section, l.duel(fmt.Sprint("published-", len(section.Tables)+1), title, rival, ours, rows))
	}
	for _, rival := range l.pairVerdicts() {
		add(rival.name, rival, l.where(nil))
		if len(onlyJudged(byTools, []*column{rival})) < len(l.judgedByAll([]*column{rival})) {
			add(rival.name+", without developers' patches", rival, byTools)
		}
	}
	peers := l.inRole(peerJudged, nil)
	sets := map[string]map[string]map[int]bool{}
	for _, row := range peers {
		peer := l.rows[row].peer
		if sets[peer.Set] == nil {
			sets[peer.Set] = map[string]map[int]bool{}
		}
		for detector, verdict := range peer.Verdicts {
			if sets[peer.Set][detector] == nil {
				sets[peer.Set][detector] = map[int]bool{}
			}
			sets[peer.Set][detector][row] = verdict == 1
		}
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		for _, detector := range slices.Sorted(maps.Keys(sets[set])) {
			add(set+", "+detector, l.verdictColumn(detector, sets[set][detector]), peers)
		}
	}
	if len(peers) > 0 {
		section.Notes = append(section.Notes, "Rows and labels are the study's own, for the bugs that have a report. Some detectors had seen these bugs; a fold's model never trains on those that it judges.")
	}
	return section
}
