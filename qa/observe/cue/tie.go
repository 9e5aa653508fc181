package cue

import (
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/syntax"
	"qtr/internal/words"
	"qtr/model/linear"
	"qtr/qa/observe"
)

// tieCues compare a change with the report and the failing tests.
var tieCues = []cue{
	{Term: term("relevance", favours, "answers the report better than most patches, by the QA network", "answers the report less well than most patches, by the QA network"),
		measure: func(f *facts) float64 { return f.ifRead(min(max(linear.Logit(f.relevance), -4), 4)) }},
	{Term: retired("off_topic", "reads as a fix for some other report"),
		measure: func(f *facts) float64 { return f.ifRead(min(max(-2-linear.Logit(f.relevance), 0), 2)) }},
	{Term: retired("unrelated", "has nothing to do with the report or the failing tests"), measure: isUnrelated},
	{Term: term("title_covered", favours, "uses more of the title's words than most patches", "uses fewer of the title's words than most patches"),
		measure: func(f *facts) float64 { return f.ifReport(f.bug.title.words.Share(f.gainedWords, f.oldWords)) }},
	{Term: term("touched_names_in_report", favours, "edits statements whose names the report mentions", "edits statements with few names that the report mentions"),
		measure: func(f *facts) float64 {
			return f.ifReport(f.touchedNames.Share(f.bug.title.symbols, f.bug.body.symbols))
		}},
	{Term: term("touched_words_in_report", favours, "edits code that uses the report's words", "edits code that uses few of the report's words"),
		measure: func(f *facts) float64 { return f.ifReport(f.touchedWords.Share(f.bug.title.words, f.bug.body.words)) }},
	{Term: term("place_in_report", favours, "lies amid code that the report speaks of", "lies amid code that the report says little of"),
		measure: func(f *facts) float64 { return f.ifReport(f.oldWords.Share(f.bug.title.words, f.bug.body.words)) }},
	{Term: term("place_in_title", favours, "lies amid code that the title speaks of", "lies amid code that the title says little of"),
		measure: func(f *facts) float64 { return f.ifReport(observe.Magnitude(f.oldWords.Shared(f.bug.title.words))) }},
	{Term: term("added_names_in_report", favours, "adds names that the report mentions", "adds few or no names that the report mentions"),
		measure: func(f *facts) float64 {
			return f.ifReport(f.gainedNames.Share(f.bug.title.symbols, f.bug.body.symbols))
		}},
	{Term: term("fresh_names_in_report", favours, "brings in a name that the report mentions", "brings in few or no names that the report mentions"),
		measure: func(f *facts) float64 { return f.ifReport(f.freshNames.Share(f.bug.title.symbols, f.bug.body.symbols)) }},
	{Term: term("added_code_in_report", favours, "adds code that resembles the report's", "adds little or no code that resembles the report's"),
		measure: func(f *facts) float64 {
			return f.ifReport(f.freshPhrases.Share(f.bug.title.phrases, f.bug.body.phrases))
		}},
	{Term: term("touched_words_in_tests", favours, "edits code that uses the failing test's words", "edits code that uses few of the failing test's words"),
		measure: func(f *facts) float64 {
			return f.ifTests(f.touchedWords.Share(f.bug.tests.words, f.bug.failures.words))
		}},
	{Term: term("place_in_test_names", favours, "lies amid code with words of the failing test's name", "lies amid code with few words of the failing test's name"),
		measure: func(f *facts) float64 { return f.ifTests(observe.Magnitude(f.oldWords.Shared(f.bug.testNames))) }},
	{Term: term("fresh_names_in_tests", favours, "brings in a name that the failing test uses", "brings in few or no names that the failing test uses"),
		measure: func(f *facts) float64 {
			return f.ifTests(f.freshNames.Share(f.bug.tests.symbols, f.bug.failures.symbols))
		}},
	{Term: term("alien_names", against, "brings in names unrelated to the report, the tests and the code around it", "brings in fewer unrelated names than most patches"),
		measure: func(f *facts) float64 {
			n := 0
			for name := range f.freshNames {
				n += int(observe.OneIf(f.isAlien(name)))
			}
			return observe.Magnitude(n)
		}},

	{Term: term("class_in_title", favours, "edits the class or module that the title names", ""),
		shows: func(s *site) bool {
			// A module may be called "a" or "of".
			stem := s.hunk.file.Stem()
			return len(stem) > 2 && s.bug.title.symbols.Has(stem) || s.bug.title.symbols.Has(s.hunk.Class)
		}},
	{Term: term("method_in_report", favours, "edits a method that the report names", ""),
		shows: func(s *site) bool { return s.bug.mentions(s.hunk.Method) }},
	{Term: term("method_in_trace", favours, "edits a method of the stack trace", ""),
		shows: func(s *site) bool { return s.bug.frames.Has(frame{s.hunk.file.Stem(), s.hunk.Method}) }},
	{Term: term("edits_quoted_line", favours, "edits a line that the report quotes", ""),
		shows: func(s *site) bool { return s.Action != change.Move && s.bug.quotes(s.Old, 0.8) }},
	{Term: term("adds_quoted_line", neutral, "adds a line that the report spells out", ""),
		shows: func(s *site) bool { return s.Action != change.Move && s.bug.quotes(s.New, 0.9) }},
	{Term: term("throws_expected", favours, "raises an exception that the report or the test names", ""),
		shows: func(s *site) bool { return s.New.Kind == syntax.Throw && s.bug.expects(s.New.Name()) }},
	{Term: term("throws_unexpected", against, "raises an exception that neither the report nor the test names", ""),
		shows: func(s *site) bool { return s.inserts(syntax.Throw) && !s.bug.expects(s.New.Name()) }},
	{Term: term("silences_failure", against, "removes the very exception that the test fails with", ""),
		shows: func(s *site) bool { return s.deletes(syntax.Throw) && s.bug.thrown.Has(s.Old.Name()) }},
	{Term: term("unknown_number", against, "uses a number that neither the report nor the tests give", ""),
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return isMagicNumber(t) && !s.bug.mentions(t.Text) && !s.bug.testsMention(t.Text)
			})
		}},
	{Term: term("unknown_message", against, "writes a message that the report does not give", ""),
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return t.Kind == syntax.String && strings.Count(t.Text, " ") > 1 && !s.bug.quotesText(t.Text, 0.5)
			})
		}},
	{Term: term("tests_for_test_value", suspect, "adds a condition on a value from the failing test", ""),
		shows: func(s *site) bool {
			return len(s.clauses) > 0 && slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return (isMagicNumber(t) || t.Kind == syntax.String) && s.bug.onlyTestsHold(t.Unquoted())
			})
		}},
	{Term: term("swaps_for_alien", against, "swaps a name for an unrelated one", ""),
		shows: func(s *site) bool {
			was, is, ok := s.swap(syntax.Name)
			return ok && !s.oldNames.Has(is) && !s.bug.mentions(is) && words.StemsOf(is).Shared(words.StemsOf(was), s.bug.title.words) == 0
		}},
}

