package cue

import (
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/lang"
	"qtr/internal/syntax"
	"qtr/qa/observe"
)

// flowCues find code that cannot run, has no effect or hides a failure.
var flowCues = []cue{
	{Term: term("unreachable", fatal, "leaves code that can never run", ""),
		shows: func(s *site) bool {
			// A jump that begins a hunk may belong to a braceless "if" above it.
			return s.Action != change.Delete && (s.position > 1 && cutsOff(s.neighbour(-1), s.line) || s.position > 0 && cutsOff(s.line, s.neighbour(1)))
		}},
	{Term: term("seems_inert", fatal, "seems to change only comments or empty statements", ""),
		measure: func(f *facts) float64 {
			return observe.OneIf(len(f.sites) > 0 && !slices.ContainsFunc(f.sites, func(s *site) bool {
				return !seemsInert(s.hunk.file, s.Old) || !seemsInert(s.hunk.file, s.New)
			}))
		}},
	{Term: term("misindented", fatal, "breaks Python's rules of indentation", ""),
		shows: func(s *site) bool { return s.hunk.misindented }},
	{Term: term("empty_block", against, "leaves a block empty", ""),
		shows: func(s *site) bool {
			opened := s.Action == change.Delete && s.neighbour(-1).Opens || s.Action == change.Insert && s.line.Opens
			return opened && s.neighbour(1).Kind == syntax.End
		}},
	{Term: term("unused_variable", against, "sets a variable that nothing nearby reads", ""),
		shows: func(s *site) bool {
			return s.inserts(syntax.Declare, syntax.Assign) && s.hunk.uses[s.line.Name()] == 1
		}},
	{Term: term("names_a_value", favours, "gives a value a name and then uses it", ""),
		shows: func(s *site) bool { return s.inserts(syntax.Declare) && s.hunk.uses[s.line.Name()] > 1 }},
	{Term: term("unused_parameter", against, "adds a parameter that nothing nearby reads", ""),
		shows: func(s *site) bool {
			return s.rewrites(syntax.Function) && slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return isVariable(t) && !syntax.IsCapitalised(t.Text) && s.gainedUses[t.Text] == 1 && !s.oldNames.Has(t.Text)
			})
		}},
	{Term: term("repeats_context", against, "repeats a statement that is already there", ""),
		shows: func(s *site) bool {
			after := len(s.Body) + 1 // and one more if the body has a closing brace
			return s.Action == change.Insert && slices.ContainsFunc([]int{-1, after, after + 1}, func(offset int) bool {
				other := s.neighbour(offset)
				return other.Depth == s.line.Depth && slices.EqualFunc(other.Tokens, s.line.Tokens, func(a, b syntax.Token) bool { return a.Text == b.Text })
			})
		}},
	{Term: term("assigns_itself", against, "assigns a variable to itself", ""),
		shows: func(s *site) bool {
			target, value := s.New.Assignment()
			return value != nil && len(target) == len(value) && s.New.Tokens[len(target)].Text == "=" && syntax.Render(target) == syntax.Render(value)
		}},
	{Term: term("foreign_statement", against, "inserts a statement that shares nothing with the code around it", ""),
		shows: func(s *site) bool {
			return s.inserts(syntax.Call, syntax.Assign, syntax.Declare, syntax.Return) && !s.Nested &&
				slices.ContainsFunc(s.added, isVariable) && namesOf(s.added).Shared(s.oldNames) == 0
		}},
	{Term: term("drops_needed_value", against, "no longer sets a variable that is still in use", ""),
		shows: func(s *site) bool {
			return s.deletes(syntax.Declare, syntax.Assign) && s.hunk.uses[s.line.Name()] > 0
		}},
	{Term: term("swallows_everything", fatal, "catches every exception and ignores it", ""),
		shows: func(s *site) bool {
			catchesAll := holds(s.line.Tokens, "Exception", "Throwable", "BaseException") || !slices.ContainsFunc(s.line.Tokens, isVariable)
			return s.inserts(syntax.Catch) && catchesAll && !slices.ContainsFunc(s.Body, func(l change.Line) bool { return l.String() != "pass" && l.Kind != syntax.End })
		}},
	{Term: term("swallows_exception", suspect, "catches an exception and carries on", ""),
		shows: func(s *site) bool {
			return s.inserts(syntax.Catch) && !slices.ContainsFunc(s.Body, func(l change.Line) bool { return l.Kind == syntax.Throw })
		}},
}

// seemsInert finds lines that hardly ever do anything, but too unsurely for the flag no-change.
func seemsInert(file *change.File, line change.Line) bool {
	text := strings.ReplaceAll(line.String(), " ", "")
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch language := lang.Of(file.Name); {
	case file.Role == change.Documentation:
		return false
	case language == lang.Rust && (starts("///") || starts("//!")), language == lang.Script && starts("#") && !starts("#!"):
		return true
	case language == lang.Text:
		return text == "" || starts("<!--") && strings.HasSuffix(text, "-->")
	}
	return text == "" || text == "pass" && file.Language == lang.Python
}

// cutsOff reports whether a statement jumps, so that the next one of its block cannot be reached.
func cutsOff(line, next change.Line) bool {
	return line.Jumps() && next.Tokens != nil && line.Depth == next.Depth && next.Kind != syntax.Case && next.Kind != syntax.End && next.Kind != syntax.Other
}

// breaksIndentation reports whether a Python hunk could be valid before the change, and cannot after it.
func breaksIndentation(h *hunk) bool {
	misindented := func(lines []change.Line) bool {
		statements := make([]syntax.Statement, len(lines))
		for i, line := range lines {
			statements[i] = line.Statement
			// A docstring, which the change does not show, may be all the body of a declaration.
			if (line.Kind == syntax.Class || line.Kind == syntax.Function) && i+1 < len(lines) {
				statements[i].Opens = lines[i+1].Depth > line.Depth
			}
		}
		return syntax.Misindented(statements) >= 0
	}
	// Inside a bracket that the hunk does not show, any indentation will do.
	bracketed := func(l change.Line) bool {
		return holds(l.Tokens[len(l.Tokens)-1:], ",") || holds(l.Tokens[:1], "and", "or", ".", "+")
	}
	return h.file.Language == lang.Python && !slices.ContainsFunc(h.Lines, bracketed) && misindented(h.after) && !misindented(h.Old())
}
