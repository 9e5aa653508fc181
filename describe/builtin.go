// Package describe puts a change into words.
package describe

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"qtr/data/change"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// pieceBudget is about how many of the encoder's word pieces a description may take. Each costs time.
const pieceBudget = 42

// Builtin says in a sentence what a change does and where. It reads only the canonical change,
// so every way of writing a patch gives the same words: this is the text for a model.
func Builtin(c *change.Change) string { return sentence(clausesOf(c, false), pieceBudget) }

// BuiltinWithHeadings is Builtin for people. It also names a method that only a hunk's heading
// or a wide context shows, and may be longer.
func BuiltinWithHeadings(c *change.Change) string { return sentence(clausesOf(c, true), 2*pieceBudget) }

// A clause is one thing that a change does.
type clause struct {
	place, text string
	// minor is true for what is told only if there is nothing else, such as an import.
	minor bool
}

func sentence(clauses []clause, budget int) string {
	if slices.ContainsFunc(clauses, func(c clause) bool { return !c.minor }) {
		clauses = slices.DeleteFunc(clauses, func(c clause) bool { return c.minor })
	}
	if len(clauses) == 0 {
		return "Change nothing but comments and layout."
	}
	text, place, more := "", "", ""
	for i, c := range clauses {
		part := "; " + c.text
		if c.place == place && i > 0 {
			part = ", and " + c.text
		} else if c.place != "" {
			part = "; in " + c.place + ", " + c.text
		}
		if i > 0 && pieces(text+part) > budget {
			more = ", and more"
			continue
		}
		text, place = text+part, c.place
	}
	text = strings.ToValidUTF8(text+more, "\ufffd")
	return strings.ToUpper(text[2:3]) + text[3:] + "."
}

// clausesOf returns more clauses than fit a sentence, if there are that many, and each only once.
func clausesOf(c *change.Change, headings bool) []clause {
	const enough = 8
	var clauses []clause
	major := 0
	add := func(c clause) {
		if c.text != "" && (!c.minor || len(clauses) < enough) && !slices.ContainsFunc(clauses, func(o clause) bool { return o.text == c.text }) {
			if clauses = append(clauses, c); !c.minor {
				major++
			}
		}
	}
	for _, file := range c.Files {
		// A setting is the fix if no source changes.
		aside := file.Role != c.Files[0].Role
		if text := fileClause(file); text != "" && major < enough {
			add(clause{text: text, minor: aside || file.Created || file.Unseen != 0})
			if file.Created || file.Deleted {
				continue
			}
		}
		for _, hunk := range file.Hunks {
			place := placeOf(file, hunk, headings)
			if len(hunk.Steps) == 0 {
				add(clause{place, "change where a block ends", true})
			}
			for _, step := range byInterest(hunk.Steps) {
				if major >= enough {
					return clauses
				}
				minor := aside || step.Action == change.Move || step.Line().Kind == syntax.Import
				add(clause{place, stepClause(step, file.Language), minor})
			}
		}
	}
	return clauses
}

// byInterest puts first the steps that say most about why a hunk was written.
func byInterest(steps []change.Step) []change.Step {
	rank := func(step change.Step) int {
		switch line := step.Line(); {
		case step.Action == change.Rewrite, step.Action == change.Insert && (line.Opens || line.Jumps()):
			return 0
		case step.Action == change.Insert, line.Opens:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(steps), func(a, b change.Step) int { return rank(a) - rank(b) })
}

func fileClause(file change.File) string {
	switch {
	case file.Created:
		var names []string
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if name := line.Name(); (line.Kind == syntax.Function || line.Kind == syntax.Class) && name != "" && name != file.Stem() && len(names) < 3 {
					names = append(names, brief([]syntax.Token{{Text: name}}))
				}
			}
		}
		return phrase("add the file "+file.Name, "with", strings.Join(names, ", "))
	case file.Deleted:
		return "delete the file " + file.Name
	case file.Copied:
		return "copy " + cmp.Or(file.OldName, file.Name) + " to " + newName(file)
	case file.OldName != "":
		return "rename " + file.OldName + " to " + file.Name
	case file.Moved:
		return "move " + file.Name + " to " + newName(file)
	case len(file.Hunks) > 0:
	case file.Unseen == change.Binary:
		return "change the binary file " + file.Name
	case file.Unseen == change.Mode:
		return "change the mode of " + file.Name
	case file.Unseen == change.Submodule:
		return "change the commit of the submodule " + file.Name
	case file.Unseen == change.Blanks:
		return "change the line ends of " + file.Name
	}
	return ""
}

func newName(file change.File) string {
	if file.OldName == "" {
		return "another folder"
	}
	return file.Name
}

func placeOf(file change.File, hunk change.Hunk, headings bool) string {
	owner, member := cmp.Or(hunk.Class, file.Stem()), hunk.Method
	if headings && member == "" && hunk.Class == "" && hunk.Heading != owner {
		member = hunk.Heading
	}
	switch {
	case file.Role == change.Data || file.Role == change.Documentation:
		return file.Name
	case member == "" && hunk.Class == "" && file.Language != lang.Java:
		return file.Name
	case owner == "" || owner == "__init__" || member == "":
		return cmp.Or(member, owner)
	case member == owner && file.Language == lang.Java:
		return "the constructor of " + owner
	}
	return owner + "." + member
}

// phrase joins two parts with a word, or returns the first if the second is empty.
func phrase(first, word, second string) string {
	if second == "" {
		return first
	}
	return first + " " + word + " " + second
}

// pieces estimates the word pieces of a text: one for each word of a name and each sign.
func pieces(text string) int {
	count, previous := 0, ' '
	for _, r := range text {
		inWord := unicode.IsLetter(previous) && unicode.IsLower(r) || unicode.IsUpper(previous) && unicode.IsUpper(r) || unicode.IsDigit(previous) && unicode.IsDigit(r)
		if r != ' ' && !inWord {
			count++
		}
		previous = r
	}
	return count
}
