package rank

import (
	"cmp"
	"maps"
	"slices"

	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/terms"
)

// A shortlist gathers the commits whose diffs are read.
type shortlist struct {
	*feature.Search
	scope Scope
	// sifted is the pool in the sieve's order.
	sifted  []int
	commits []int
	has     map[int]bool
	// heads are the commits that are no twin of an earlier one, the required ones first.
	heads []int
}

func (s *shortlist) add(commit int) {
	if !s.has[commit] && s.scope.allows(commit) {
		s.has[commit], s.commits = true, append(s.commits, commit)
	}
}

func (s *shortlist) addWithTwins(commit int) {
	s.add(commit)
	for _, twin := range s.Index.Twins(commit) {
		s.add(twin)
	}
}

// isSweep picks out the commits that cost most to read and are seldom a fix. They need a high place.
func (s *shortlist) isSweep(commit int) bool { return s.Index.Facts(commit).Files > 24 }

// addBest counts twins once, or a project that ports each commit to four branches would get a fifth of the choice.
func (s *shortlist) addBest(size int) {
	const withTwins = 16
	for _, commit := range s.sifted {
		if len(s.heads) == size || len(s.commits) >= 3*size {
			break
		}
		if len(s.heads) >= withTwins && s.isSweep(commit) {
			continue
		}
		if !slices.ContainsFunc(s.Index.Twins(commit), func(twin int) bool { return s.has[twin] }) {
			s.heads = append(s.heads, commit)
		}
		s.add(commit)
	}
	s.heads = slices.Concat(s.scope.Required, s.heads)
	for _, commit := range s.heads[:min(len(s.heads), len(s.scope.Required)+withTwins)] {
		s.addWithTwins(commit)
	}
}

// addWindows gives each release that should hold a fix a few commits of its own.
func (s *shortlist) addWindows() {
	const maxWindows, each = 8, 3
	for i, window := range s.Windows[:min(len(s.Windows), maxWindows)] {
		taken := 0
		for _, commit := range s.sifted {
			if taken < each && window.Role <= feature.LastAffected && s.InWindow(i, commit) {
				s.add(commit)
				taken++
			}
		}
	}
}

// addKin adds the commits that may be ports or further parts of the best ones.
func (s *shortlist) addKin() {
	const leaders, maxKin, withTwins, leastStrength = 5, 20, 6, 0.1
	strengths := map[int]float32{}
	for place, leader := range s.heads[:min(len(s.heads), leaders)] {
		worth := 1 / (1 + float32(place)/2)
		for _, commit := range s.near(leader) {
			b := feature.BondOf(s.Index, leader, commit)
			strength := (0.5+b.Author/2)*(b.Paths*(0.1+1/(1+b.Days/10))+b.Message*b.Closeness()) +
				b.Author*0.25/(1+b.Days*4) + b.Paths*b.Message + b.Branch/2 + b.Cites + b.SharedTicket*(0.3+b.Paths)
			if strength *= worth; strength > leastStrength {
				strengths[commit] = max(strengths[commit], strength)
			}
		}
	}
	found := slices.SortedFunc(maps.Keys(strengths), func(a, b int) int { return cmp.Or(cmp.Compare(strengths[b], strengths[a]), a-b) })
	taken := 0
	for _, commit := range found {
		switch {
		case s.has[commit] || taken == maxKin:
			continue
		case taken < withTwins:
			s.addWithTwins(commit)
		default:
			s.add(commit)
		}
		taken++
	}
}

// near returns the commits, not yet listed, that are worth comparing with a leader: those of its weeks
// that share its author or a file, and those of the pool that share a file or a ticket.
func (s *shortlist) near(leader int) []int {
	const reach = 500
	x := s.Index
	sources := slices.DeleteFunc(slices.Clone(x.Touched(leader)), func(path int32) bool { return x.PathKind(path) != history.Source })
	sharesFile := func(commit int) bool {
		return slices.ContainsFunc(x.Touched(commit), func(path int32) bool { return slices.Contains(sources, path) })
	}
	var near []int
	offer := func(commit int, related bool) {
		if related && !s.has[commit] && s.scope.allows(commit) && x.Facts(commit).Files > 0 && !s.isSweep(commit) {
			near = append(near, commit)
		}
	}
	for commit := max(0, leader-reach); commit < leader+reach; commit++ {
		offer(commit, x.Has(commit) && (x.Facts(commit).Author == x.Facts(leader).Author || sharesFile(commit)))
	}
	for _, commit := range s.sifted {
		far := commit < leader-reach || commit >= leader+reach
		offer(commit, terms.Shared(x.Tickets(commit), x.Tickets(leader)) > 0 || far && sharesFile(commit))
	}
	return near
}
