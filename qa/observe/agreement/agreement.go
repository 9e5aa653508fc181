// Package agreement compares the candidates of one bug: an edit that several of them make is more often right.
package agreement

import (
	"context"

	"qtr/data/change"
	"qtr/internal/parallel"
	"qtr/model/linear"
	"qtr/qa/observe"
)

// maxPeers bounds the others that a candidate is compared with, so that time grows with their number and not its square.
// Candidates come in the order of their hashes, so the first few are a fair sample.
const maxPeers = 64

// A pool is the distinct candidates of one bug.
type pool struct {
	profiles  []profile
	positions []position
	// mean is the mean of the positions.
	mean position
}

// A position is how one candidate compares with the others.
type position struct {
	// similarity is the mean overlap with another candidate.
	similarity [views]float64
	// support is the mean share of this candidate's parts that another has, and coverage the reverse.
	support, coverage [views]float64
	// nearest is the greatest overlap by phrases.
	nearest float64
	// logOdds is the candidate's score alone.
	logOdds float64
	// neighbours is how far the log-odds of similar candidates lie above the pool's mean.
	neighbours    float64
	size, removed float64
}

// Observer needs at least two candidates, each with its Score alone.
type Observer struct{}

// Observe implements observe.Observer.
func (Observer) Observe(ctx context.Context, task *observe.Task) ([]observe.Evidence, error) {
	p, err := poolOf(ctx, task.Candidates)
	if err != nil {
		return nil, err
	}
	found := make([]observe.Evidence, len(task.Candidates))
	for i, position := range p.positions {
		for _, c := range comparisons {
			found[i].Signals = append(found[i].Signals, observe.Signal{Name: c.Name, Value: c.measure(position, p)})
		}
	}
	return found, nil
}

func poolOf(ctx context.Context, candidates []*observe.Candidate) (pool, error) {
	p := pool{profiles: make([]profile, len(candidates)), positions: make([]position, len(candidates))}
	n := float64(len(candidates))
	for i, c := range candidates {
		s := position{size: observe.Magnitude(len(c.Edit.Gained) + len(c.Edit.Lost)), removed: observe.Magnitude(len(c.Edit.Lost)), logOdds: linear.Logit(c.Score)}
		p.positions[i] = s
		p.mean.size, p.mean.removed, p.mean.logOdds = p.mean.size+s.size/n, p.mean.removed+s.removed/n, p.mean.logOdds+s.logOdds/n
	}
	err := parallel.For(ctx, len(candidates), func(i int) error { p.profiles[i] = profileOf(candidates[i].Edit); return nil })
	if err != nil {
		return p, err
	}
	err = parallel.For(ctx, len(candidates), func(i int) error { p.compare(i); return nil })
	for _, s := range p.positions {
		for v := range views {
			p.mean.similarity[v] += s.similarity[v] / n
		}
	}
	return p, err
}

func (p pool) compare(i int) {
	s, peers := &p.positions[i], p.profiles[:min(len(p.profiles), maxPeers)]
	others := float64(len(peers)) - observe.OneIf(i < len(peers))
	// This keeps neighbours near 0 for a candidate that resembles no other.
	weights := 0.3
	for j, peer := range peers {
		if j == i {
			continue
		}
		var overlaps [views]float64
		for v := range views {
			own, theirs := p.profiles[i][v], peer[v]
			overlaps[v] = change.Overlap(own, theirs)
			shared := overlaps[v] * float64(len(own)+len(theirs)) / 2
			s.similarity[v] += overlaps[v] / others
			s.support[v] += shared / float64(max(len(own), 1)) / others
			s.coverage[v] += shared / float64(max(len(theirs), 1)) / others
		}
		s.nearest = max(s.nearest, overlaps[byPhrases])
		alike := (overlaps[byTokens] + overlaps[byNames] + overlaps[byPhrases]) / 3
		s.neighbours, weights = s.neighbours+alike*alike*(p.positions[j].logOdds-p.mean.logOdds), weights+alike*alike
	}
	s.neighbours /= weights
}
