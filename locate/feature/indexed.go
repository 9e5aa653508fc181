package feature

import (
	"math/bits"
	"time"

	"qtr/locate/history"
	"qtr/locate/terms"
)

// Indexed are the features that the index alone gives. "Kin" are a commit's twins and the merge that brought it in.
type Indexed struct {
	// Of the advisory as a whole.
	BestText, BestPath, BestPromise, QueryWords, NamedFiles, Naming, Sharing, PublicationLag float32

	// Ids.
	NamesAdvisory, KinNamesAdvisory, SharesTicket, KinSharesTicket float32 `trend:"+"`
	SubjectNamesAdvisory                                           float32 `trend:"+"`
	SubjectNamesOthers, NamesOthers, NamesRelated, Tickets         float32

	// The message's match: as it is, and over the best of all commits, of those near publication and of those in a window.
	Text, TextShare, TextNear, TextInside, KinText float32 `trend:"+"`
	SubjectText, SubjectCovered, RarestWord        float32 `trend:"+"`
	MessageCovered, Phrases, MessageSymbols        float32 `trend:"+"`
	WeaknessWords                                  float32 `trend:"+"`
	OtherWeakness, MessageWords                    float32

	// The paths' match, likewise.
	Path, PathShare, PathNear, PathInside, SourcePath, MeanPath, TestPath float32 `trend:"+"`
	NamesFile, NamedShare, Affinity, PathSecurity                         float32 `trend:"+"`
	PathCommits                                                           float32
	Promise                                                               float32 `trend:"+"`

	// Time, in days before publication unless the name says otherwise.
	Committed, Authored, FirstTwin, CommitsBefore, YearsBeforeID, Delay float32
	Released, KinReleased, DaysToRelease, CommitsToRelease              float32

	// Releases. A window counts for more the fewer commits it has.
	InFixed, InAfterLast, InAfterMentioned, InDoubted, KinInWindow, WindowsCovered float32 `trend:"+"`
	AlreadyAffected, BeforeWindowEnd, AfterWindowStart                             float32

	// What the commit is.
	Security, Fault, Fix, Harden, Credit, Backport, Revert, Release, Docs, Test, Tidy, Feature float32
	Files, SourceFiles, TestFiles, NoteFiles, SupportFiles                                     float32
	Merge, Brought, Merged, Trunk, Twins, EarlierTwins, OwnCommitter                           float32
	AuthorShare, AuthorSecurity                                                                float32

	// Whether the history goes as far as the fix. Untagged is the share of the fixed releases that have no tag here,
	// and Depth counts the commits that follow an unreleased one.
	Untagged, LastRelease, WindowLag, NarrowestWindow, Depth float32

	// What other commits tell of this one.
	LeadPath, LeadTicket, RelatedPath, BroughtText float32 `trend:"+"`
	NeighbourDays, NeighbourGap, Turn              float32

	// OtherCVE is 1 if the subject names CVEs, none of which the advisory knows, and nothing names the advisory's own.
	// OtherTicket is 1 if the message has tickets, the advisory too, and they share none.
	OtherCVE, OtherTicket float32 `trend:"-"`
	// TextCovered is the share of the advisory's words, by weight, that the message has.
	TextCovered float32 `trend:"+"`
}

// Measure fills in the features of a commit.
func (s *Search) Measure(commit int, f *Indexed) {
	*f = Indexed{
		BestText: s.best.text, BestPath: s.best.path, BestPromise: s.best.promise, QueryWords: float32(len(s.Words)),
		NamedFiles: float32(s.namedFiles), Naming: float32(s.Naming), Sharing: float32(s.Sharing), PublicationLag: unknown,
		Promise: s.commits[commit].promise - s.best.promise, Untagged: s.untagged(), LastRelease: s.lastRelease, WindowLag: s.windowLag,
	}
	twins := s.Index.Twins(commit)
	s.measureMessage(commit, f)
	s.measurePaths(commit, f)
	s.measureTime(commit, twins, f)
	s.measureWindows(commit, twins, f)
	s.measureKin(commit, twins, f)
	s.measureLeads(commit, f)
}

