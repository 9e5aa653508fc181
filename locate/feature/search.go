package feature

import (
	"cmp"
	"math/bits"
	"slices"

	"qtr/data/advisory"
	"qtr/locate/history"
	"qtr/locate/terms"
)

// A Search has matched one advisory against every commit of an index.
type Search struct {
	*Query
	// Naming and Sharing count the commits that name the advisory, and that share a ticket with it.
	Naming, Sharing int

	commits        []match
	paths          []pathMatch
	pathWeights    []float32
	inside, before []uint32
	ticketUses     map[terms.Term]int
	authors        map[terms.Term]*tally
	// total counts the commits, and published those made before publication.
	total, published int
	// neighbours are the commits that name the CVEs whose numbers lie nearest to the advisory's.
	neighbours []neighbour
	// leadTickets weighs the ids in the messages of the most promising commits.
	leadTickets map[terms.Term]float32
	// lastRelease and windowLag are how many days before publication the newest release, and the nearest end of a window, were made.
	lastRelease, windowLag float32
	// isFork says that only a few commits, none of them released, follow publication.
	isFork bool
	// The best matches anywhere, around publication, and inside a window.
	best, bestNear, bestInside match
	namedFiles                 int
}

// A match is what the scan keeps of a commit.
type match struct {
	text, path, ticket, promise float32
	// reach is the promise with what the most promising commits lend it, and orders the pool.
	reach float32
	// broughtText is the best text among the commits of a small merge.
	broughtText float32
	// order is the commit's number in the history, and turn how many commits changed its best path between it and publication.
	order, turn int32
	names       bool
}

type pathMatch struct {
	tally
	score, affinity float32
	// lead is how far the most promising commits point to the path.
	lead float32
	// early counts its commits before publication, and seen those that a scan has passed.
	early, seen int32
	named       int8
	// related says that a commit on the path names a CVE that the advisory mentions.
	related bool
}

// A tally counts commits, and among them those that name any vulnerability.
type tally struct{ commits, security int32 }

func (t *tally) add(facts *history.Facts) {
	t.commits++
	t.security += min(1, facts.Vulnerabilities)
}

// NewSearch scans the index.
func NewSearch(x *history.Index, a *advisory.Advisory) *Search {
	s := &Search{Query: newQuery(x, a), commits: make([]match, x.Len()), paths: make([]pathMatch, x.Paths())}
	s.inside, s.before = markWindows(x, s.Windows)
	s.matchMessages()
	s.matchTickets()
	s.dateReleases()
	s.matchPaths()
	s.promise()
	s.followLeaders()
	return s
}

func rarity(uses, total int) float32 {
	return log(1 + (float32(total-min(uses, total))+0.5)/(float32(uses)+0.5))
}

// matchMessages scores each message with BM25, counting a word once.
func (s *Search) matchMessages() {
	x := s.Index
	type hit struct{ commit, word int32 }
	hits := make([]hit, 0, x.Len())
	uses := make([]int, len(s.Words))
	length := 0
	for commit := range s.Index.Commits() {
		words := x.Words(commit)
		length += len(words)
		s.commits[commit].order = int32(s.total)
		s.total++
		for _, term := range words {
			if i := s.Position(term); i >= 0 {
				uses[i]++
				hits = append(hits, hit{int32(commit), int32(i)})
			}
		}
	}
	for _, count := range uses {
		s.Weights = append(s.Weights, rarity(count, s.total))
		s.allWeight += rarity(count, s.total)
	}
	for _, h := range hits {
		s.commits[h.commit].text += s.Weights[h.word]
	}
	usual := max(8, Share(length, s.total))
	for commit := range s.Index.Commits() {
		m := &s.commits[commit]
		m.text *= 2.2 / (1 + 1.2*(0.6+0.4*float32(len(x.Words(commit)))/usual))
		s.best.text = max(s.best.text, m.text)
		if merge := int(x.Place(commit).MergedBy); isPullRequest(x, merge) {
			s.commits[merge].broughtText = max(s.commits[merge].broughtText, m.text)
		}
	}
}

