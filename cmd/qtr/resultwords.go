package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"qtr/qa"
)

// textAloneNote goes with results that rest on nothing but the report and the patch.
const textAloneNote = `From text alone, keep means "worth a review"; --run would add the project's tests, and --llm an LLM's review.`

// shownNames is how many tests or candidates a list for people names.
const shownNames = 5

func isTextAlone(result *qa.Result) bool { return slices.Equal(result.Basis, []qa.Basis{qa.TextBasis}) }

func basisText(result *qa.Result, separator string) string {
	return strings.Join(each(result.Basis, func(basis qa.Basis) string { return string(basis) }), separator)
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}

// placeText is " (File.java:12)", or as much of that as is known.
func placeText(file string, line int) string {
	switch {
	case line > 0 && file != "":
		return fmt.Sprintf(" (%s:%d)", path.Base(file), line)
	case line > 0:
		return fmt.Sprintf(" (line %d)", line)
	}
	return ""
}

func flagCode(flag qa.Flag) string {
	if flag.Ignored {
		return string(flag.Code) + " (ignored)"
	}
	return string(flag.Code)
}

func flagText(flag qa.Flag) string {
	return flagCode(flag) + ": " + flag.Text + placeText(flag.File, flag.Line)
}

func reasonText(reason qa.Reason) string {
	sign := "- "
	if reason.Effect > 0 {
		sign = "+ "
	}
	return sign + reason.Text + placeText(reason.File, reason.Line)
}

func witnessText(witness qa.Witness) string { return witness.Input + " → " + witness.Result }

// someOf lists the first few names, each as quote writes it.
func someOf(names []string, quote func(string) string) string {
	list := strings.Join(each(names[:min(len(names), shownNames)], quote), ", ")
	if more := len(names) - shownNames; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// runLines says what a patch did to the tests, the bad news first.
func runLines(run *qa.Run, quote func(string) string) []string {
	if run == nil {
		return nil
	}
	var lines []string
	add := func(verb string, tests []string) {
		if len(tests) > 0 {
			lines = append(lines, verb+" "+someOf(tests, quote))
		}
	}
	add("breaks", run.Broken)
	add("still fails", run.Failing)
	add("fixes", run.Fixed)
	if lines == nil {
		return []string{"fixes none and breaks none"}
	}
	return lines
}
