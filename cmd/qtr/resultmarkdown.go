package main

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"qtr/data/candidate"
	"qtr/qa"
	"qtr/qa/batch"
)

// These keep a comment well below GitHub's limit of 65,536 characters.
const (
	markdownText  = 400
	markdownItems = 5
	markdownRows  = 10
)

// clipped returns the start of a text, on one line.
func clipped(text string) string {
	runes := []rune(strings.Join(strings.Fields(printable(text)), " "))
	if len(runes) > markdownText {
		return string(runes[:markdownText]) + " …"
	}
	return string(runes)
}

// codeSpan quotes any text. Inside a code span nothing is a link, a mention, an image or HTML.
func codeSpan(text string) string {
	text = clipped(text)
	if !strings.Contains(text, "`") && text != "" {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// wordParts splits off the punctuation around a word. plainWord matches what Markdown and GitHub make nothing of.
var (
	wordParts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(["']*)(.*?)(["',.;:?]*)$`) })
	plainWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\(?(\pL+([-'’]\pL+)*|\d{1,6}(\.\d+)?%?|…|)\)?$`)
	})
)

// inert writes a stranger's prose. Plain words stay as they are, and anything else becomes code.
func inert(text string) string {
	words := strings.Fields(clipped(strings.ReplaceAll(text, "`", "")))
	for i, word := range words {
		if parts := wordParts().FindStringSubmatch(word); !plainWord().MatchString(parts[2]) {
			words[i] = parts[1] + codeSpan(parts[2]) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

func placeMarkdown(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line > 0:
		file = fmt.Sprintf("%s:%d", file, line)
	}
	return " (" + codeSpan(file) + ")"
}

// resultMarkdown is a comment on a pull request.
func resultMarkdown(result *qa.Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "## qtr: %s\n\n", result.Verdict)
	fmt.Fprintf(&text, "Judged against %s\n\n", bugMarkdown(result.Bug, result.Title))
	text.WriteString(evidenceMarkdown(result))
	if isTextAlone(result) {
		text.WriteString(textAloneMarkdown)
	}
	return text.String()
}

const textAloneMarkdown = "_No test run or LLM review counts here. From text alone, keep means \"worth a review\"._\n"

func bugMarkdown(id, title string) string {
	switch {
	case title == "":
		return "the failing tests"
	case id == "":
		return inert(title)
	}
	return codeSpan(id) + ": " + inert(title)
}

func evidenceMarkdown(result *qa.Result) string {
	var text strings.Builder
	list := func(label string, items []string) {
		if more := len(items) - markdownItems; more > 0 {
			items = append(items[:markdownItems], fmt.Sprintf("and %d more", more))
		}
		if len(items) > 0 {
			fmt.Fprintf(&text, "**%s**\n\n- %s\n\n", label, strings.Join(items, "\n- "))
		}
	}
	fmt.Fprintf(&text, "Score **%.2f**, threshold %.2f. Basis: %s.\n\n", result.Score, result.Threshold, basisText(result, ", "))
	list("Flags", each(result.Flags, func(flag qa.Flag) string {
		return "**" + flagCode(flag) + "**: " + inert(flag.Text) + placeMarkdown(flag.File, flag.Line)
	}))
	list("Tests", runLines(result.Run, codeSpan))
	if review := result.Review; review != nil {
		fmt.Fprintf(&text, "**Review** by an LLM (%.2f): %s\n\n", review.Probability, inert(review.Reason))
	}
	list("Witnesses", each(result.Witnesses, func(w qa.Witness) string { return codeSpan(w.Input) + " → " + codeSpan(w.Result) }))
	list("Warnings", each(result.Warnings, inert))
	list("Reasons", each(result.OtherReasons(), func(reason qa.Reason) string {
		side := "Against: "
		if reason.Effect > 0 {
			side = "For: "
		}
		return side + inert(reason.Text) + placeMarkdown(reason.File, reason.Line)
	}))
	return text.String()
}

// markdownRanking writes a section for each of a bug's best changes.
type markdownRanking struct {
	out *bufio.Writer
	tally
}

func (m *markdownRanking) print(group candidate.Group, rows []batch.Row) error {
	m.add(rows)
	fmt.Fprintf(m.out, "## qtr: %s\n\n", inert(heading(group)))
	twins, shown := equivalents(rows), 0
	for i, row := range rows {
		switch {
		case row.Ranked != nil && row.SameAs != "":
			continue
		case shown == markdownRows:
			fmt.Fprintf(m.out, "And %s.\n\n", counted(len(rows)-i, "more candidate"))
			return nil
		case row.Ranked == nil:
			fmt.Fprintf(m.out, "### error: %s\n\nNot judged: %s\n\n", codeSpan(row.ID), inert(row.Error))
		default:
			fmt.Fprintf(m.out, "### %d. %s: %s\n\n", row.Rank, row.Verdict, codeSpan(row.ID))
			if same := twins[row.Rank]; same != nil {
				fmt.Fprintf(m.out, "The same change: %s\n\n", someOf(same, codeSpan))
			}
			if row.Behaviour > 0 {
				fmt.Fprintf(m.out, "Behaviour: group %d\n\n", row.Behaviour)
			}
			fmt.Fprint(m.out, evidenceMarkdown(&row.Result))
		}
		shown++
	}
	return nil
}

func (m *markdownRanking) finish() {
	if m.textAlone() {
		fmt.Fprint(m.out, textAloneMarkdown)
	}
}