func (s *Search) matchTickets() {
	s.ticketUses = map[terms.Term]int{}
	var sharing []int
	for commit := range s.Index.Commits() {
		tickets := s.Index.Tickets(commit)
		if s.Index.Facts(commit).Vulnerabilities > 0 {
			s.noteOtherFlaws(commit)
		}
		if terms.Shared(tickets, s.Names) > 0 {
			s.commits[commit].names = true
			s.Naming++
		}
		if terms.Shared(tickets, s.Tickets) > 0 {
			sharing = append(sharing, commit)
			for _, ticket := range tickets {
				s.ticketUses[ticket]++
			}
		}
	}
	s.Sharing = len(sharing)
	for _, commit := range sharing {
		for _, ticket := range s.Index.Tickets(commit) {
			if terms.Has(s.Tickets, ticket) {
				s.commits[commit].ticket = max(s.commits[commit].ticket, 1/log(2+float32(s.ticketUses[ticket])))
			}
		}
	}
}

// matchPaths scores each path by its own words, and by how well the messages of its past commits match.
func (s *Search) matchPaths() {
	x := s.Index
	s.authors = map[terms.Term]*tally{}
	for commit := range s.Index.Commits() {
		facts := x.Facts(commit)
		if s.authors[facts.Author] == nil {
			s.authors[facts.Author] = new(tally)
		}
		s.authors[facts.Author].add(facts)
		if facts.Files > 20 {
			continue
		}
		text := Share(s.commits[commit].text, s.best.text)
		early := int32(Flag(s.daysEarly(facts.Committed) > 0 || s.isFork))
		for _, path := range x.Touched(commit) {
			s.paths[path].add(facts)
			s.paths[path].early += early
			s.paths[path].affinity += text * text
		}
	}
	uses := make([]int, len(s.Words))
	var matching []int32
	for path := range int32(len(s.paths)) {
		p := &s.paths[path]
		p.affinity /= float32(p.commits) + 8
		for _, term := range x.PathWords(path) {
			if i := s.Position(term); i >= 0 {
				uses[i] += int(p.commits)
				matching = append(matching, path)
			}
		}
	}
	for _, count := range uses {
		s.pathWeights = append(s.pathWeights, rarity(count, 2*s.total))
	}
	for _, path := range slices.Compact(matching) {
		p := &s.paths[path]
		p.named = int8(s.NamesFile(x.Path(path)))
		p.score = s.weigh(x.PathWords(path), s.pathWeights) + 2*float32(p.named)
		s.namedFiles += int(min(1, p.named))
	}
	for commit := range s.Index.Commits() {
		m := &s.commits[commit]
		for _, path := range x.Touched(commit) {
			p := &s.paths[path]
			if x.Facts(commit).Files <= 20 {
				p.seen++
			}
			if p.score > m.path {
				m.path, m.turn = p.score, p.early-p.seen
			}
		}
		m.path /= 1 + float32(x.Facts(commit).Files)/30
		s.best.path = max(s.best.path, m.path)
	}
}

// daysEarly is how long before publication a moment lies.
func (s *Search) daysEarly(moment int64) float32 {
	if s.Advisory.Published.IsZero() {
		return unknown
	}
	return float32(s.Advisory.Published.Time().Unix()-moment) / history.Day
}

