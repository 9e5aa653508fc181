package observe

import (
	"qtr/data/change"
	"qtr/internal/syntax"
)

// An Edit is the main part of a change, without the tests, scripts and prose that come with it.
type Edit struct {
	// Files are those that the patch is about, and Others the rest.
	Files, Others []*change.File
	// Gained and Lost are the tokens that Files gain and lose, less imports and those that only move.
	Gained, Lost []syntax.Token
}

// EditOf finds the main part of a change.
func EditOf(c *change.Change) *Edit {
	e := &Edit{Files: mainFiles(c)}
	for i := range c.Files {
		if file := &c.Files[i]; len(e.Files) == 0 || file.Role != e.Files[0].Role || file.Created != e.Files[0].Created {
			e.Others = append(e.Others, file)
		}
	}
	var removed, added []syntax.Token
	for step := range e.Steps {
		removed = append(removed, Minus(step.Old.Tokens, step.New.Tokens)...)
		added = append(added, Minus(step.New.Tokens, step.Old.Tokens)...)
	}
	e.Gained, e.Lost = Minus(added, removed), Minus(removed, added)
	return e
}

// Steps yields the steps of Files, other than those of imports.
func (e *Edit) Steps(yield func(change.Step) bool) {
	for _, file := range e.Files {
		for _, hunk := range file.Hunks {
			for _, step := range hunk.Steps {
				if step.Line().Kind != syntax.Import && !yield(step) {
					return
				}
			}
		}
	}
}

// mainFiles picks the edited source files or, failing those, the next most telling kind.
func mainFiles(c *change.Change) []*change.File {
	for _, wanted := range []func(*change.File) bool{
		func(f *change.File) bool { return f.Role == change.Source && !f.Created },
		func(f *change.File) bool { return f.Role == change.Source },
		func(f *change.File) bool { return f.Role == change.Data },
		func(f *change.File) bool { return f.Role == change.Documentation },
	} {
		var files []*change.File
		for i := range c.Files {
			if file := &c.Files[i]; wanted(file) && len(file.Hunks) > 0 {
				files = append(files, file)
			}
		}
		if files != nil {
			return files
		}
	}
	return nil
}

// Minus returns the tokens of a that are left when each token of b cancels an equal one.
func Minus(a, b []syntax.Token) []syntax.Token {
	if len(a) == 0 || len(b) == 0 {
		return a
	}
	counts := CountTokens(b)
	var rest []syntax.Token
	for _, token := range a {
		if counts[token.Text]--; counts[token.Text] < 0 {
			rest = append(rest, token)
		}
	}
	return rest
}

// CountTokens counts tokens by their text.
func CountTokens(tokens []syntax.Token) map[string]int {
	counts := make(map[string]int, len(tokens))
	for _, token := range tokens {
		counts[token.Text]++
	}
	return counts
}
