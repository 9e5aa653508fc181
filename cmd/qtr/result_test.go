package main

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"qtr/qa"
	"qtr/qa/observe"
)

// fullResult has every kind of evidence. Each text that a stranger could write holds words.
func fullResult(words string) *qa.Result {
	return &qa.Result{
		Bug: words, Title: words, Score: 0.25, Verdict: qa.Drop, Threshold: 0.5, Basis: []qa.Basis{qa.TextBasis, qa.RunBasis, qa.ReviewBasis},
		Flags:   []qa.Flag{{Code: observe.BreaksTests, Text: "flag " + words, File: words, Line: 3}},
		Reasons: []qa.Reason{{Text: "flag " + words, Effect: -3}, {Text: "the LLM says: review " + words}, {Text: words + " reason", Effect: 1}},
		Review:  &qa.Review{Probability: 0.1, Reason: "review " + words},
		Run:     &qa.Run{Fixed: strings.Fields("a b c d e f g"), Broken: []string{words}}, Behaviour: 2,
		Witnesses: []qa.Witness{{Input: words, Result: words}}, Warnings: []string{words},
	}
}

func printed(t *testing.T, format string, result *qa.Result) string {
	t.Helper()
	var out strings.Builder
	if err := printResult(&out, format, result); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryKindOfEvidenceIsShown(t *testing.T) {
	const text = `Verdict      drop
Flags        breaks-tests: flag x (x:3)
Basis        text, run, review
Score        0.250 (threshold 0.500)
Bug          x
Title        x
Tests        breaks x
             fixes a, b, c, d, e and 2 more
Behaviour    group 2
Witness      x → x
Review       0.10: review x
Reasons      + x reason
`
	if got := printed(t, "text", fullResult("x")); got != text {
		t.Errorf("text:\n%s", got)
	}
	table, err := csv.NewReader(strings.NewReader(printed(t, "csv", fullResult("x")))).ReadAll()
	want := []string{"0.5", "text; run; review", "breaks-tests", "0.1", "review x", "a; b; c; d; e; f; g", "x", "", "2", "x → x"}
	if err != nil || !slices.Equal(table[1][slices.Index(table[0], "threshold"):], want) {
		t.Errorf("csv: %q, %v", table, err)
	}
	markdown := printed(t, "markdown", fullResult("x"))
	for _, line := range []string{"## qtr: drop", "- **breaks-tests**: flag x (`x:3`)", "- breaks `x`", "(0.10): review x", "- `x` → `x`", "- For: x reason"} {
		if !strings.Contains(markdown, line+"\n") {
			t.Errorf("no %q in\n%s", line, markdown)
		}
	}
}

// outsideCode returns what Markdown would not take for code: a span ends at the next run of as many backticks.
func outsideCode(markdown string) string {
	var outside strings.Builder
	open := ""
	for _, piece := range regexp.MustCompile("`+|\n|[^`\n]+").FindAllString(markdown, -1) {
		switch {
		case piece == open, piece == "\n":
			open = ""
		case open != "":
		case piece[0] == '`':
			open = piece
		default:
			outside.WriteString(piece)
		}
	}
	return outside.String()
}

func FuzzStrangersTextStaysInert(f *testing.F) {
	for _, words := range []string{
		"@team #12 GH-3 https://example.com www.example.com a@example.com", "![x](y) [x]: y <img src=x> &lt; $x$ :tada: ~x~ | a | b |",
		"` @team", "`` ``` @team `", "\\` @team \\", "x\n\n# @team\n```\n::error::x\r::error::x", strings.Repeat("@a ", 50_000), "\u202e@team%0A",
	} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		t.Setenv("GITHUB_STEP_SUMMARY", "")
		t.Setenv("GITHUB_OUTPUT", "")
		markdown := printed(t, "markdown", fullResult(words))
		outside := strings.TrimPrefix(outsideCode(markdown), "##")
		if strings.ContainsAny(outside, "@#<>[]&$~|/\\!_") || strings.Contains(outside, "www.e") || len(markdown) > 65_536 {
			t.Errorf("outside code: %.500s", outside)
		}
		if commands := printed(t, "github", fullResult(words)); strings.Count(commands, "\n") != 1 || strings.Contains(commands, "\r") {
			t.Errorf("commands: %.500q", commands)
		}
	})
}
