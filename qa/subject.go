package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/internal/workspace"
	"qtr/qa/observe"
	"qtr/qa/observe/tamper"
	"qtr/qa/reader"
	"qtr/qa/scorecard"
)

// An entry is one candidate on its way to a result.
type entry struct {
	Candidate
	// err is set if the candidate cannot be judged.
	err error
	// placed is the patch as it lies in the source, and flags say why it does not.
	placed *patch.Patch
	flags  []Flag
	change *change.Change
	// builtin is the built-in description, read the one that gives the relevance, and shown the one for people.
	builtin, read, shown string
	answer               reader.Answer
	warnings             []string
	subject              *subject
}

// A subject is a distinct change, judged once for all the entries that make it.
type subject struct {
	observe.Candidate
	key string
	// description is the one that the score rests on.
	description string
	// summary is the review's description. It has seen the report, so it is only shown.
	summary string
	// alone is the judgement without the other subjects, and among the one that decides.
	alone, among scorecard.Judgement
	basis        []Basis
}

// prepare tries each candidate on the source, if there is one, and describes it.
func (m *Model) prepare(ctx context.Context, bug *report.Report, source *workspace.Snapshot, candidates []Candidate) ([]*entry, error) {
	if source != nil {
		var patches []*patch.Patch
		for _, c := range candidates {
			if c.Patch != nil {
				patches = append(patches, c.Patch)
			}
		}
		_ = source.Expect(ctx, patches...) // The trial that it concerns meets the error again.
	}
	entries := make([]*entry, len(candidates))
	err := parallel.For(ctx, len(candidates), func(i int) error {
		e := &entry{Candidate: candidates[i]}
		if entries[i] = e; e.Patch == nil {
			return errors.New("a candidate has no patch")
		}
		if source != nil {
			e.err = e.try(ctx, source)
			m.overrule(e.flags)
		}
		if e.change == nil {
			e.change = change.Of(e.Patch)
		}
		e.change = tamper.ForReport(bug, e.change)
		e.describe()
		return ctx.Err()
	})
	// The default method has its description from the review.
	if err == nil && m.settings.LLM != nil && m.card.Method == Quatrain {
		err = m.describeByLLM(ctx, entries)
	}
	return entries, err
}

// try places the patch in the source. A patch that does not fit gets a flag; an error is the source's.
func (e *entry) try(ctx context.Context, source *workspace.Snapshot) error {
	trial, err := source.Apply(ctx, e.Patch)
	if trial != nil {
		e.placed, e.change = trial.Placed, trial.Change
	}
	rejection, rejected := errors.AsType[*workspace.Rejection](err)
	if !rejected {
		return err
	}
	code := observe.DoesNotApply
	if rejection.Fault == workspace.NoLongerParses {
		code = observe.DoesNotBuild
	}
	e.flags = []Flag{{Code: code, Text: rejection.Error(), File: rejection.File, Line: rejection.Line}}
	return nil
}

// overrule marks the flags that the user ignores.
func (m *Model) overrule(flags []Flag) {
	for i, flag := range flags {
		flags[i].Ignored = slices.Contains(m.settings.IgnoreFlags, flag.Code)
	}
}

// merge gives each entry its subject, and returns the subjects in an order that ignores the input's.
func (m *Model) merge(entries []*entry) []*subject {
	subjects, changes := map[string]*subject{}, make([]*change.Change, len(entries))
	for i, e := range entries {
		changes[i] = e.change
	}
	keys := change.Keys(changes)
	for i, e := range entries {
		if e.err != nil {
			continue
		}
		// The default method rests on the built-in description, which a patch's author cannot dress up.
		description := e.builtin
		if m.card.Method == Quatrain {
			description = e.read
		}
		key := fmt.Sprint(keys[i], description, e.flags)
		if subjects[key] == nil {
			subjects[key] = &subject{key: key, description: description}
		}
		if e.subject = subjects[key]; e.subject.Patch == nil || isPlainer(e.Patch, e.subject.Patch) {
			e.subject.Candidate = observe.Candidate{
				Patch: e.Patch, Placed: e.placed, Change: e.change, Edit: observe.EditOf(e.change), Evidence: observe.Evidence{Flags: e.flags},
			}
		}
	}
	return slices.SortedFunc(maps.Values(subjects), func(a, b *subject) int { return cmp.Compare(a.key, b.key) })
}

// isPlainer picks, by their text alone, which of two equivalent patches stands for both.
func isPlainer(p, other *patch.Patch) bool {
	a, b := p.String(), other.String()
	return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) < 0
}

// answer matches the report with each entry's description, and with its subject's.
func answer(ctx context.Context, question *reader.Question, entries []*entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.err != nil })
	var descriptions []string
	for _, e := range entries {
		descriptions = append(descriptions, e.read, e.subject.description)
	}
	answers, err := parallel.Distinct(ctx, descriptions, question.Answer)
	if err != nil {
		return err
	}
	for i, e := range entries {
		e.answer, e.subject.Relevance = answers[2*i], answers[2*i+1].Relevance
	}
	return nil
}
