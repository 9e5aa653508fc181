package locate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
	"qtr/locate/terms"
	"qtr/model/linear"
)

// A Reason is one fact that speaks for a commit.
type Reason struct {
	Text string `json:"text"`
	// Effect is how far the fact raised the score's log-odds. Only the default model tells it.
	Effect float64 `json:"effect,omitempty"`
}

const (
	maxReasons  = 5
	leastEffect = 0.1
)

// A fact is a sentence about a commit, with the names of the features behind it. Its text is empty if it does not hold.
type fact struct{ text, features string }

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (r ranking) facts(c *feature.Candidate) []fact {
	x := r.Index
	var inPaths, inCode []terms.Term
	file := ""
	for _, path := range x.Touched(c.Commit) {
		if inPaths = append(inPaths, x.PathWords(path)...); file == "" && r.NamesFile(x.Path(path)) > 0 {
			file = x.Path(path)
		}
	}
	for hunk := range c.Digest.Hunks() {
		for side := range history.Sides {
			inCode = append(inCode, c.Digest.Words(hunk, side)...)
		}
	}
	ids := r.sharedIDs(c.Commit)
	return []fact{
		{cmp.Or(when(c.NamesAdvisory > 0, "its message names the advisory"), when(c.KinNamesAdvisory > 0, "a copy or its merge names the advisory"), when(c.AddsName > 0, "its diff names the advisory")),
			"NamesAdvisory SubjectNamesAdvisory KinNamesAdvisory AddsName Naming"},
		{cmp.Or(when(ids != "", "shares %s with the advisory", ids), when(c.KinSharesTicket+c.AddsTicket > 0, "a copy, its merge or its diff shares a ticket with the advisory")),
			"SharesTicket KinSharesTicket AddsTicket Sharing"},
		{r.window(c.Commit), "InFixed InAfterLast InAfterMentioned InDoubted KinInWindow WindowsCovered AlreadyAffected BeforeWindowEnd AfterWindowStart"},
		{cmp.Or(when(file != "", "changes %s, which the advisory names", file), r.shared("its paths have", inPaths)),
			"Path PathShare PathNear PathInside SourcePath MeanPath TestPath NamesFile NamedShare Affinity Turn"},
		{r.shared("its message has", x.Words(c.Commit)),
			"Text TextShare TextNear TextInside KinText SubjectText SubjectCovered RarestWord TextCovered MessageCovered Phrases MessageSymbols Similarity SimilarityGap"},
		{r.shared("its diff has", inCode), "InChanged InAdded InRemoved InSection InHunks InTests InNotes Anywhere BestHunk Density RarestInCode ChangedShare HunksShare " +
			"AnywhereShare BestHunkShare NotesShare TestsShare SymbolsChanged SymbolsInSection SymbolsAround SymbolsInTests WordsCovered SymbolsCovered"},
		{r.timing(c.Commit),
			"Committed Authored FirstTwin CommitsBefore YearsBeforeID Released KinReleased"},
		{when(c.RepairWords+c.WeaknessWords > 0, "reads like a repair of %s", strings.Join(r.Weaknesses.Names(), " or ")), "WeaknessWords RepairHunks RepairWords"},
		{when(c.Security+c.Fault+c.SecurityWords > 0, "speaks of security or a fault"), "Security Fault Harden SecurityWords FaultWords HardenWords"},
	}
}