func (f *facts) ifReport(value float64) float64 {
	if len(f.bug.title.symbols)+len(f.bug.body.symbols) == 0 {
		return missing
	}
	return f.ifRead(value)
}

func (f *facts) ifRead(value float64) float64 {
	if f.bug.foreign {
		return missing
	}
	return value
}

func (f *facts) ifTests(value float64) float64 {
	if len(f.bug.tests.symbols)+len(f.bug.failures.symbols) == 0 {
		return missing
	}
	return value
}

// isUnrelated requires the QA network and the plain words to agree that a change belongs to another bug.
func isUnrelated(f *facts) float64 {
	const lowRelevance, fewWords = 0.3, 0.15
	b := f.bug
	named := slices.ContainsFunc(f.hunks, func(h *hunk) bool {
		stem := h.file.Stem()
		return stem == "" || b.mentions(stem) || b.mentions(h.Method) || b.testsMention(stem) || words.StemsOf(stem).Shared(b.title.words, b.testNames) > 0
	})
	return observe.OneIf(!b.foreign && f.relevance < lowRelevance && len(f.hunks) > 0 && !named && b.title.words.Shared(f.oldWords, f.gainedWords) == 0 &&
		f.oldWords.Share(b.body.words, b.tests.words, b.failures.words) < fewWords)
}

func (f *facts) isAlien(name string) bool {
	b := f.bug
	return !b.mentions(name) && !b.testsMention(name) && words.StemsOf(name).Shared(f.oldWords, b.title.words, b.body.words, b.testNames) == 0
}

// quotes reports whether the report holds at least that share of a statement's phrases.
func (b *bug) quotes(line change.Line, share float64) bool {
	const fewestTokens = 6
	return len(line.Tokens) >= fewestTokens && b.quotesText(line.String(), share)
}

func (b *bug) quotesText(text string, share float64) bool {
	phrases := words.Set[words.Phrase]{}
	words.AddPhrases(phrases, text)
	return phrases.Share(b.body.phrases) >= share
}
