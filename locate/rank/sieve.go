package rank

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"qtr/internal/parallel"
	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/model/boost"
)

const (
	poolSize = 1000
	// Shortlist is how many commits the sieve keeps by default, before their kin.
	Shortlist = 48
	// embedded is how many distinct headings BERT reads.
	embedded = 12
)

// A Sieve picks, by the index alone, the commits whose diffs are worth reading.
type Sieve struct {
	Trees *boost.Model `json:"trees"`
}

// Check says whether a decoded sieve can run.
func (s *Sieve) Check() error {
	if s.Trees == nil || s.Trees.Width() != feature.Width[feature.Indexed]() {
		return errors.New("its sieve does not fit this release's features")
	}
	return nil
}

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
	size := cmp.Or(scope.Size, Shortlist)
	pool := search.Pool(max(poolSize, size), scope.allows)
	scores := make([]float64, len(pool))
	var features feature.Indexed
	for i, commit := range pool {
		search.Measure(commit, &features)
		scores[i] = s.Trees.Predict(feature.Row(&features))
	}
	var commits []int
	for _, i := range Top(scores, size) {
		commits = append(commits, pool[i])
	}
	for _, commit := range scope.Required {
		if !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	commits = append(commits, kin(search.Index, commits, scope)...)

	c := &Case{Query: search.Query, Embedder: embedder}
	for _, commit := range commits {
		candidate := &feature.Candidate{Commit: commit}
		search.Measure(commit, &candidate.Indexed)
		c.Candidates = append(c.Candidates, candidate)
	}
	return c, parallel.Do(ctx,
		func(ctx context.Context) error { return c.MeasureDiffs(ctx, c.Candidates) },
		func(ctx context.Context) error { return c.MeasureMeaning(ctx, embedder, c.Candidates, embedded) })
}

// kin finds the commits that the shortlist lacks and that may be copies or further parts of its best ones.
func kin(x *history.Index, shortlist []int, scope Scope) []int {
	const leaders, withTwins, maxKin, reach = 4, 10, 20, 500
	strengths := map[int]float32{}
	offer := func(commit int, strength float32) {
		if strength > 0.15 && scope.allows(commit) && !slices.Contains(shortlist, commit) && x.Facts(commit).Files > 0 {
			strengths[commit] = max(strengths[commit], strength)
		}
	}
	for place, leader := range slices.Concat(scope.Required, shortlist[:min(withTwins, len(shortlist))]) {
		worth := 1 / (1 + float32(place)/4)
		for _, twin := range x.Twins(leader) {
			offer(twin, 2*worth)
		}
		if place >= leaders {
			continue
		}
		for commit := max(0, leader-reach); commit < min(x.Len(), leader+reach); commit++ {
			if x.Facts(commit).Author == x.Facts(leader).Author {
				b := feature.BondOf(x, leader, commit)
				offer(commit, worth*(b.Paths*(0.2+b.Closeness())+b.Message*b.Closeness()+b.Branch/2+b.Cites+b.Tickets/2))
			}
		}
	}
	found := slices.SortedFunc(maps.Keys(strengths), func(a, b int) int { return cmp.Or(cmp.Compare(strengths[b], strengths[a]), a-b) })
	return found[:min(len(found), maxKin)]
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
