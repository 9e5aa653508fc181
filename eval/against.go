package eval

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"qtr/data/report"
	"qtr/eval/document"
	"qtr/internal/jsonl"
	"qtr/internal/progress"
	"qtr/internal/stats"
)

// An other is a user's method.
type other struct {
	*column
	// graded says that it has scores beyond yes and no.
	graded bool
	// warnings say what of its file was left out.
	warnings []string
}

func (s *study) readOthers(ctx context.Context, paths []string) ([]other, error) {
	var others []other
	for _, path := range paths {
		o, err := s.readOther(path)
		if err != nil {
			return nil, err
		}
		for _, warning := range o.warnings {
			progress.Printf(ctx, "%s", warning)
		}
		others = append(others, o)
	}
	return others, nil
}

func (s *study) readOther(path string) (other, error) {
	rowOf := map[string]int{}
	for i, r := range s.rows[:s.counted] {
		rowOf[r.id] = i
	}
	var o other
	lines, err := readOpinions(path)
	if err != nil {
		return o, err
	}
	scores, verdicts, seen := map[int]float64{}, map[int]bool{}, map[report.Name]jsonl.Place{}
	var strangers []report.Name
	for _, line := range lines {
		if line.ID == "" {
			return o, line.place.Errorf(`"id" is missing; a line is {"id", "score"} or {"id", "verdict"}`)
		}
		if first, repeated := seen[line.ID]; repeated {
			return o, line.place.Errorf("id %q is already at %s; give one method and one seed a file", line.ID, first)
		}
		seen[line.ID] = line.place
		row, known := rowOf[string(line.ID)]
		switch {
		case !known:
			strangers = append(strangers, line.ID)
			continue
		case line.Verdict != nil:
			verdicts[row] = bool(*line.Verdict)
		case line.Score != nil:
			verdicts[row] = *line.Score >= 0.5
			if *line.Score < 0 || *line.Score > 1 {
				return o, line.place.Errorf(`the score %v is no probability, so 0.5 cannot decide; add a "verdict" to each line`, *line.Score)
			}
		}
		if line.Score != nil {
			scores[row] = *line.Score
			o.graded = o.graded || *line.Score != 0 && *line.Score != 1
		}
	}
	if len(verdicts) == 0 {
		return o, fmt.Errorf(`%s gives a "score" or "verdict" to no row of the protocol %s; --predictions lists their ids`, path, s.Protocol)
	}
	o.column = s.verdictColumn(filepath.Base(path), verdicts)
	if len(strangers) > 0 {
		o.warnings = append(o.warnings, fmt.Sprintf("%q: %d ids, such as %.60q, are not rows of this protocol and are left out.", o.name, len(strangers), strangers[0]))
	}
	if missing := len(verdicts) - len(scores); o.graded && missing > 0 {
		o.graded = false
		o.warnings = append(o.warnings, fmt.Sprintf("%q: %d rows have no score, so only verdicts are compared.", o.name, missing))
	}
	if o.graded {
		for row, score := range scores {
			o.scores[0][row] = score // which all seeds share
		}
	}
	return o, nil
}

// against compares with users' methods, on the rows that each judged.
func (l layout) against(others []other, ours []*column) document.Section {
	section := document.Section{Title: "Other methods", Notes: []string{verdictNote, "Where a file has a score and no verdict, 0.5 or more is a yes."}}
	for n, o := range others {
		name := fmt.Sprint("against-", n+1)
		section.Notes = append(section.Notes, o.warnings...)
		addTables(&section, l.duel(name, o.name, o.column, ours, l.where(nil)))
		if o.graded {
			addTables(&section, l.scoreTables(name, o.name, append(slices.Clone(ours), o.column))...)
		}
	}
	return section
}

// scoreTables compares the columns' scores on the rows that all of them judged.
func (l layout) scoreTables(name, title string, columns []*column) []*document.Table {
	v := l.view(l.judgedByAll(columns))
	if math.IsNaN(v.measure(pooled(stats.AUC), columns[0]).Value()) {
		return nil
	}
	table := document.NewTable(name+"-scores", fmt.Sprintf("%s: %s", title, v), header(columns, "metric")...)
	for _, m := range rankingMetrics() {
		table.Add(m.label, v.across(m.metric, columns)...)
	}
	return []*document.Table{table, v.pairedTests(name+"-paired", title, columns)}
}
