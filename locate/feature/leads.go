package feature

import (
	"cmp"
	"math"
	"slices"

	"qtr/locate/history"
	"qtr/locate/terms"
)

// A neighbour is a commit that names another CVE of the advisory's year. Flaws that were numbered together were often fixed together.
type neighbour struct{ commit, gap int }

// noteOtherFlaws takes in a commit that names a vulnerability.
func (s *Search) noteOtherFlaws(commit int) {
	const maxGap, maxNeighbours = 200, 6
	x := s.Index
	if terms.Shared(x.Tickets(commit), s.Related) > 0 {
		for _, path := range x.Touched(commit) {
			s.paths[path].related = true
		}
	}
	if s.year == 0 || terms.Shared(x.Tickets(commit), s.Names) > 0 {
		return
	}
	nearest := neighbour{commit, maxGap}
	for id := range terms.IDs(x.Message(commit)) {
		if year, number := id.CVE(); year == s.year {
			nearest.gap = min(nearest.gap, max(number-s.number, s.number-number))
		}
	}
	if nearest.gap < maxGap {
		s.neighbours = append(s.neighbours, nearest)
		slices.SortStableFunc(s.neighbours, func(a, b neighbour) int { return cmp.Compare(a.gap, b.gap) })
		s.neighbours = s.neighbours[:min(len(s.neighbours), maxNeighbours)]
	}
}

// followLeaders lends promise to the commits that share a file or a ticket with the most promising ones.
// A backport or a further part of a fix often says nothing that the advisory does.
func (s *Search) followLeaders() {
	const leaders, maxFiles = 8, 20
	x := s.Index
	s.leadTickets = map[terms.Term]float32{}
	for _, leader := range s.Pool(leaders, func(commit int) bool { return x.Facts(commit).Files <= maxFiles }) {
		worth := float32(math.Exp(2 * float64(s.commits[leader].promise-s.best.promise)))
		for _, path := range x.Touched(leader) {
			if p := &s.paths[path]; x.PathKind(path) == history.Source {
				p.lead += worth / log(3+float32(p.commits))
			}
		}
		for _, ticket := range x.Tickets(leader) {
			s.leadTickets[ticket] = max(s.leadTickets[ticket], worth)
		}
	}
	for commit := range x.Commits() {
		path, ticket := s.leads(commit)
		m := &s.commits[commit]
		m.reach = m.promise + min(path, 0.5) + 0.6*ticket
	}
}

func (s *Search) leads(commit int) (path, ticket float32) {
	x := s.Index
	for _, touched := range x.Touched(commit) {
		path = max(path, s.paths[touched].lead)
	}
	for _, id := range x.Tickets(commit) {
		ticket = max(ticket, s.leadTickets[id])
	}
	return path / (1 + float32(x.Facts(commit).Files)/30), ticket
}

func (s *Search) measureLeads(commit int, f *Indexed) {
	x, m := s.Index, &s.commits[commit]
	f.LeadPath, f.LeadTicket = s.leads(commit)
	f.BroughtText = Share(m.broughtText, s.best.text)
	f.RelatedPath, f.NeighbourDays, f.NeighbourGap, f.Turn = unknown, unknown, unknown, unknown
	if len(s.Related) > 0 {
		f.RelatedPath = Flag(slices.ContainsFunc(x.Touched(commit), func(path int32) bool { return s.paths[path].related && x.PathKind(path) == history.Source }))
	}
	for _, n := range s.neighbours {
		if apart := abs(days(x.Facts(commit).Committed, x.Facts(n.commit).Committed)); n.commit != commit && !(f.NeighbourDays <= apart) {
			f.NeighbourDays, f.NeighbourGap = apart, float32(n.gap)
		}
	}
	if m.path > 0 && !s.Advisory.Published.IsZero() {
		f.Turn = float32(m.turn)
	}
}
