package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"qtr/eval/document"
	"qtr/internal/fold"
	"qtr/internal/stats"
)

// A layout turns what a study has cross-validated into tables and figures.
type layout struct {
	*study
	// ctx stops the resampling behind a table's cells.
	ctx context.Context
}

// A view is some of a study's rows, ready to be measured.
type view struct {
	rows      []int
	labels    []bool
	bugs      []string
	groups    int
	bootstrap *stats.Bootstrap
	ctx       context.Context
}

func (l layout) view(rows []int) *view {
	groups := gather(l.rows, rows, groupOf)
	return &view{rows, gather(l.rows, rows, labelOf), gather(l.rows, rows, bugOf), distinct(groups), stats.NewBootstrap(groups, l.Resamples, 1), l.ctx}
}

// judgedByAll lists the counted rows on which no column abstains.
func (s *study) judgedByAll(columns []*column) []int { return onlyJudged(s.where(nil), columns) }

func onlyJudged(rows []int, columns []*column) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		return slices.ContainsFunc(columns, func(c *column) bool { return !c.judged(row) })
	})
}

func (v *view) String() string {
	text := fmt.Sprintf("%d patches (%d correct) in %d bug groups", len(v.rows), countTrue(v.labels), v.groups)
	if v.groups == 1 {
		return strings.TrimSuffix(text, "s")
	}
	return text
}

func countTrue(values []bool) (n int) {
	for _, value := range values {
		if value {
			n++
		}
	}
	return n
}

func baseRate(labels []bool) float64 { return float64(countTrue(labels)) / float64(len(labels)) }

// A metric measures one seed of a column. It returns nil if it does not apply to the column.
type metric func(v *view, c *column, seedAt int) stats.Statistic

// measure is a metric's mean over the seeds, or nil.
func (v *view) measure(m metric, c *column) stats.Statistic {
	var seeds []stats.Statistic
	for seedAt := range c.scores {
		statistic := m(v, c, seedAt)
		if statistic == nil {
			return nil
		}
		seeds = append(seeds, statistic)
	}
	return stats.Average(seeds...)
}

func (v *view) estimate(m metric, c *column) document.Cell { return v.cell(v.measure(m, c)) }

func (v *view) cell(statistic stats.Statistic) document.Cell {
	if statistic == nil {
		return document.Cell{}
	}
	return document.Estimate(v.bootstrap.Estimate(v.ctx, statistic))
}

// lead is a paired test: the first statistic less the second, and the p-value.
func (v *view) lead(first, second stats.Statistic) (difference, p document.Cell) {
	e := v.bootstrap.Estimate(v.ctx, first.Minus(second))
	if difference = document.Difference(e); difference.Low == nil {
		return difference, document.Cell{}
	}
	return difference, document.P(e.P)
}

func (v *view) scores(c *column, seedAt int) []float64 { return fold.Pick(c.scores[seedAt], v.rows) }

func pooled(f func([]float64, []bool) stats.Statistic) metric {
	return func(v *view, c *column, seedAt int) stats.Statistic { return f(v.scores(c, seedAt), v.labels) }
}

func ofProbabilities(f func([]float64, []bool) stats.Statistic) metric {
	return func(v *view, c *column, seedAt int) stats.Statistic {
		if c.uncalibrated {
			return nil
		}
		return pooled(f)(v, c, seedAt)
	}
}

func withinBug(f func([]float64, []bool, []string) stats.Statistic) metric {
	return func(v *view, c *column, seedAt int) stats.Statistic { return f(v.scores(c, seedAt), v.labels, v.bugs) }
}

// atThreshold measures the verdicts that a threshold gives.
func atThreshold(threshold float64, f func(stats.Confusion) float64) metric {
	return func(v *view, c *column, seedAt int) stats.Statistic {
		return v.ofVerdicts(c, stats.Verdicts(v.scores(c, seedAt), threshold), f)
	}
}

// ofKept measures a column's own verdicts.
func ofKept(f func(stats.Confusion) float64) metric {
	return func(v *view, c *column, seedAt int) stats.Statistic {
		if c.keep == nil {
			return nil
		}
		return v.ofVerdicts(c, fold.Pick(c.keep[seedAt], v.rows), f)
	}
}

func (v *view) ofVerdicts(c *column, verdicts []bool, f func(stats.Confusion) float64) stats.Statistic {
	if !c.coin {
		return stats.OfVerdicts(verdicts, v.labels, f)
	}
	return stats.OfVerdicts(verdicts, v.labels, func(c stats.Confusion) float64 {
		correct, incorrect := (c.TP+c.FN)/2, (c.FP+c.TN)/2
		return f(stats.Confusion{TP: correct, FN: correct, FP: incorrect, TN: incorrect})
	})
}

// across measures each column.
func (v *view) across(m metric, columns []*column) []document.Cell {
	cells := make([]document.Cell, len(columns))
	for i, c := range columns {
		cells[i] = v.estimate(m, c)
	}
	return cells
}

// header is a table's first columns, followed by the columns' names.
func header(columns []*column, first ...string) []string {
	for _, c := range columns {
		first = append(first, c.name)
	}
	return first
}
