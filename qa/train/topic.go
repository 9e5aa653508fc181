package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"qtr/data/corpus"
	"qtr/internal/parallel"
	"qtr/internal/stats"
	"qtr/qa/observe"
	"qtr/qa/observe/topic"
	"qtr/qa/scorecard"
)

// A pairing is a correct patch with its own report, or any patch with another bug's.
type pairing struct {
	Sample
	// reportGroup is the bug group of the report, and Group that of the patch.
	reportGroup string
}

// pairingsPerBug bounds the patches of a bug that teach the topic: more of them are much alike.
const pairingsPerBug = 3

// vocabularyOf counts the words of the rows' reports and patches.
func vocabularyOf(rows []row) topic.Vocabulary {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.patch == nil })
	tasks, _ := tasksOf(rows, make([]float64, len(rows)))
	return topic.NewVocabulary(tasks)
}

// pairingsOf sets some patches of each bug against its own report, another of its project, and one of another project.
func pairingsOf(ctx context.Context, trained *trainedNetwork, vocabulary *topic.Vocabulary, rows []row, seed uint64) ([]pairing, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	var bugs []*corpus.Bug
	taken := map[*corpus.Bug]int{}
	var paired, own []row
	for _, i := range random.Perm(len(rows)) {
		if r := rows[i]; r.correct && taken[r.bug] < pairingsPerBug {
			if taken[r.bug]++; taken[r.bug] == 1 {
				bugs = append(bugs, r.bug)
			}
			own = append(own, r)
		}
	}
	var origins []*corpus.Bug
	for _, r := range own {
		for _, bug := range []*corpus.Bug{r.bug, corpus.Stranger(r.bug, bugs, true, random), corpus.Stranger(r.bug, bugs, false, random)} {
			if bug != nil {
				paired, origins = append(paired, r), append(origins, r.bug)
				paired[len(paired)-1].bug = bug
			}
		}
	}
	relevances, err := trained.relevances(ctx, paired)
	if err != nil {
		return nil, err
	}
	tasks, candidates := tasksOf(paired, relevances)
	err = parallel.For(ctx, len(tasks), func(i int) error { return tasks[i].Gather(ctx, topic.Observer{Vocabulary: vocabulary}) })
	var pairings []pairing
	for i, c := range candidates {
		if from := origins[i]; c.Signals != nil {
			sample := Sample{Signals: c.Signals, Correct: paired[i].bug == from, Weight: 1 / math.Sqrt(float64(taken[from])), Bug: strconv.Itoa(i), Group: from.Group}
			pairings = append(pairings, pairing{sample, paired[i].bug.Group})
		}
	}
	return pairings, err
}

// fitTopic returns nil if the pairings hold no patch for another bug. Its cards have no limits yet.
func fitTopic(ctx context.Context, pairings []pairing, vocabulary topic.Vocabulary, skip func(group string) bool, seed uint64) (*scorecard.Topic, error) {
	var all, tested []Sample
	testedGroups := map[string]bool{}
	for _, p := range pairings {
		if skip(p.Group) || skip(p.reportGroup) {
			continue
		}
		if all = append(all, p.Sample); (&observe.Evidence{Signals: p.Signals}).Has(topic.TestWords) {
			tested, testedGroups[p.reportGroup] = append(tested, p.Sample), true
		}
	}
	if !slices.ContainsFunc(all, func(s Sample) bool { return !s.Correct }) {
		return nil, nil
	}
	fitted, err := Calibrated(ctx, topic.Terms(false), all, seed)
	t := &scorecard.Topic{Vocabulary: vocabulary, Report: &scorecard.TopicCard{Card: fitted.Card}}
	if err == nil && len(testedGroups) >= fewestBugs {
		fitted, err = Calibrated(ctx, topic.Terms(true), tested, seed)
		t.Tests = &scorecard.TopicCard{Card: fitted.Card}
	}
	return t, err
}

// The shares of correct patches that are doubted, and flagged as off topic.
const doubtedShare, flaggedShare = 0.07, 0.022

// highestLimits bound those that are fitted, for a corpus too small to tell.
var highestLimits = scorecard.Limits{Doubt: 0, Flag: -1.5}

// lowestDoubt is about where a patch shares no word with the report. Many fixes of a compiler do
// not, but without doubt below this, a patch for any other project would pass on its looks alone.
const lowestDoubt = -1.3

// setLimits finds how low the log-odds of correct patches go: for each family, and for all the bugs that have failing tests.
func setLimits(t *scorecard.Topic, examples []example, taught map[scorecard.Family][][]example) {
	t.Report.Limits = map[scorecard.Family]scorecard.Limits{}
	for family, bugs := range taught {
		t.Report.Limits[family] = limitsOf(&t.Report.Card, slices.Concat(bugs...))
	}
	if t.Tests != nil {
		tested := slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return !e.Has(topic.TestWords) })
		t.Tests.Limits = map[scorecard.Family]scorecard.Limits{scorecard.General: limitsOf(&t.Tests.Card, tested)}
	}
}

// limitsOf sets the flag low enough for each data set, and the doubt by all of them.
func limitsOf(card *scorecard.Card, examples []example) scorecard.Limits {
	var all []float64
	bySet := map[string][]float64{}
	for _, e := range examples {
		if e.correct && card.Measured(e.Candidate) {
			logOdds := stats.Rounded(card.LogOdds(e.Signals))
			all, bySet[e.set] = append(all, logOdds), append(bySet[e.set], logOdds)
		}
	}
	quantile := func(values []float64, share float64) float64 {
		slices.Sort(values)
		return values[int(share*float64(len(values)))]
	}
	limits := highestLimits
	for _, logOdds := range bySet {
		limits = scorecard.Limits{Doubt: min(limits.Doubt, max(quantile(all, doubtedShare), lowestDoubt)), Flag: min(limits.Flag, quantile(logOdds, flaggedShare))}
	}
	return limits
}

// tasksOf gathers rows by bug. candidates[i] is that of rows[i].
func tasksOf(rows []row, relevances []float64) (tasks []*observe.Task, candidates []*observe.Candidate) {
	taskOf := map[*corpus.Bug]*observe.Task{}
	for i, r := range rows {
		if taskOf[r.bug] == nil {
			taskOf[r.bug] = &observe.Task{Bug: r.bug.Visible()}
			tasks = append(tasks, taskOf[r.bug])
		}
		candidates = append(candidates, &observe.Candidate{Patch: r.patch, Change: r.change, Edit: observe.EditOf(r.change), Relevance: relevances[i]})
		taskOf[r.bug].Candidates = append(taskOf[r.bug].Candidates, candidates[i])
	}
	return tasks, candidates
}
