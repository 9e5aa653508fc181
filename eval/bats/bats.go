// Package bats is BATS (Tian et al., TOSEM 2022): similar failing tests need similar fixes.
// It finds past failing tests that resemble the bug's, and compares a patch with the centroid of their fixes.
//
// This is a variant. The authors embed tests with code2vec and patches with CC2Vec or BERT-large,
// so their cut-offs cover other bugs than ours; and here a past test stands for its bug's whole fix.
package bats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/eval/codevec"
	"qtr/model/bert"
)

const (
	// DefaultCutoff is the least similarity, 1/(1+distance), of a past test that counts.
	// With our encoder it covers five patches in six, and the authors' 0.8 one in four.
	DefaultCutoff = 0.7
	// DefaultThreshold is the score of a patch whose cosine with the centroid is 0.
	DefaultThreshold = 0.5
	// nearest is how many past tests each failing test may bring.
	nearest = 5
)

// ErrAbstains is wrapped by the errors that say why BATS has no opinion on a bug.
var ErrAbstains = errors.New("BATS abstains")

// Model is a history of failing tests and their fixes. It is safe for concurrent use.
type Model struct {
	// Threshold is the least score that is kept. Change it only before use.
	Threshold float64

	embed   codevec.Embedder
	cutoff  float64
	corpus  *corpus.Corpus
	history []precedent
}

// A precedent is one failing test of a bug that was fixed.
type precedent struct {
	bug  *corpus.Bug
	fix  *corpus.Patch
	test []float32
}

// New builds the history from the bugs of a corpus that have a developer's fix and the source of a failing test.
func New(ctx context.Context, c *corpus.Corpus, embed codevec.Embedder, cutoff float64) (*Model, error) {
	m := &Model{Threshold: DefaultThreshold, embed: embed, cutoff: cutoff, corpus: c}
	var sources []string
	for _, fix := range c.DeveloperFixes() {
		bug := c.Bug(fix.Bug)
		for _, source := range testSources(bug.Visible()) {
			m.history, sources = append(m.history, precedent{bug: bug, fix: fix}), append(sources, source)
		}
	}
	if len(sources) == 0 {
		return nil, errors.New("BATS needs a corpus whose bugs have a developer's fix and the source of a failing test")
	}
	vectors, err := embed(ctx, sources)
	if err != nil {
		return nil, err
	}
	for i, vector := range vectors {
		m.history[i].test = vector
	}
	return m, nil
}

// WithCutoff returns a model with the same history and another cut-off.
func (m *Model) WithCutoff(cutoff float64) *Model {
	other := *m
	other.cutoff = cutoff
	return &other
}

func testSources(bug *report.Report) []string {
	var sources []string
	for _, test := range bug.FailingTests {
		if source := strings.Join(strings.Fields(test.Source), " "); source != "" {
			sources = append(sources, source)
		}
	}
	return sources
}

// isOwn reports whether a past bug is the one being judged, whose fix must stay hidden, under any of its names.
func (m *Model) isOwn(past *corpus.Bug, bug *report.Report) bool {
	if known := m.corpus.Bug(bug.ID); known != nil && known.Group == past.Group {
		return true
	}
	return bug.ID != "" && strings.EqualFold(bug.ID, past.TrackerID) || bug.Title != "" && bug.Title == past.Title
}

type neighbour struct {
	*precedent
	similarity float64
}

func closerFirst(a, b neighbour) int { return cmp.Compare(b.similarity, a.similarity) }

// neighbours lists the past tests that each failing test brings. One that is brought twice counts twice.
func (m *Model) neighbours(ctx context.Context, bug *report.Report) ([]neighbour, error) {
	tests, err := m.embed(ctx, testSources(bug))
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("%w: it needs the source of a failing test, as failing_tests[].source of the bug's record", ErrAbstains)
	}
	var found []neighbour
	closest := 0.0
	for _, test := range tests {
		var near []neighbour
		for i := range m.history {
			if past := &m.history[i]; !m.isOwn(past.bug, bug) {
				similarity := 1 / (1 + codevec.Distance(test, past.test))
				if closest = max(closest, similarity); similarity >= m.cutoff {
					near = append(near, neighbour{past, similarity})
				}
			}
		}
		slices.SortStableFunc(near, closerFirst)
		found = append(found, near[:min(nearest, len(near))]...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: the most similar past test is at %.2f, below the cut-off of %.2f", ErrAbstains, closest, m.cutoff)
	}
	return found, nil
}

// centroid has the direction of the mean of the neighbours' fixes, each at unit length.
func (m *Model) centroid(ctx context.Context, neighbours []neighbour) ([]float32, error) {
	var sum []float32
	vectorOf := map[*corpus.Patch][]float32{}
	for _, n := range neighbours {
		if vectorOf[n.fix] == nil {
			fix, err := patch.Parse([]byte(n.fix.DeveloperFix()))
			if err != nil {
				return nil, n.fix.Place.Errorf("%w", err)
			}
			if vectorOf[n.fix], err = m.vector(ctx, change.Of(fix)); err != nil {
				return nil, err
			}
		}
		vector := vectorOf[n.fix]
		if sum == nil {
			sum = make([]float32, len(vector))
		}
		if length := codevec.Distance(vector, make([]float32, len(vector))); length > 0 {
			add(sum, vector, float32(1/length))
		}
	}
	return sum, nil
}

// vector sums, over the hunks, the vector of the removed code less that of the added code.
func (m *Model) vector(ctx context.Context, c *change.Change) ([]float32, error) {
	sides := []string{""} // whose zeros start the sum
	for _, file := range c.Files {
		for _, hunk := range file.Hunks {
			one := change.Change{Files: []change.File{{Hunks: []change.Hunk{hunk}}}}
			sides = append(sides, one.Removed(), one.Added())
		}
	}
	vectors, err := m.embed(ctx, sides)
	if err != nil {
		return nil, err
	}
	sum := slices.Clone(vectors[0])
	for i := 1; i < len(vectors); i += 2 {
		add(sum, vectors[i], 1)
		add(sum, vectors[i+1], -1)
	}
	return sum, nil
}

// score is 1/(1+cosine distance). A patch without a direction has the least score, as the authors drop it.
func score(vector, centroid []float32) float64 {
	if !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }) {
		return 1.0 / 3
	}
	return 1 / (2 - bert.Cosine(vector, centroid))
}

func add(sum, vector []float32, scale float32) {
	for i, x := range vector {
		sum[i] += scale * x
	}
}
