// Package topic measures whether a patch is about a report at all: by the QA
// network's answer, and by the words, names and paths that the two share.
package topic

import (
	"context"
	"math"

	"qtr/internal/parallel"
	"qtr/internal/words"
	"qtr/model/linear"
	"qtr/qa/observe"
)

// A need is what a measure cannot do without.
type need uint8

const (
	needsReport need = 1 << iota
	needsTests
	// needsFile is for measures of the path, which some tools leave out.
	needsFile
)

// A measure is one signal of a pair.
type measure struct {
	name  string
	prior observe.Prior
	needs need
	value func(pair) float64
}

// A pair is a bug and a patch.
type pair struct {
	*Vocabulary
	bug       bugTerms
	code      codeTerms
	relevance float64
}

const (
	// TestWords names a signal that is measured whenever a bug has failing tests.
	TestWords = "topic_test_words"
	// Unnamed is given if the title names neither the patch's file nor its method, and both texts are long enough
	// to be told apart. No card weighs it.
	Unnamed = "topic_unnamed"
)

var measures = []measure{
	{"topic_network", observe.Favours, 0, func(p pair) float64 { return min(max(linear.Logit(p.relevance), -6), 6) }},
	{"topic_title", observe.Favours, needsReport, func(p pair) float64 { return p.share(p.bug.title.stems, p.code.all.stems, 3) }},
	{"topic_title_word", observe.Favours, needsReport, func(p pair) float64 { return p.weigh(p.bug.title.stems, p.code.all.stems).most }},
	{"topic_changed_words", observe.Favours, needsReport, func(p pair) float64 { return p.likeness(p.code.changed.stems, p.bug.report.stems) }},
	{"topic_words", observe.Favours, needsReport, func(p pair) float64 { return p.share(p.code.all.stems, p.bug.report.stems, 5) }},
	{"topic_identifiers", observe.Favours, needsReport, sharedIdentifiers},
	{"topic_declaration", observe.Favours, needsReport, func(p pair) float64 { return p.rarestNamed(p.code.declarations) }},
	{"topic_file", observe.Favours, needsReport | needsFile, func(p pair) float64 { return p.rarestNamed(p.code.files) }},
	{"topic_file_words", observe.Favours, needsReport | needsFile, func(p pair) float64 { return p.fileShare(p.bug.report.stems) }},
	// Longer texts share more by chance. Short ones get no credit for it: sharing nothing is still no sign of a fix.
	{"topic_patch_length", observe.Against, 0, func(p pair) float64 { return observe.Magnitude(max(len(p.code.all.stems), 20)) }},
	{"topic_report_length", observe.Against, needsReport, func(p pair) float64 { return observe.Magnitude(max(len(p.bug.report.stems), 50)) }},
	{TestWords, observe.Favours, needsTests, func(p pair) float64 { return p.likeness(p.code.all.stems, p.bug.tests.stems) }},
	{"topic_test_names", observe.Favours, needsTests, func(p pair) float64 {
		return observe.Magnitude(p.weigh(p.bug.cases.stems, p.code.all.stems).sum)
	}},
	{"topic_test_file", observe.Favours, needsTests | needsFile, func(p pair) float64 { return min(p.code.files.Shared(p.bug.tests.names), 1) }},
	{"topic_test_suite", observe.Favours, needsTests | needsFile, func(p pair) float64 { return p.fileShare(p.bug.suites.stems) }},
	{"topic_test_folder", observe.Favours, needsTests | needsFile, func(p pair) float64 { return p.code.folders.Share(p.bug.suites.names) }},
}

// Terms lists the signals of this package, with or without those of failing tests.
// They are weighed together, so they have no words of their own.
func Terms(withTests bool) (terms []observe.Term) {
	for _, m := range measures {
		if withTests || m.needs&needsTests == 0 {
			terms = append(terms, observe.Term{Name: m.name, Prior: m.prior})
		}
	}
	return terms
}

// An Observer finds nothing where it could not tell: for a report in another language, or a patch of tests alone.
type Observer struct{ Vocabulary *Vocabulary }

// Observe implements observe.Observer.
func (o Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	found := make([]observe.Evidence, len(task.Candidates))
	if words.Foreign(task.Bug.Title, task.Bug.Description) {
		return found, nil
	}
	bug := bugOf(task.Bug)
	return found, parallel.For(ctx, len(found), func(i int) error {
		c := task.Candidates[i]
		if len(c.Edit.Files) == 0 {
			return nil
		}
		p := pair{o.Vocabulary, bug, codeOf(c.Edit), c.Relevance}
		for _, m := range measures {
			if p.meets(m.needs) {
				found[i].Signals = append(found[i].Signals, observe.Signal{Name: m.name, Value: m.value(p)})
			}
		}
		if p.isUnnamed() {
			found[i].Signals = append(found[i].Signals, observe.Signal{Name: Unnamed, Value: 1})
		}
		return nil
	})
}

func (p pair) isUnnamed() bool {
	const fewestInPatch, fewestInReport = 4, 6
	return len(p.code.files) > 0 && len(p.code.all.stems) >= fewestInPatch && len(p.bug.report.stems)+len(p.bug.tests.stems) >= fewestInReport &&
		p.code.files.Shared(p.bug.title.names)+p.code.declarations.Shared(p.bug.title.names) == 0
}

func (p pair) meets(needs need) bool {
	return (needs&needsReport == 0 || len(p.bug.report.names) > 0) &&
		(needs&needsTests == 0 || len(p.bug.tests.names) > 0) &&
		(needs&needsFile == 0 || len(p.code.files) > 0)
}

// share is the part of some stems, by rarity, that the others hold. The padding keeps one word from making it whole.
func (p pair) share(stems, others words.Set[string], padding float64) float64 {
	return p.weigh(stems, others).sum / (p.weigh(stems, nil).sum + padding)
}

// likeness is the root of the cosine of two sets of stems, padded as share is.
func (p pair) likeness(a, b words.Set[string]) float64 {
	const padding = 20
	return math.Sqrt(p.weigh(a, b).squares / math.Sqrt((p.weigh(a, nil).squares+padding)*(p.weigh(b, nil).squares+padding)))
}

// fileShare is the greatest share of a file's name that the stems hold.
func (p pair) fileShare(stems words.Set[string]) (most float64) {
	for name := range p.code.files {
		most = max(most, p.share(words.StemsOf(name), stems, 1))
	}
	return most
}

// rarestNamed is the rarity of the rarest of the names that the report spells out.
func (p pair) rarestNamed(names words.Set[string]) (most float64) {
	const ceiling = 8
	for name := range names {
		if p.bug.report.names.Has(name) {
			most = max(most, p.weigh(words.StemsOf(name), nil).sum)
		}
	}
	return min(most, ceiling)
}

// sharedIdentifiers counts the names of several words that both the patch and the report hold.
func sharedIdentifiers(p pair) float64 {
	n := 0
	for name := range p.code.all.names {
		if p.bug.report.names.Has(name) && len(words.StemsOf(name)) > 1 {
			n++
		}
	}
	return observe.Magnitude(n)
}
