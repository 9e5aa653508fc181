package evidence

import (
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/internal/syntax"
	"qtr/model/linear"
)

// tieCues compare a change with the report and the failing tests.
var tieCues = []cue{
	{term: term{"relevance", favours, "reads as an answer to the report", "does not read as an answer to the report"},
		measure: func(f *facts) float64 { return min(max(linear.Logit(f.relevance), -4), 4) }},
	// Among patches that pass the tests, more relevance is little use; very little of it still is.
	{term: term{"off_topic", suspect, "reads as a fix for some other report", ""},
		measure: func(f *facts) float64 { return min(max(-2-linear.Logit(f.relevance), 0), 2) }},
	{term: term{"unrelated", fatal, "has nothing to do with the report or the failing tests", ""}, measure: isUnrelated},
	{term: term{"title_covered", favours, "concerns what the title is about", "has little to do with the words of the title"},
		measure: func(f *facts) float64 { return f.ifReport(f.bug.title.words.share(f.gainedWords, f.oldWords)) }},
	{term: term{"touched_names_in_report", favours, "edits statements whose names the report mentions", "edits statements whose names the report does not mention"},
		measure: func(f *facts) float64 {
			return f.ifReport(f.touchedNames.share(f.bug.title.symbols, f.bug.body.symbols))
		}},
	{term: term{"touched_words_in_report", favours, "edits code that uses the report's words", "edits code that uses few of the report's words"},
		measure: func(f *facts) float64 { return f.ifReport(f.touchedWords.share(f.bug.title.words, f.bug.body.words)) }},
	{term: term{"place_in_report", favours, "lies amid code that the report speaks of", "lies amid code that the report says little of"},
		measure: func(f *facts) float64 { return f.ifReport(f.oldWords.share(f.bug.title.words, f.bug.body.words)) }},
	{term: term{"place_in_title", favours, "lies amid code that the title speaks of", "lies amid code that the title says little of"},
		measure: func(f *facts) float64 { return f.ifReport(magnitude(f.oldWords.shared(f.bug.title.words))) }},
	{term: term{"added_names_in_report", favours, "adds names that the report mentions", "adds few names that the report mentions"},
		measure: func(f *facts) float64 {
			return f.ifReport(f.gainedNames.share(f.bug.title.symbols, f.bug.body.symbols))
		}},
	{term: term{"fresh_names_in_report", favours, "brings in a name that the report points to", "brings in no name that the report points to"},
		measure: func(f *facts) float64 { return f.ifReport(f.freshNames.share(f.bug.title.symbols, f.bug.body.symbols)) }},
	{term: term{"added_code_in_report", favours, "adds code that resembles the report's", "adds no code that resembles the report's"},
		measure: func(f *facts) float64 {
			return f.ifReport(f.freshPhrases.share(f.bug.title.phrases, f.bug.body.phrases))
		}},
	{term: term{"touched_words_in_tests", favours, "edits code that uses the failing test's words", "edits code that uses few of the failing test's words"},
		measure: func(f *facts) float64 {
			return f.ifTests(f.touchedWords.share(f.bug.tests.words, f.bug.failures.words))
		}},
	{term: term{"place_in_test_names", favours, "lies amid code that the failing test is named after", "lies away from what the failing test is named after"},
		measure: func(f *facts) float64 { return f.ifTests(magnitude(f.oldWords.shared(f.bug.testNames))) }},
	{term: term{"fresh_names_in_tests", favours, "brings in a name that the failing test uses", "brings in no name that the failing test uses"},
		measure: func(f *facts) float64 {
			return f.ifTests(f.freshNames.share(f.bug.tests.symbols, f.bug.failures.symbols))
		}},
	{term: term{"alien_names", against, "brings in names unrelated to the report, the tests and the code around it", "brings in no unrelated names"},
		measure: func(f *facts) float64 {
			n := 0
			for name := range f.freshNames {
				n += int(flag(f.isAlien(name)))
			}
			return magnitude(n)
		}},

	{term: term{"class_in_title", favours, "edits the class or module that the title names", ""},
		shows: func(s *site) bool {
			return s.bug.title.symbols.has(s.hunk.file.Stem()) || s.bug.title.symbols.has(s.hunk.Class)
		}},
	{term: term{"method_in_report", favours, "edits a method that the report names", ""},
		shows: func(s *site) bool { return s.bug.mentions(s.hunk.Method) }},
	{term: term{"method_in_trace", favours, "edits a method of the stack trace", ""},
		shows: func(s *site) bool { return s.bug.frames.has(frame{s.hunk.file.Stem(), s.hunk.Method}) }},
	{term: term{"edits_quoted_line", favours, "edits a line that the report quotes", ""},
		shows: func(s *site) bool { return s.Action != change.Move && s.bug.quotes(s.Old, 0.8) }},
	{term: term{"adds_quoted_line", neutral, "adds a line that the report spells out", ""},
		shows: func(s *site) bool { return s.Action != change.Move && s.bug.quotes(s.New, 0.9) }},
	{term: term{"throws_expected", favours, "raises the exception that the report or the test expects", ""},
		shows: func(s *site) bool { return s.New.Kind == syntax.Throw && s.bug.expects(s.New.Name()) }},
	{term: term{"throws_unexpected", against, "raises an exception that neither the report nor the test names", ""},
		shows: func(s *site) bool { return s.inserts(syntax.Throw) && !s.bug.expects(s.New.Name()) }},
	{term: term{"silences_failure", against, "removes the very exception that the test fails with", ""},
		shows: func(s *site) bool { return s.deletes(syntax.Throw) && s.bug.thrown.has(s.Old.Name()) }},
	{term: term{"unknown_number", against, "uses a number that neither the report nor the tests give", ""},
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return isMagicNumber(t) && !s.bug.mentions(t.Text) && !s.bug.testsMention(t.Text)
			})
		}},
	{term: term{"unknown_message", against, "writes a message that the report does not give", ""},
		shows: func(s *site) bool {
			return slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return t.Kind == syntax.String && strings.Count(t.Text, " ") > 1 && !s.bug.quotesText(t.Text, 0.5)
			})
		}},
	{term: term{"tests_for_test_value", suspect, "makes a special case of a value from the failing test", ""},
		shows: func(s *site) bool {
			return len(s.tests) > 0 && slices.ContainsFunc(s.added, func(t syntax.Token) bool {
				return (isMagicNumber(t) || t.Kind == syntax.String) && s.bug.onlyTestsHold(t.Unquoted())
			})
		}},
	{term: term{"swaps_for_alien", against, "swaps a name for an unrelated one", ""},
		shows: func(s *site) bool {
			was, is, ok := s.swap(syntax.Name)
			return ok && !s.oldNames.has(is) && !s.bug.mentions(is) && wordsOfName(is).shared(wordsOfName(was), s.bug.title.words) == 0
		}},
}

func (f *facts) ifReport(value float64) float64 {
	if len(f.bug.title.symbols)+len(f.bug.body.symbols) == 0 {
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
		return stem == "" || b.mentions(stem) || b.mentions(h.Method) || b.testsMention(stem) || wordsOfName(stem).shared(b.title.words, b.testNames) > 0
	})
	return flag(f.relevance < lowRelevance && len(f.hunks) > 0 && !named && b.title.words.shared(f.oldWords, f.gainedWords) == 0 &&
		f.oldWords.share(b.body.words, b.tests.words, b.failures.words) < fewWords)
}

func (f *facts) isAlien(name string) bool {
	b := f.bug
	return !b.mentions(name) && !b.testsMention(name) && wordsOfName(name).shared(f.oldWords, b.title.words, b.body.words, b.testNames) == 0
}

// quotes reports whether the report holds at least that share of a statement's phrases.
func (b *Bug) quotes(line change.Line, share float64) bool {
	const fewestTokens = 6
	return len(line.Tokens) >= fewestTokens && b.quotesText(line.String(), share)
}

func (b *Bug) quotesText(text string, share float64) bool {
	phrases := set[phrase]{}
	addPhrases(phrases, text)
	return phrases.share(b.body.phrases) >= share
}
