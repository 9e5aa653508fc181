package rank

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"qtr/internal/fold"
	"qtr/internal/parallel"
	"qtr/locate/feature"
	"qtr/model/boost"
)

const (
	poolSize = 1000
	// Shortlist is how many commits the sieve keeps by default, before their twins and kin.
	Shortlist = 52
	// scanned is how many of the scan's best commits are kept whatever the sieve says.
	scanned = 20
	// embedded is how many distinct headings BERT reads.
	embedded = 12
)

// A Sieve picks, by the index alone, the commits whose diffs are worth reading.
type Sieve struct {
	Trees *boost.Model `json:"trees"`
}

// Check says whether a decoded sieve can run. Its features are the first of those that its file lists.
func (s *Sieve) Check(features []string) error { return align[feature.Indexed](s.Trees, features) }

// A Scope says which commits a shortlist may hold.
type Scope struct {
	// Size is how many the sieve keeps; 0 means Shortlist.
	Size int
	// Allowed, if set, rules commits out.
	Allowed func(commit int) bool
	// Required commits are always kept.
	Required []int
}

func (s Scope) allows(commit int) bool { return s.Allowed == nil || s.Allowed(commit) }

// Sift returns the shortlist, best first, with all its features.
func (s *Sieve) Sift(ctx context.Context, search *feature.Search, scope Scope, embedder *feature.Embedder) (*Case, error) {
	c := &Case{Query: search.Query, Embedder: embedder}
	for _, commit := range s.Shortlist(search, scope) {
		c.Candidates = append(c.Candidates, search.Candidate(commit))
	}
	return c, parallel.Do(ctx,
		func(ctx context.Context) error { return c.MeasureDiffs(ctx, c.Candidates) },
		func(ctx context.Context) error { return c.MeasureMeaning(ctx, embedder, c.Candidates, embedded) })
}

// Shortlist picks the commits.
func (s *Sieve) Shortlist(search *feature.Search, scope Scope) []int {
	size := cmp.Or(scope.Size, Shortlist)
	pool := search.Pool(max(poolSize, size), scope.allows)
	scores := make([]float64, len(pool))
	var features feature.Indexed
	for i, commit := range pool {
		search.Measure(commit, &features)
		scores[i] = s.Trees.Predict(feature.Row(&features))
	}
	list := &shortlist{Search: search, scope: scope, sifted: fold.Pick(pool, Order(scores)), has: map[int]bool{}}
	list.addBest(size)
	for _, commit := range pool[:min(len(pool), scanned)] {
		list.add(commit)
	}
	list.addWindows()
	list.addKin()
	return list.commits
}

// A Sample is what a sieve learns from one advisory: its fixes and some of the pool's other commits.
type Sample struct {
	rows   [][]float32
	labels []float64
}

// NewSample draws a sample. The head of the pool, where the mistakes are made, is drawn most densely.
func NewSample(search *feature.Search, label func(commit int) Label) Sample {
	const dense = 16
	random := rand.New(rand.NewPCG(uint64(len(search.Prose)), 0))
	var sample Sample
	for place, commit := range search.Pool(poolSize, Scope{}.allows) {
		if l := label(commit); l == Fix || l == Other && random.IntN(place+1) < dense {
			features := new(feature.Indexed)
			search.Measure(commit, features)
			sample.rows, sample.labels = append(sample.rows, feature.Row(features)), append(sample.labels, float64(l))
		}
	}
	return sample
}

// FitSieve trains a sieve.
func FitSieve(ctx context.Context, samples []Sample, seed uint64) (*Sieve, error) {
	var data boost.Data
	for group, sample := range samples {
		data.Rows, data.Labels = append(data.Rows, sample.rows...), append(data.Labels, sample.labels...)
		data.Groups = append(data.Groups, slices.Repeat([]int{group}, len(sample.rows))...)
	}
	_, trends := feature.Describe[feature.Indexed]()
	trees, err := boost.Train(ctx, data, boost.Options{
		Loss: boost.Pairwise, Trees: 80, LearningRate: 0.15, Leaves: 15, MinRows: 100, L2: 1, Bins: 63,
		RowFraction: 0.5, ColumnFraction: 0.4, Monotone: trends, Seed: seed,
	})
	return &Sieve{trees}, err
}
