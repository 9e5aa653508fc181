package rank

import (
	"math"
	"slices"

	"qtr/locate/feature"
)

// anchors is how many of the best commits the others are compared with.
const anchors = 8

// Ties are the features of ranking 2.
type Ties struct {
	Score, Gap, Place float32
	// Lead is how far the best commit is ahead of the best that is no copy of it.
	Best, Lead float32

	// Each kind of bond, at its strongest to any other anchor, times that anchor's odds against the best commit.
	ByCopy, ByLines, ByContained, ByMessage, ByPaths, ByTickets, ByAdjacency, ByBranch, ByCitation float32 `trend:"+"`
	ByAuthorAndTime, ByPathsAndTime, ByMessageAndTime, ByAll                                       float32 `trend:"+"`
	// CopyScore is the best score among the commit's copies; Copies counts them among the anchors.
	CopyScore, CopyAhead, Copies float32

	// The bond to the best other commit, and how the two compare.
	feature.Bond
	Later, LeaderMerges, LeaderNames, SizeRatio float32

	// What of the commit itself decides whether a tie matters.
	Merge, SourceFiles, AddedLines, Trunk, NamesOthers, Revert, Tidy, KinInWindow, Committed, Twins, EarlierTwins float32

	// More bonds, to the best commits of distinct changes, and the best score of a change that the commit is bound to.
	ByEdit, BySharedTicket, ByPathsAndMonth, ByRelease, ByDay, BoundScore float32 `trend:"+"`
	// Uncovered is 1 in a window that the best commit and its twins leave without a fix.
	Uncovered float32
	// Rivals adds up the odds of the other changes against the best commit's.
	Rivals float32
	// What tells whether the history holds a fix at all.
	Untagged, LastRelease, Depth, AlreadyAffected, Naming, NamesAdvisory, SharesTicket, Sharing float32
	// More of the commit itself.
	Files, Security, Fix, TextShare, PathShare, AnywhereShare, LeadPath, DaysToRelease float32
	WordsCovered, SymbolsCovered                                                       float32 `trend:"+"`
	OtherCVE, OtherTicket                                                              float32 `trend:"-"`
	// Wording is the commit's score by a Wording, and WordingGap that less the best commit's.
	Wording, WordingGap float32 `trend:"+"`
}

// tie measures each candidate's ties to the best ones.
func tie(c *Case, scores []float64, wording Wording) []Ties {
	order := Order(scores)
	ties := make([]Ties, len(order))
	if len(order) == 0 {
		return nil
	}
	best, lead := scores[order[0]], math.NaN()
	worded := wording.scores(c)
	heads, rivals := distinct(c, scores, order)
	for place, i := range order {
		own := c.Candidates[i]
		t := &ties[i]
		*t = Ties{
			Score: float32(scores[i]), Gap: float32(scores[i] - best), Place: float32(place), Best: float32(best), CopyScore: -20,
			Merge: own.Merge, SourceFiles: own.SourceFiles, AddedLines: own.AddedLines, Trunk: own.Trunk, NamesOthers: own.NamesOthers,
			Revert: own.Revert, Tidy: own.Tidy, KinInWindow: own.KinInWindow, Committed: own.Committed, Twins: own.Twins, EarlierTwins: own.EarlierTwins,
			BoundScore: -20, Rivals: rivals, Uncovered: feature.Flag(own.Windows != 0 && own.Windows&c.Candidates[order[0]].KinWindows == 0),
			Untagged: own.Untagged, LastRelease: own.LastRelease, Depth: own.Depth, AlreadyAffected: own.AlreadyAffected,
			Naming: own.Naming, NamesAdvisory: own.NamesAdvisory, SharesTicket: own.SharesTicket, Sharing: own.Sharing,
			Files: own.Files, Security: own.Security, Fix: own.Fix, TextShare: own.TextShare, PathShare: own.PathShare,
			AnywhereShare: own.AnywhereShare, LeadPath: own.LeadPath, DaysToRelease: own.DaysToRelease,
			Wording: worded[i], WordingGap: worded[i] - worded[order[0]],
			WordsCovered: own.WordsCovered, SymbolsCovered: own.SymbolsCovered, OtherCVE: own.OtherCVE, OtherTicket: own.OtherTicket,
		}
		for _, j := range heads {
			if head := c.Candidates[j]; j != i {
				sameRelease := c.Index.Place(own.Commit).Release == c.Index.Place(head.Commit).Release || own.KinWindows&head.KinWindows != 0
				t.addHead(own.Bond(c.Index, head), sameRelease, float32(math.Exp((scores[j]-best)/2)), float32(scores[j]))
			}
		}
		first := true
		for _, j := range order[:min(anchors, len(order))] {
			if j == i {
				continue
			}
			anchor := c.Candidates[j]
			bond := own.Bond(c.Index, anchor)
			t.add(bond, float32(math.Exp((scores[j]-best)/2)), float32(scores[j]))
			if first {
				first = false
				t.Bond, t.Later, t.LeaderMerges, t.LeaderNames = bond, feature.Flag(own.Commit > anchor.Commit), anchor.Merge, anchor.NamesAdvisory
				t.SizeRatio = (1 + own.AllAdded) / (1 + anchor.AllAdded)
				if place > 0 && math.IsNaN(lead) && !bond.Alike() {
					lead = best - scores[i]
				}
			}
		}
		t.CopyAhead = max(t.CopyScore-t.Score, -5)
	}
	for i := range ties {
		ties[i].Lead = float32(lead)
	}
	return ties
}

