package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qtr/data/corpus"
	"qtr/eval/document"
	"qtr/internal/stats"
	"qtr/qa"
	"qtr/qa/train"
)

const (
	withRuns  = "with runs"
	flagsOnly = "flags only"
	textAlone = "text alone"
)

// CheckRuns reports options that make no sense for [Runs].
func (o Options) CheckRuns() error {
	if len(o.Seeds) > 1 || len(o.Against) > 0 || len(o.Experiments) > 0 || !slices.Equal(o.Models, []string{defaultName}) {
		return errors.New("runs are measured with one seed, the default model and no other method's scores")
	}
	return o.Check()
}

// Runs measures what running the tests adds to text, on the patches that have stored runs, whatever their data set.
// Both the model and the weights of the runs' signals are cross-validated.
func Runs(ctx context.Context, c *corpus.Corpus, runs train.Runs, options Options) (*Result, error) {
	if err := options.CheckRuns(); err != nil {
		return nil, err
	}
	trainer, err := train.NewTrainer(ctx, c, train.Options{Seed: networkSeed})
	if err != nil {
		return nil, err
	}
	rows, err := trainer.ReplayRuns(ctx, c, runs, options.Folds, options.Seeds[0])
	if err != nil {
		return nil, err
	}
	s := &study{Options: options, corpus: c, counted: len(rows)}
	l := layout{s, ctx}
	result := &Result{Protocol: "runs", Seeds: s.Seeds, Rows: len(rows), Metrics: map[string]map[string]map[string]document.Cell{}}
	columns := []*column{{name: withRuns}, {name: flagsOnly}, {name: textAlone}}
	for _, c := range columns {
		c.scores, c.keep = [][]float64{make([]float64, len(rows))}, [][]bool{make([]bool, len(rows))}
	}
	cards, parts := map[int]*qa.RunCard{}, map[string][]int{}
	for i, r := range rows {
		if cards[r.Fold] == nil {
			others := slices.DeleteFunc(slices.Clone(rows), func(other *train.RunRow) bool { return other.Fold == r.Fold })
			if cards[r.Fold], err = train.FitRuns(ctx, others); err != nil {
				return nil, fmt.Errorf("fold %d: %w", r.Fold+1, err)
			}
		}
		columns[0].scores[0][i], columns[0].keep[0][i] = r.With(cards[r.Fold])
		columns[1].scores[0][i], columns[1].keep[0][i] = r.Tested.Score, r.Tested.Verdict == qa.Keep
		columns[2].scores[0][i], columns[2].keep[0][i] = r.Text.Score, r.Text.Verdict == qa.Keep
		s.rows = append(s.rows, row{id: r.ID, bug: c.Bug(r.Bug), correct: r.Correct(), patch: r.Patch})
		part := cmp.Or(r.Set, Tools)
		if r.Era != "" {
			part += " " + r.Era
		}
		parts[part] = append(parts[part], i)
		for _, c := range columns {
			result.Predictions = append(result.Predictions, Prediction{ID: r.ID, Bug: r.Bug, Fold: r.Fold + 1, Label: r.Label, Score: &c.scores[0][i], Model: c.name, Seed: s.Seeds[0]})
		}
	}
	result.Folds = len(cards)
	result.Document = &document.Document{Title: "qtr eval: running the tests", Notes: []string{
		fmt.Sprintf("%s. Seed %d. The model and the signals' weights are cross-validated in %d folds of whole bug groups.", l.view(s.where(nil)), s.Seeds[0], len(cards)),
		fmt.Sprintf("Brackets hold 95%% intervals from %d resamples of bug groups; ~ marks a difference that is not significant at 0.05.", s.Resamples),
	}}
	for n, part := range slices.Sorted(maps.Keys(parts)) {
		result.Metrics[part] = map[string]map[string]document.Cell{}
		result.Sections = append(result.Sections, l.runSection(fmt.Sprint("runs-", n+1), part, rows, parts[part], columns, result.Metrics[part]))
	}
	card, err := train.FitRuns(ctx, rows)
	if err != nil {
		return nil, err
	}
	result.Sections = append(result.Sections, document.Section{Title: "Weights", Tables: []*document.Table{weightsTable(card)}})
	return result, ctx.Err()
}

func (l layout) runSection(name, title string, rows []*train.RunRow, at []int, columns []*column, metrics map[string]map[string]document.Cell) document.Section {
	v := l.view(at)
	table := document.NewTable(name, fmt.Sprintf("%s; %d bugs have both labels", v, stats.MixedBugs(v.labels, v.bugs)), header(columns, "metric")...)
	for _, c := range columns {
		metrics[c.name] = map[string]document.Cell{}
	}
	for _, m := range summaryMetrics() {
		if slices.Contains([]string{"auc", "within_bug_auc", "top1", "correct_kept", "incorrect_dropped", "calibration_error"}, m.key) {
			cells := v.across(m.metric, columns)
			table.Add(m.label, cells...)
			for i, c := range columns {
				metrics[c.name][m.key] = cells[i]
			}
		}
	}
	return document.Section{Title: title, Tables: []*document.Table{table, v.pairedTests(name+"-paired", title, columns), findingsTable(name+"-findings", rows, at)}}
}

// findingsTable counts the flags of the runs, and the bugs whose right and wrong patches an input tells apart.
func findingsTable(name string, rows []*train.RunRow, at []int) *document.Table {
	flagged, all, byBug := map[bool]int{}, map[bool]int{}, map[string][]*train.RunRow{}
	for _, i := range at {
		r := rows[i]
		if all[r.Correct()]++; len(r.Flags) > 0 {
			flagged[r.Correct()]++
		} else {
			byBug[r.Bug] = append(byBug[r.Bug], r)
		}
	}
	mixed, parted := 0, 0
	for _, rivals := range byBug {
		hasPair, isParted := false, false
		for _, right := range rivals {
			for _, wrong := range rivals {
				if right.Correct() && !wrong.Correct() {
					hasPair, isParted = true, isParted || right.Behaviour*wrong.Behaviour > 0 && !slices.Equal(right.Witnesses, wrong.Witnesses)
				}
			}
		}
		if hasPair {
			mixed++
		}
		if isParted {
			parted++
		}
	}
	table := document.NewTable(name, "Flags and witnesses", "share of", "share", "count", "of")
	add := func(label string, count, of int) {
		table.Add(label, document.Number(float64(count)/float64(of)), document.Count(count), document.Count(of))
	}
	add("Correct patches that a run flags", flagged[true], all[true])
	add("Incorrect patches that a run flags", flagged[false], all[false])
	add("Bugs with both labels left, where a witness parts them", parted, mixed)
	return table
}

func weightsTable(card *qa.RunCard) *document.Table {
	table := document.NewTable("runs-weights", "Fitted on all rows that may be trained on", "signal", "weight", "usual value")
	table.Add("log-odds from text", document.Number(card.Own), document.Cell{})
	table.Add("bias", document.Number(card.Bias), document.Cell{})
	table.Add("margin of the threshold", document.Number(card.Margin), document.Cell{})
	for _, e := range card.Entries {
		table.Add(e.Name, document.Number(e.Weight), document.Number(e.Usual))
	}
	return table
}
