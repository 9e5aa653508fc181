package eval

import (
	"fmt"
	"maps"
	"slices"

	"qtr/data/corpus"
	"qtr/eval/document"
	"qtr/qa"
)

const (
	withReview    = "with review"
	withoutReview = "without review"
)

// reviewResult lays out what users would get with and without the LLM. A row that it left unreviewed counts as it was scored.
func (l layout) reviewResult(results []reviewed) (*Result, error) {
	result := &Result{Protocol: l.Protocol, Seeds: l.Seeds, Folds: l.Folds, Rows: len(l.rows),
		Metrics:  map[string]map[string]map[string]document.Cell{},
		Document: &document.Document{Title: "qtr eval: an LLM's review on " + l.Protocol, Notes: l.reviewNotes(results)}}
	columnOf := func(name string, of func(reviewed) qa.Result) *column {
		c := &column{name: name, scores: [][]float64{make([]float64, len(results))}, keep: [][]bool{make([]bool, len(results))}}
		for i, r := range l.rows {
			c.scores[0][i], c.keep[0][i] = of(results[i]).Score, of(results[i]).Verdict == qa.Keep
			p := Prediction{ID: r.id, Bug: r.bug.ID, Fold: l.splits[0].folds[i] + 1, Label: corpus.Incorrect, Score: &c.scores[0][i], Model: name, Seed: l.Seeds[0]}
			if r.correct {
				p.Label = corpus.Correct
			}
			result.Predictions = append(result.Predictions, p)
		}
		return c
	}
	columns := []*column{
		columnOf(withReview, func(r reviewed) qa.Result { return r.with }),
		columnOf(withoutReview, func(r reviewed) qa.Result { return r.without }),
		{name: "random", scores: [][]float64{slices.Repeat([]float64{0.5}, len(l.rows))}, uncalibrated: true, coin: true},
	}
	result.Sections = []document.Section{l.summary(columns, result.Metrics)}
	if section := l.besideDetectors(columns[:2]); len(section.Tables) > 0 {
		result.Sections = append(result.Sections, section)
	}
	return result, l.ctx.Err()
}

func (l layout) reviewNotes(results []reviewed) []string {
	model := fmt.Sprintf("The model is cross-validated in %d folds of whole bug groups.", l.Folds)
	if l.Models[0] != defaultName {
		model = l.Models[0] + " is used as it is: its own figures hold only if it never saw these bugs."
	}
	counted, flagged, warnings := 0, 0, map[string]int{}
	for _, r := range results {
		switch {
		case slices.Contains(r.with.Basis, qa.ReviewBasis):
			counted++
		case r.with.Flagged():
			flagged++
		}
		for _, warning := range r.with.Warnings {
			if !slices.Contains(r.without.Warnings, warning) {
				warnings[warning]++
			}
		}
	}
	notes := []string{
		fmt.Sprintf("%s. Seed %d. %s", l.view(l.where(nil)), l.Seeds[0], model),
		fmt.Sprintf("Brackets hold 95%% intervals from %d resamples of bug groups; ~ marks a difference that is not significant at 0.05.", l.Resamples),
		fmt.Sprintf("The review counts for %d patches. A flag dropped %d before it. An LLM may remember the fixes of public bugs.", counted, flagged),
	}
	commonest := slices.Sorted(maps.Keys(warnings))
	slices.SortStableFunc(commonest, func(a, b string) int { return warnings[b] - warnings[a] })
	for _, warning := range commonest[:min(len(commonest), 3)] {
		notes = append(notes, fmt.Sprintf("For %d patches: %s.", warnings[warning], warning))
	}
	return notes
}

// besideDetectors compares our default verdicts with those of each published detector that judged the rows.
func (l layout) besideDetectors(ours []*column) document.Section {
	detectors := map[string]map[int]bool{}
	for i, r := range l.rows {
		if r.peer == nil {
			continue
		}
		for detector, verdict := range r.peer.Verdicts {
			if detectors[detector] == nil {
				detectors[detector] = map[int]bool{}
			}
			detectors[detector][i] = verdict == 1
		}
	}
	section := document.Section{Title: "Published verdicts", Notes: []string{"Each comparison is on the rows that the detector judged, at qtr's default threshold."}}
	for n, detector := range slices.Sorted(maps.Keys(detectors)) {
		addTables(&section, l.duel(fmt.Sprint("published-", n+1), detector, l.verdictColumn(detector, detectors[detector]), ours, l.where(nil)))
	}
	return section
}
