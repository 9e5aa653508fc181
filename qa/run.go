package qa

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"sync"

	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/run"
	"qtr/qa/scorecard"
)

type (
	// A Runner runs a project's tests in a sandbox. [run.New] makes one.
	Runner = run.Runner
	// A BaseError is every candidate's Err if the tests cannot run even without a patch.
	BaseError = run.BaseError
)

// A RunCard moves a judgement from text by the signals of running the tests. Few patches have those,
// so it is fitted apart.
type RunCard struct {
	// Own is the weight of that judgement's log-odds.
	Own float64 `json:"own"`
	// Margin lowers the threshold's log-odds, so that as many correct patches are kept as without the signals.
	Margin float64 `json:"margin"`
	scorecard.Card
}

//go:embed models/run.json
var runWeights []byte

var builtinRunCard = sync.OnceValue(func() *RunCard {
	card := new(RunCard)
	if err := json.Unmarshal(runWeights, card); err != nil {
		panic(err)
	}
	return card
})

// Apply returns the judgement with the signals weighed in. Without any that it knows, nothing moves.
func (c *RunCard) Apply(j scorecard.Judgement, signals []observe.Signal) scorecard.Judgement {
	terms := map[string]observe.Term{}
	for _, term := range run.Terms() {
		terms[term.Name] = term
	}
	if !slices.ContainsFunc(signals, func(signal observe.Signal) bool { return terms[signal.Name].Name != "" }) {
		return j
	}
	moved := func(p, by float64) float64 { return linear.Sigmoid(c.Own*linear.Logit(p) + by) }
	usual := c.LogOdds(nil)
	j.Probability, j.Threshold, j.BaseRate = moved(j.Probability, c.LogOdds(signals)), moved(j.Threshold, usual-c.Margin), moved(j.BaseRate, usual)
	reasons := c.Reasons(signals, terms)
	for _, reason := range j.Reasons {
		reason.Effect *= c.Own
		reasons = append(reasons, reason)
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(b.Effect*b.Effect, a.Effect*a.Effect) })
	j.Reasons = reasons
	return j
}

// weighRun is the second stage. It also runs the subjects that text has dropped, since a test's name says more.
func (m *Model) weighRun(ctx context.Context, task *observe.Task, subjects []*subject) error {
	observer := m.settings.Replay
	if m.settings.Run != nil {
		observer = run.Observer{Runner: m.settings.Run, Ignored: m.settings.IgnoreFlags, LLM: m.settings.LLM}
	} else if observer == nil {
		return nil
	}
	if err := m.gather(ctx, task, observer); err != nil {
		return err
	}
	for _, s := range subjects {
		if s.Run == nil {
			continue
		}
		if run.Concerns(s.Run) {
			s.Flags = slices.DeleteFunc(s.Flags, func(flag Flag) bool { return flag.Code == observe.OffTopic })
			s.among = s.among.OnTopic()
		}
		s.among, s.basis = cmp.Or(m.card.Run, builtinRunCard()).Apply(s.among, s.Signals), append(s.basis, RunBasis)
	}
	if len(subjects) == 1 {
		subjects[0].alone = subjects[0].among
	}
	return nil
}
