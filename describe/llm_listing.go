package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
	"qtr/model/chat"
)

// Token budgets that, with a report, fit the 4,096 tokens of a local server's default context.
const (
	// hunkTokens is what one hunk may take when many compete.
	hunkTokens         = 400
	diffTokens         = 1500
	surroundingsTokens = 600
)

// Listing quotes a patch for a prompt. It shows the canonical change, so that neither a
// comment nor a commit message can argue the patch's case. A patch with wide context,
// as one tried on its source has, also shows the code around the change.
func Listing(p *patch.Patch) string {
	c := change.Of(p)
	listing := chat.Quote("diff", diffOf(c))
	if code := surroundings(p, c); code != "" {
		listing = chat.Quote("code_before", chat.Clip(code, surroundingsTokens)) + listing
	}
	return listing
}

func diffOf(c *change.Change) string {
	var parts []string
	for _, file := range c.Files {
		if len(file.Hunks) == 0 {
			parts = append(parts, "@@ "+fileHeading(file))
		}
		for _, hunk := range file.Hunks {
			heading := strings.TrimSpace("@@ " + fileHeading(file) + " " + cmp.Or(hunk.Method, hunk.Heading))
			parts = append(parts, heading+"\n"+linesOf(hunk.Lines, file.Language))
		}
	}
	if len(parts) == 0 {
		return "Only comments and layout change."
	}
	var diff strings.Builder
	for i, part := range parts {
		part = chat.Clip(part, max(hunkTokens, diffTokens/len(parts)))
		if i > 0 && chat.Tokens(diff.String())+chat.Tokens(part) > diffTokens+hunkTokens/4 {
			fmt.Fprintf(&diff, "[%d more hunks are not shown]", len(parts)-i)
			break
		}
		diff.WriteString(part + "\n")
	}
	return diff.String()
}

func fileHeading(file change.File) string {
	switch {
	case file.Created:
		return file.Name + " (new file)"
	case file.Deleted:
		return file.Name + " (deleted)"
	case file.OldName != "":
		return file.Name + " (was " + file.OldName + ")"
	}
	return file.Name
}

// linesOf writes statements as code again, indented by the rank of their depth.
func linesOf(lines []change.Line, language syntax.Language) string {
	depths := make([]int, len(lines))
	for i, line := range lines {
		depths[i] = line.Depth
	}
	slices.Sort(depths)
	depths = slices.Compact(depths)
	written := make([]string, len(lines))
	for i, line := range lines {
		level, _ := slices.BinarySearch(depths, line.Depth)
		written[i] = string(line.Op) + strings.Repeat("  ", min(level, 16)) + line.String() + ending(line.Statement, language)
	}
	return strings.Join(written, "\n")
}

// ending restores what closed a statement, whose absence a model would take for the patch's fault.
func ending(statement syntax.Statement, language syntax.Language) string {
	switch first := statement.Tokens[0].Text; {
	case !language.HasBraces() && statement.Opens, language == syntax.Java && (first == "case" || first == "default") && len(statement.Tokens) <= 2:
		return ":"
	case statement.Opens:
		return " {"
	case language == syntax.Java && first != "}" && first[0] != '@':
		return ";"
	}
	return ""
}

// surroundings returns the old code, less comments, of the hunks that show more than diff's usual context.
func surroundings(p *patch.Patch, c *change.Change) string {
	languages := map[string]syntax.Language{}
	for _, file := range c.Files {
		languages[file.Path] = file.Language
	}
	var code strings.Builder
	for _, file := range p.Files {
		language, changed := languages[file.Path()]
		for _, hunk := range file.Hunks {
			if changed && isWide(hunk) && chat.Tokens(code.String()) < surroundingsTokens {
				code.WriteString(linesOf(oldStatements(hunk, language), language) + "\n")
			}
		}
	}
	return code.String()
}

func isWide(hunk patch.Hunk) bool {
	const usualContext = 3
	isChange := func(line patch.Line) bool { return line.Op != patch.Context }
	edge := min(len(hunk.Lines), usualContext+1)
	return !slices.ContainsFunc(hunk.Lines[:edge], isChange) || !slices.ContainsFunc(hunk.Lines[len(hunk.Lines)-edge:], isChange)
}

func oldStatements(hunk patch.Hunk, language syntax.Language) []change.Line {
	var old []string
	for _, line := range hunk.Lines {
		if line.Op != patch.Added {
			old = append(old, line.Text)
		}
	}
	reader := syntax.Reader{Language: language}
	statements, _ := reader.Statements(old, reader.StartOf(old))
	lines := make([]change.Line, len(statements))
	for i, statement := range statements {
		lines[i] = change.Line{Statement: statement, Op: patch.Context}
	}
	return lines
}