func (s *Search) measureMessage(commit int, f *Indexed) {
	x, m := s.Index, &s.commits[commit]
	words := x.Words(commit)
	f.NamesAdvisory, f.SharesTicket = Flag(m.names), m.ticket
	f.NamesRelated = float32(terms.Shared(x.Tickets(commit), s.Related))
	f.NamesOthers = float32(x.Facts(commit).Vulnerabilities) - float32(terms.Shared(x.Tickets(commit), s.Names))
	f.Tickets = float32(len(x.Tickets(commit))) - float32(x.Facts(commit).Vulnerabilities)
	f.Text, f.TextShare = m.text, Share(m.text, s.best.text)
	f.TextNear, f.TextInside = over(m.text, s.bestNear.text), over(m.text, s.bestInside.text)
	f.MessageWords = float32(len(words))
	for _, term := range words {
		if i := s.Position(term); i >= 0 {
			f.RarestWord = max(f.RarestWord, s.Weights[i])
			f.TextCovered += s.Weights[i] / s.allWeight
			f.MessageCovered += 1 / f.MessageWords
		}
	}
	f.MessageSymbols = float32(terms.Shared(words, s.Symbols))
	if f.MessageCovered*f.MessageWords > 1.5 {
		message := x.Message(commit)
		f.Phrases = float32(terms.Shared(pairs(terms.Append(nil, message[:min(len(message), 400)])), s.phrases))
	}
	for id := range terms.IDs(x.Subject(commit)) {
		if terms.Has(s.Names, id.Term()) {
			f.SubjectNamesAdvisory = 1
		} else if id.IsVulnerability() {
			f.SubjectNamesOthers = 1
			year, _ := id.CVE()
			f.OtherCVE = max(f.OtherCVE, Flag(year != 0 && s.year != 0 && !m.names && f.NamesRelated == 0))
		}
	}
	f.OtherTicket = Flag(len(s.Tickets) > 0 && f.Tickets > 0 && m.ticket == 0)
	subject := terms.Of(x.Subject(commit))
	f.SubjectText, f.SubjectCovered = s.weigh(subject, s.Weights), Share(terms.Shared(subject, s.Words), len(subject))

	all, heading := terms.MarksOf(words...), terms.MarksOf(subject...)
	f.WeaknessWords = float32(terms.Marked(words, s.Weaknesses))
	f.OtherWeakness = float32(bits.OnesCount64(uint64(all.Weaknesses() &^ s.Weaknesses)))
	for cue, field := range []*float32{
		terms.Security: &f.Security, terms.Fault: &f.Fault, terms.Fix: &f.Fix, terms.Harden: &f.Harden, terms.Credit: &f.Credit, terms.Backport: &f.Backport,
		terms.Revert: &f.Revert, terms.Release: &f.Release, terms.Docs: &f.Docs, terms.Test: &f.Test, terms.Tidy: &f.Tidy, terms.Feature: &f.Feature,
	} {
		*field = Flag(all.Has(terms.Cue(cue))) + Flag(heading.Has(terms.Cue(cue)))
	}
}

// over is a score over the best of a group, and unknown if the group is empty.
func over(score, best float32) float32 {
	if best == 0 {
		return unknown
	}
	return score / best
}

func (s *Search) measurePaths(commit int, f *Indexed) {
	x, m := s.Index, &s.commits[commit]
	f.Path, f.PathShare = m.path, Share(m.path, s.best.path)
	f.PathNear, f.PathInside = over(m.path, s.bestNear.path), over(m.path, s.bestInside.path)
	var kinds [history.Kinds]float32
	for _, path := range x.Touched(commit) {
		p, kind := &s.paths[path], x.PathKind(path)
		kinds[kind]++
		if kind != history.Source {
			f.TestPath = max(f.TestPath, p.score)
			continue
		}
		f.SourcePath, f.NamesFile = max(f.SourcePath, p.score), max(f.NamesFile, float32(p.named))
		f.MeanPath += p.score
		f.NamedShare += Flag(p.named > 0)
		f.Affinity = max(f.Affinity, p.affinity)
		f.PathSecurity = max(f.PathSecurity, Share(p.security, p.commits+20))
		f.PathCommits += Share(int(p.commits), s.total)
	}
	sources := kinds[history.Source]
	f.MeanPath, f.NamedShare, f.PathCommits = Share(f.MeanPath, sources*s.best.path), Share(f.NamedShare, sources), Share(f.PathCommits, sources)
	f.Files, f.SourceFiles, f.TestFiles = float32(x.Facts(commit).Files), sources, kinds[history.Test]
	f.NoteFiles, f.SupportFiles = kinds[history.Notes], kinds[history.Support]
}

func (s *Search) releaseTime(release int) int64 {
	return s.Index.Facts(s.Index.Releases[release].Commit).Committed
}

func days(from, to int64) float32 { return float32(to-from) / history.Day }