func (s *Search) dateReleases() {
	s.lastRelease, s.windowLag = unknown, unknown
	for release := range s.Index.Releases {
		if early := max(0, s.daysEarly(s.releaseTime(release))); !(s.lastRelease <= early) {
			s.lastRelease = early
		}
	}
	const forkCommits = 200
	late, lateReleased := 0, false
	for commit := range s.Index.Commits() {
		if s.daysEarly(s.Index.Facts(commit).Committed) < 0 {
			late, lateReleased = late+1, lateReleased || s.Index.Place(commit).Release != history.None
		}
	}
	s.isFork = !lateReleased && late <= forkCommits
	for _, window := range s.Windows {
		if window.Role != Doubted && window.To != history.None {
			s.windowLag = nearer(s.windowLag, s.daysEarly(s.releaseTime(window.To)))
		}
	}
}

// dates returns when a commit counts as authored and committed. A fork may take a fix in years after publication,
// so an unreleased cherry-pick keeps the date of its original, and a fork's own commit is not late if it speaks of a fault or a check.
func (s *Search) dates(commit int) (authored, committed int64) {
	facts := s.Index.Facts(commit)
	if s.Index.Place(commit).Release != history.None || !(s.daysEarly(facts.Committed) < 0) {
		return facts.Authored, facts.Committed
	}
	if authored = facts.Authored; s.isFork && speaksOfRepair(s.Index.Words(commit)) {
		authored = min(authored, s.Advisory.Published.Time().Unix())
	}
	return authored, authored
}

// promise gives each commit a rough score, which only has to keep the fix among the first few hundred.
func (s *Search) promise() {
	worth := make([]float32, len(s.Windows))
	for i, window := range s.Windows {
		worth[i] = [roles]float32{1, 0.9, 0.7, 0.3}[window.Role] / (1 + float32(window.Commits)/1000)
	}
	for commit := range s.Index.Commits() {
		m := &s.commits[commit]
		m.promise = Share(m.text, s.best.text) + 0.8*Share(m.path, s.best.path) + Flag(m.names) + 1.5*m.ticket
		if !s.Advisory.Published.IsZero() {
			_, committed := s.dates(commit)
			early := s.daysEarly(committed)
			m.promise += 0.9 / (1 + max(early/180, -early/45))
			if early > 0 || s.isFork {
				s.published++
			}
			if -30 < early && early < 150 {
				s.bestNear.raise(m)
			}
		}
		var window float32
		for mask := s.inside[commit]; mask != 0; mask &= mask - 1 {
			window = max(window, worth[bits.TrailingZeros32(mask)])
		}
		if m.promise += 0.7 * window; window > 0.3 {
			s.bestInside.raise(m)
		}
		if s.lastRelease > 0 && s.Index.Place(commit).Release == history.None {
			m.promise += 0.3
		}
		if s.Index.Facts(commit).Files == 0 {
			m.promise--
		}
		m.reach = m.promise
		s.best.raise(m)
	}
}

func (m *match) raise(other *match) {
	m.text, m.path, m.promise = max(m.text, other.text), max(m.path, other.path), max(m.promise, other.promise)
}

// Pool returns the most promising commits, best first, among those that are allowed.
func (s *Search) Pool(size int, allowed func(commit int) bool) []int {
	// A histogram finds the cut without sorting the whole history.
	const levels = 1024
	level := func(commit int) int {
		return int(max(0, Share(s.commits[commit].reach, s.best.promise)) * (levels - 1))
	}
	var counts [levels]int
	for commit := range s.Index.Commits() {
		if allowed(commit) {
			counts[min(levels-1, level(commit))]++
		}
	}
	cut := levels
	for kept := 0; cut > 0 && kept < size; kept += counts[cut] {
		cut--
	}
	var pool []int
	for commit := range s.Index.Commits() {
		if allowed(commit) && level(commit) >= cut {
			pool = append(pool, commit)
		}
	}
	slices.SortFunc(pool, func(a, b int) int { return cmp.Or(cmp.Compare(s.commits[b].reach, s.commits[a].reach), b-a) })
	return pool[:min(len(pool), size)]
}

// InWindow reports whether the window at a position in Windows holds a commit.
func (s *Search) InWindow(window, commit int) bool { return s.inside[commit]>>window&1 != 0 }