func (t *Ties) add(b feature.Bond, odds, score float32) {
	lift := func(field *float32, strength float32) { *field = max(*field, odds*strength) }
	lift(&t.ByLines, b.Lines)
	lift(&t.ByContained, b.Contained)
	lift(&t.ByMessage, b.Message)
	lift(&t.ByPaths, b.Paths)
	lift(&t.ByTickets, b.Tickets)
	lift(&t.ByAdjacency, b.Adjacent*b.Author)
	lift(&t.ByBranch, b.Branch)
	lift(&t.ByCitation, b.Cites)
	lift(&t.ByAuthorAndTime, b.Author*b.Closeness())
	lift(&t.ByPathsAndTime, b.Paths*b.Closeness())
	lift(&t.ByMessageAndTime, b.Message*b.Closeness())
	lift(&t.ByAll, (0.3+b.Author)*b.Closeness()*(b.Paths+b.Contained+b.Message+b.Tickets))
	if b.Alike() {
		lift(&t.ByCopy, 1)
		t.CopyScore = max(t.CopyScore, score)
		t.Copies++
	}
}

func (t *Ties) addHead(b feature.Bond, sameRelease bool, odds, score float32) {
	lift := func(field *float32, strength float32) { *field = max(*field, odds*strength) }
	lift(&t.ByEdit, b.Edit)
	lift(&t.BySharedTicket, b.SharedTicket*(0.5+b.Paths/2))
	lift(&t.ByPathsAndMonth, b.Paths/(1+b.Days/30))
	lift(&t.ByRelease, b.Paths*feature.Flag(sameRelease))
	lift(&t.ByDay, b.Author/(1+b.Days*8))
	if b.Alike() || b.Edit >= 0.5 || b.Cites > 0 || b.Paths > 0 && (b.SharedTicket > 0 || b.Branch > 0) {
		t.BoundScore = max(t.BoundScore, score)
	}
}

// distinct returns the best few candidates that are no copy of a better one, and the odds of the others against the first.
func distinct(c *Case, scores []float64, order []int) (heads []int, rivals float32) {
	const wanted = 4
	for _, i := range order {
		if len(heads) == wanted {
			break
		}
		if !slices.ContainsFunc(heads, func(head int) bool { return c.Candidates[i].Bond(c.Index, c.Candidates[head]).Alike() }) {
			heads, rivals = append(heads, i), rivals+float32(math.Exp(scores[i]-scores[order[0]]))
		}
	}
	return heads, rivals - 1
}
