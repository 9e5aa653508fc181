package main

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qtr/data/candidate"
	"qtr/qa"
	"qtr/qa/batch"
)

const (
	shownAttention = 6
	// rankedReasons is how many reasons a candidate gets in a ranking.
	rankedReasons = 2
	rankedIndent  = "         "
)

// evidenceLines hands over what the tests and the review found, under their labels.
func evidenceLines(result *qa.Result, lines func(label string, values ...string)) {
	lines("Tests", runLines(result.Run, printable)...)
	if result.Behaviour > 0 {
		lines("Behaviour", fmt.Sprint("group ", result.Behaviour))
	}
	lines("Witness", each(result.Witnesses, witnessText)...)
	if review := result.Review; review != nil {
		lines("Review", strings.TrimSuffix(fmt.Sprintf("%.2f: %s", review.Probability, review.Reason), ": "))
	}
}

func resultText(result *qa.Result) string {
	var text strings.Builder
	lines := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&text, "%-13s%s\n", label, printable(value))
				label = ""
			}
		}
	}
	lines("Verdict", string(result.Verdict))
	lines("Flags", each(result.Flags, flagText)...)
	lines("Basis", basisText(result, ", "))
	lines("Score", fmt.Sprintf("%.3f (threshold %.3f)", result.Score, result.Threshold))
	lines("Bug", result.Bug)
	lines("Title", cmp.Or(result.Title, "(no report)"))
	lines("Description", result.Description)
	evidenceLines(result, lines)
	if result.Attention != nil {
		lines("Relevance", fmt.Sprintf("%.3f", result.Relevance))
		words := result.Attention.Report[:min(len(result.Attention.Report), shownAttention)]
		lines("Attention", strings.Join(each(words, func(word qa.Word) string { return word.Text }), ", "))
	}
	lines("Reasons", each(result.OtherReasons(), reasonText)...)
	if isTextAlone(result) {
		fmt.Fprintf(&text, "\n%s\n", textAloneNote)
	}
	return text.String()
}

// A tally notes whether a batch's results rest on text alone.
type tally struct{ judged, beyondText bool }

func (t *tally) add(rows []batch.Row) {
	for _, row := range rows {
		if row.Ranked != nil {
			t.judged, t.beyondText = true, t.beyondText || !isTextAlone(&row.Result)
		}
	}
}

func (t *tally) textAlone() bool { return t.judged && !t.beyondText }

// textRows folds equivalent candidates into the first of them.
type textRows struct {
	out     *bufio.Writer
	started bool
	tally
}

func (t *textRows) print(group candidate.Group, rows []batch.Row) error {
	if t.started {
		fmt.Fprintln(t.out)
	}
	t.started = true
	t.add(rows)
	fmt.Fprintln(t.out, printable(heading(group)))
	basisWidth := len("basis")
	for _, row := range rows {
		if row.Ranked != nil {
			basisWidth = max(basisWidth, len(basisText(&row.Result, ",")))
		}
	}
	if rows[0].Ranked != nil {
		fmt.Fprintf(t.out, "verdict  rank  score  threshold  %-*s  candidate\n", basisWidth, "basis")
	}
	twins, shared := equivalents(rows), sharedWarnings(rows)
	for _, row := range rows {
		switch {
		case row.Ranked == nil:
			fmt.Fprintf(t.out, "error    %s: %s\n", printable(row.ID), printable(row.Error))
		case row.SameAs == "":
			fmt.Fprintf(t.out, "%-7s %5d  %.3f  %9.3f  %-*s  %s\n", row.Verdict, row.Rank, row.Score, row.Threshold, basisWidth, basisText(&row.Result, ","), printable(row.ID))
			t.printDetails(&row.Result, twins[row.Rank], shared)
		}
	}
	return nil
}

// equivalents lists, by rank, the candidates that make the same change as another.
func equivalents(rows []batch.Row) map[int][]string {
	ids := map[int][]string{}
	for _, row := range rows {
		if row.Ranked != nil && row.SameAs != "" {
			ids[row.Rank] = append(ids[row.Rank], row.ID)
		}
	}
	return ids
}

// sharedWarnings returns the warnings that every unflagged candidate has. Those are left to standard error.
func sharedWarnings(rows []batch.Row) []string {
	if rows[0].Ranked == nil {
		return nil
	}
	shared := slices.Clone(rows[0].Warnings)
	for _, row := range rows {
		if row.Ranked != nil && !row.Flagged() {
			shared = slices.DeleteFunc(shared, func(warning string) bool { return !slices.Contains(row.Warnings, warning) })
		}
	}
	return shared
}

func heading(group candidate.Group) string {
	switch {
	case group.Report == nil && group.Name == "":
		return "No bug"
	case group.Report == nil:
		return group.Name
	}
	return strings.TrimPrefix(group.Name+": "+cmp.Or(group.Report.Title, "no report; judged from the failing tests"), ": ")
}

func (t *textRows) printDetails(result *qa.Result, twins, shared []string) {
	lines := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintln(t.out, rankedIndent+printable(strings.TrimPrefix(label+": "+value, ": ")))
			}
		}
	}
	lines("Flag", each(result.Flags, flagText)...)
	lines("The same change", someOf(twins, printable))
	lines("", result.Description)
	evidenceLines(result, lines)
	lines("Warning", slices.DeleteFunc(slices.Clone(result.Warnings), func(warning string) bool { return slices.Contains(shared, warning) })...)
	reasons := result.OtherReasons()
	lines("", each(reasons[:min(len(reasons), rankedReasons)], reasonText)...)
}

func (t *textRows) finish() {
	if t.textAlone() {
		fmt.Fprintf(t.out, "\n%s\n", textAloneNote)
	}
}