func (s *Search) measureTime(commit int, twins []int, f *Indexed) {
	x := s.Index
	order := int(s.commits[commit].order)
	authored, committed := s.dates(commit)
	f.Committed, f.Authored, f.Delay = s.daysEarly(committed), s.daysEarly(authored), days(authored, committed)
	f.CommitsBefore, f.YearsBeforeID, f.Released, f.DaysToRelease, f.CommitsToRelease = unknown, unknown, unknown, unknown, unknown
	if !s.Advisory.Published.IsZero() {
		f.CommitsBefore = float32(s.published - order)
	}
	if s.year != 0 {
		start := time.Date(s.year, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
		f.YearsBeforeID, f.PublicationLag = days(committed, start)/365, float32(int(s.daysEarly(start)/365))
		if s.Advisory.Published.IsZero() {
			f.PublicationLag = unknown
		}
	}
	const deep = 200
	f.Depth = float32(min(deep, s.total-1-order))
	if release := int(x.Place(commit).Release); release != history.None {
		f.Depth = unknown
		f.Released, f.DaysToRelease = s.daysEarly(s.releaseTime(release)), days(committed, s.releaseTime(release))
		f.CommitsToRelease = float32(int(s.commits[x.Releases[release].Commit].order) - order)
	}
	f.FirstTwin, f.KinReleased = f.Committed, f.Released
	for _, twin := range twins {
		f.FirstTwin = max(f.FirstTwin, s.daysEarly(x.Facts(twin).Committed))
		if release := int(x.Place(twin).Release); release != history.None {
			f.KinReleased = nearer(f.KinReleased, s.daysEarly(s.releaseTime(release)))
		}
	}
}

func (s *Search) measureWindows(commit int, twins []int, f *Indexed) {
	fields := [roles]*float32{&f.InFixed, &f.InAfterLast, &f.InAfterMentioned, &f.InDoubted}
	f.InFixed, f.InAfterLast, f.InAfterMentioned, f.InDoubted = unknown, unknown, unknown, unknown
	f.KinInWindow, f.WindowsCovered, f.AlreadyAffected, f.BeforeWindowEnd, f.AfterWindowStart = unknown, unknown, unknown, unknown, unknown
	kin := s.inside[commit]
	for _, twin := range twins {
		kin |= s.inside[twin]
	}
	_, committed := s.dates(commit)
	f.NarrowestWindow = unknown
	var firm uint32
	for i, window := range s.Windows {
		worth := 1 / log(3+float32(window.Commits))
		raise(fields[window.Role], worth*float32(s.inside[commit]>>i&1))
		if window.Role == Doubted {
			continue
		}
		firm |= 1 << i
		f.NarrowestWindow = nearer(f.NarrowestWindow, float32(window.Commits))
		raise(&f.KinInWindow, worth*float32(kin>>i&1))
		if window.To != history.None {
			f.BeforeWindowEnd = nearer(f.BeforeWindowEnd, days(committed, s.releaseTime(window.To)))
		}
		if window.From != history.None {
			f.AfterWindowStart = nearer(f.AfterWindowStart, days(s.releaseTime(window.From), committed))
		}
	}
	if firm != 0 {
		f.WindowsCovered = Share(bits.OnesCount32(kin&firm), bits.OnesCount32(firm))
		f.AlreadyAffected = Share(bits.OnesCount32(s.before[commit]&firm), bits.OnesCount32(firm))
	}
}

// raise lifts a feature to a value, which also replaces an unknown.
func raise(field *float32, value float32) {
	if !(*field >= value) {
		*field = value
	}
}

func (s *Search) measureKin(commit int, twins []int, f *Indexed) {
	x := s.Index
	facts, place := x.Facts(commit), x.Place(commit)
	f.Merge, f.Brought, f.Trunk = Flag(len(x.Parents(commit)) > 1), float32(place.Brought), float32(place.Trunk)
	f.Twins, f.OwnCommitter = float32(len(twins)), Flag(facts.Author == facts.Committer)
	author := s.authors[facts.Author]
	f.AuthorShare, f.AuthorSecurity = Share(int(author.commits), s.total), Share(author.security, author.commits+10)
	kin := append([]int{commit}, twins...)
	for _, twin := range twins {
		f.EarlierTwins += Flag(twin < commit)
	}
	if place.MergedBy != history.None {
		if f.Merged = float32(x.Place(int(place.MergedBy)).Brought); isPullRequest(x, int(place.MergedBy)) {
			kin = append(kin, int(place.MergedBy))
		}
	}
	for _, other := range kin {
		m := &s.commits[other]
		f.KinNamesAdvisory, f.KinSharesTicket = max(f.KinNamesAdvisory, Flag(m.names)), max(f.KinSharesTicket, m.ticket)
		f.KinText = max(f.KinText, Share(m.text, s.best.text))
	}
}

// Candidate measures a commit by the index, and leaves the rest to MeasureDiffs and MeasureMeaning.
func (s *Search) Candidate(commit int) *Candidate {
	c := &Candidate{Commit: commit, Unreleased: len(s.Index.Releases) > 0, Tidies: onlyTidies(s.Index, commit)}
	s.Measure(commit, &c.Indexed)
	var firm uint32
	for i, window := range s.Windows {
		if window.Role != Doubted {
			firm |= 1 << i
		}
	}
	c.Windows = s.inside[commit] & firm
	for _, twin := range append(s.Index.Twins(commit), commit) {
		c.KinWindows |= s.inside[twin] & firm
		c.Unreleased = c.Unreleased && s.Index.Place(twin).Release == history.None
	}
	return c
}
