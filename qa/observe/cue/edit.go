package cue

import (
	"slices"

	"qtr/data/change"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/qa/observe"
)

// editCues tell the size and kind of an edit.
var editCues = []cue{
	{Term: term("size", against, "changes more code than most patches", "changes less code than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.Gained) + len(f.Lost)) }},
	{Term: term("added_code", against, "adds more code than most patches", "adds less code than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.Gained)) }},
	{Term: term("removed_code", against, "removes more code than most patches", "removes less code than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.Lost)) }},
	{Term: term("fresh_names", against, "brings in names that the code around it does not use", "brings in fewer new names than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.freshNames)) }},
	{Term: term("gone_names", against, "drops more names from the code than most patches", "drops fewer names from the code than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.goneNames)) }},
	{Term: term("places", neutral, "edits more places than most patches", "edits fewer places than most patches"),
		measure: func(f *facts) float64 { return observe.Magnitude(len(f.hunks)) }},
	{Term: term("close_rewrites", favours, "adjusts statements while keeping most of each", "adds, removes or replaces statements more than it adjusts them"),
		measure: closeness},
	{Term: term("only_adds", neutral, "keeps every name, value and operator that was there", ""),
		measure: func(f *facts) float64 { return observe.OneIf(len(f.Lost) == 0 && len(f.Gained) > 0) }},
	{Term: term("only_removes", neutral, "brings in no name, value or operator", ""),
		measure: func(f *facts) float64 { return observe.OneIf(len(f.Gained) == 0 && len(f.Lost) > 0) }},
	{Term: term("removes_on_crash", against, "removes or replaces code where the bug is a crash", ""),
		measure: func(f *facts) float64 {
			return f.ifTests(observe.OneIf(len(f.bug.thrown) > 0) * observe.Magnitude(len(f.Lost)))
		}},
	{Term: term("clean_removal", favours, "takes code away and brings in nothing new", ""),
		measure: func(f *facts) float64 { return observe.OneIf(len(f.Gained) == 0) * observe.Magnitude(len(f.Lost)) }},

	{Term: term("deletes_branch", against, "deletes a branch", ""),
		shows: func(s *site) bool { return s.deletes(syntax.If, syntax.ElseIf, syntax.Else) && !s.Wraps && !s.Nested }},
	{Term: term("deletes_loop", against, "deletes a loop", ""), shows: func(s *site) bool { return s.deletes(syntax.Loop) }},
	{Term: term("deletes_jump", against, "deletes a return, break or continue", ""),
		shows: func(s *site) bool { return s.deletes(syntax.Return, syntax.Break, syntax.Continue) }},
	{Term: term("deletes_throw", against, "deletes a statement that raises an exception", ""), shows: func(s *site) bool { return s.deletes(syntax.Throw) }},
	{Term: term("deletes_call", against, "deletes a call", ""), shows: func(s *site) bool { return s.deletes(syntax.Call) }},
	{Term: term("deletes_assignment", against, "deletes an assignment", ""), shows: func(s *site) bool { return s.deletes(syntax.Assign) }},
	{Term: term("deletes_method", against, "deletes a method or class", ""),
		shows: func(s *site) bool { return s.deletes(syntax.Function, syntax.Class) }},
	{Term: term("adds_assignment", against, "inserts an assignment", ""),
		shows: func(s *site) bool { return s.inserts(syntax.Assign) && !s.Nested }},
	{Term: term("adds_method", against, "adds a method or class", ""),
		shows: func(s *site) bool { return s.inserts(syntax.Function, syntax.Class) }},
	{Term: term("adds_import", neutral, "adds an import", ""), shows: func(s *site) bool { return s.inserts(syntax.Import) }},
	{Term: term("adds_print", against, "adds a statement that prints", ""),
		shows: func(s *site) bool {
			return s.inserts(syntax.Call) && holds(s.added, "print", "println", "printStackTrace")
		}},
	{Term: term("adjusts_value", neutral, "changes how a value is computed", ""),
		shows: func(s *site) bool { return s.rewrites(syntax.Assign, syntax.Declare, syntax.Return) }},
	{Term: term("trims", favours, "drops one part of a statement and keeps the rest", ""),
		shows: func(s *site) bool { return s.Action == change.Rewrite && len(s.added) == 0 && len(s.removed) > 0 }},
	{Term: term("adds_argument", favours, "adds a value to a call or a list", ""),
		shows: func(s *site) bool { return s.extends() && holds(s.added, ",") }},
	{Term: term("converts", favours, "adds a call or a cast to a statement", ""),
		shows: func(s *site) bool { return s.extends() && holds(s.added, "(") && s.newCondition() == nil }},
	{Term: term("changes_number_type", favours, "brings a numeric type into a statement", ""),
		shows: func(s *site) bool {
			return s.Action == change.Rewrite && holds(s.added, "long", "double", "float", "int")
		}},
	{Term: term("hard_codes", suspect, "replaces a computed value with a constant", ""),
		shows: func(s *site) bool {
			return s.Action == change.Rewrite && slices.ContainsFunc(s.removed, isVariable) && isLiteral(s.added)
		}},
	{Term: term("moves_boundary", favours, "moves a boundary by one", ""), shows: movesBoundary},
	{Term: term("inverts", favours, "inverts a test or a truth value", ""), shows: inverts},
	{Term: term("swaps_operator", against, "swaps an operator for another", ""),
		shows: func(s *site) bool { _, _, ok := s.swap(syntax.Operator); return ok && !movesBoundary(s) && !inverts(s) }},
	{Term: term("corrects_number", favours, "changes a number and nothing around it", ""),
		shows: func(s *site) bool { _, _, ok := s.swap(syntax.Number); return ok }},
	{Term: term("swaps_for_neighbour", favours, "swaps a name for one in use nearby", ""),
		shows: func(s *site) bool { _, is, ok := s.swap(syntax.Name); return ok && s.oldNames.Has(is) }},
	{Term: term("repeats_edit", favours, "makes the same edit in more than one place", ""), measure: repeatsEdit},
}

// closeness is the mean share of their tokens that rewritten statements keep; 0 if none is rewritten.
func closeness(f *facts) float64 {
	sum, rewrites := 0.0, 0.0
	for _, s := range f.sites {
		if s.Action == change.Rewrite {
			sum += 1 - float64(len(s.added)+len(s.removed))/float64(len(s.Old.Tokens)+len(s.New.Tokens))
			rewrites++
		}
	}
	return sum / max(rewrites, 1)
}

func (s *site) extends() bool {
	return s.Action == change.Rewrite && len(s.removed) == 0 && len(s.added) > 0
}

// swap returns the one token of a kind that the step replaces with another, if that is all it does.
func (s *site) swap(kind syntax.TokenKind) (was, is string, ok bool) {
	if s.Action != change.Rewrite || len(s.removed) != 1 || len(s.added) != 1 || s.removed[0].Kind != kind || s.added[0].Kind != kind {
		return "", "", false
	}
	return s.removed[0].Text, s.added[0].Text, true
}

func movesBoundary(s *site) bool {
	was, is, ok := s.swap(syntax.Operator)
	return ok && (was[0] == '<' || was[0] == '>') && (was+"=" == is || is+"=" == was)
}

func inverts(s *site) bool {
	if was, is, ok := s.swap(syntax.Operator); ok {
		return was == "==" && is == "!=" || was == "!=" && is == "=="
	}
	_, _, ok := s.swap(syntax.Keyword)
	return ok && s.removed[0].IsBoolean() && s.added[0].IsBoolean()
}

func repeatsEdit(f *facts) float64 {
	seen := words.Set[string]{}
	for _, s := range f.sites {
		if len(s.added) > 0 && !s.Nested {
			edit := syntax.Render(s.removed) + "\n" + syntax.Render(s.added)
			if seen.Has(edit) {
				return 1
			}
			seen.Add(edit)
		}
	}
	return 0
}