func (r ranking) reasons(candidate int) []Reason {
	c := r.Candidates[candidate]
	staged, explained := r.ranker.(*rank.Staged)
	var effects []float64
	if explained {
		_, effects = staged.Alone.Explain(feature.Row(&c.Features))
	}
	names, _ := feature.Describe[feature.Features]()
	reasons := []Reason{}
	add := func(text string, effect float64) {
		if text != "" && (!explained || effect >= leastEffect) {
			reasons = append(reasons, Reason{text, math.Round(effect*100) / 100})
		}
	}
	for _, f := range r.facts(c) {
		effect := 0.0
		for name := range strings.FieldsSeq(f.features) {
			if explained {
				effect += effects[slices.Index(names, name)]
			}
		}
		add(f.text, effect)
	}
	for i := 1; explained && i < len(r.stages); i++ {
		gain := linear.Logit(r.stages[i].Scores[candidate]) - linear.Logit(r.stages[i-1].Scores[candidate])
		if i < len(r.stages)-1 {
			add(strings.TrimSuffix("the LLM takes it for the fix: "+strings.Join(strings.Fields(r.Opinions[c.Commit].Reason), " "), ": "), gain)
		} else {
			add(r.tie(candidate), gain)
		}
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(b.Effect, a.Effect) })
	if r.isLinked(candidate) {
		reasons = slices.Insert(reasons, 0, Reason{Text: "the advisory links it"})
	}
	return reasons[:min(len(reasons), maxReasons)]
}

func (r ranking) timing(commit int) string {
	if r.Advisory.Published.IsZero() {
		return ""
	}
	daysEarly := math.Ceil(float64(r.Advisory.Published.Time().Unix()-r.Index.Facts(commit).Committed) / history.Day)
	unit := cmp.Or(when(math.Abs(daysEarly) == 1, "day"), "days")
	return cmp.Or(when(daysEarly == 0, "made on the day of publication"),
		when(daysEarly > 0, "made %.0f %s before publication", daysEarly, unit), when(daysEarly < 0, "made %.0f %s after publication", -daysEarly, unit))
}

// tie names the bond to the best other change, if that is a likely fix.
func (r ranking) tie(candidate int) string {
	for _, other := range rank.Order(r.scores()) {
		b := r.Candidates[candidate].Bond(r.Index, r.Candidates[other])
		if other == candidate || b.Alike() {
			continue
		}
		if r.scores()[other] < rank.Likely {
			break
		}
		id := r.short(r.Candidates[other].Commit)
		return cmp.Or(when(b.Branch > 0, "merged together with %s", id), when(b.Tickets+b.Cites > 0, "refers to %s or to its ticket", id),
			when(b.Paths > 0 && b.Days < 14, "changes the files of %s at about its time", id), when(b.Author > 0 && b.Days < 3, "by the author of %s at about its time", id))
	}
	return ""
}

// shared quotes the advisory's rarest words among some terms.
func (r ranking) shared(lead string, found []terms.Term) string {
	const maxWords = 4
	set := terms.Set(slices.Clone(found))
	weights := map[terms.Term]float32{}
	var words []string
	for _, word := range terms.Words(r.Prose) {
		term, _ := terms.Whole(word)
		if i := r.Position(term); i >= 0 && len(word) > 2 && weights[term] == 0 && terms.Has(set, term) {
			weights[term], words = r.Weights[i], append(words, word)
		}
	}
	weight := func(word string) float32 {
		term, _ := terms.Whole(word)
		return weights[term]
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })
	return when(len(words) > 0, "%s the advisory's words %s", lead, strings.Join(words[:min(len(words), maxWords)], ", "))
}

func (r ranking) sharedIDs(commit int) string {
	var ids []string
	for id := range terms.IDs(r.Index.Message(commit)) {
		if terms.Has(r.Tickets, id.Term()) && !slices.Contains(ids, string(id)) {
			ids = append(ids, string(id))
		}
	}
	return strings.Join(ids, ", ")
}

// window says how the commit's first release fits the advisory's versions.
func (r ranking) window(commit int) string {
	x := r.Index
	for _, w := range r.Windows {
		switch {
		case w.To == history.None || w.To != int(x.Place(commit).Release):
		case w.Role == feature.Fixed:
			return fmt.Sprintf("new in %s, which the advisory gives as fixed", x.Releases[w.To].Tag)
		case w.Role == feature.Doubted:
			return fmt.Sprintf("new in %s, which the advisory names", x.Releases[w.To].Tag)
		default:
			return fmt.Sprintf("new in %s, which follows the affected %s", x.Releases[w.To].Tag, x.Releases[w.From].Tag)
		}
	}
	return ""
}
