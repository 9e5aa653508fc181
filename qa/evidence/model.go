package evidence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"qtr/internal/stats"
	"qtr/model/linear"
)

// A Model judges cases. It is safe for concurrent use, and encodes as JSON.
type Model struct {
	panels map[family]*panel
}

// A panel judges one family of code.
type panel struct {
	Alone stage `json:"alone"`
	// Among reads the comparisons as well as the cues.
	Among stage `json:"among"`
}

// A stage is a calibrated scorecard with its thresholds.
type stage struct {
	scorecard
	BaseRate   float64    `json:"base_rate"`
	Thresholds thresholds `json:"thresholds"`
}

type thresholds struct {
	// ByRecall is a stats.RecallTable after an entry for 0 percent, which the stored format has.
	ByRecall [101]float64 `json:"by_recall"`
	Balanced float64      `json:"balanced"`
}

func (t *thresholds) byRecall() *stats.RecallTable { return (*stats.RecallTable)(t.ByRecall[1:]) }

func (t *thresholds) setByRecall(table *stats.RecallTable) {
	t.ByRecall[0], *t.byRecall() = table[0], *table
}

// terms lists the columns of a row: the cues, then the comparisons.
var terms = sync.OnceValue(func() []term {
	var all []term
	for _, c := range cues() {
		all = append(all, c.term)
	}
	for _, c := range comparisons {
		all = append(all, c.term)
	}
	return all
})

func (m *Model) panelFor(f family) *panel { return cmp.Or(m.panels[f], m.panels[general]) }

// Alone judges a change without regard to any other.
func (m *Model) Alone(c *Case) Judgement {
	return m.panelFor(c.family).Alone.judge(c, c.row())
}

// Among judges the candidates of one bug together, and returns a judgement for each in turn.
// Their order plays no part, and a change that is given twice counts once.
func (m *Model) Among(cases []*Case) []Judgement {
	rivals := distinct(cases)
	judgements := make([]Judgement, len(cases))
	p := m.panelFor(commonFamily(rivals))
	f := fieldOf(rivals, &p.Alone.scorecard)
	for i, c := range cases {
		if at, found := slices.BinarySearchFunc(rivals, c, byKey); found && len(rivals) > 1 {
			judgements[i] = p.Among.judge(c, c.rowIn(f, at))
		} else {
			judgements[i] = m.Alone(c)
		}
	}
	return judgements
}

func byKey(a, b *Case) int { return cmp.Compare(a.key, b.key) }

// distinct returns one case for each change that does something, sorted by key.
func distinct(cases []*Case) []*Case {
	sorted := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return c.empty })
	slices.SortFunc(sorted, func(a, b *Case) int {
		return cmp.Or(byKey(a, b), slices.Compare(a.profile.parts[byPlace], b.profile.parts[byPlace]))
	})
	return slices.CompactFunc(sorted, func(a, b *Case) bool { return a.key == b.key })
}

// commonFamily returns the family of most cases, so that one scorecard ranks them all.
func commonFamily(cases []*Case) family {
	counts := map[family]int{}
	for _, c := range cases {
		counts[c.family]++
	}
	return slices.MaxFunc([]family{java, python, general}, func(a, b family) int { return counts[a] - counts[b] })
}

func (c *Case) row() []float64 {
	row := make([]float64, len(c.findings), len(terms()))
	for i, found := range c.findings {
		row[i] = found.value
	}
	return row
}

func (c *Case) rowIn(f field, at int) []float64 {
	row := c.row()
	for _, comparison := range comparisons {
		row = append(row, comparison.measure(f.standings[at], f))
	}
	return row
}

// Limits on the reasons that are given.
const (
	maxReasons  = 5
	leastEffect = 0.05
)

func (s *stage) judge(c *Case, row []float64) Judgement {
	j := Judgement{BaseRate: s.BaseRate, thresholds: &s.Thresholds}
	if c.empty {
		// This is a rule, not a weight: such a patch cannot fix anything.
		const hopeless = 0.001
		j.Probability = hopeless
		j.Reasons = []Reason{{Text: "changes nothing but comments, layout or documentation", Effect: linear.Logit(hopeless) - linear.Logit(s.BaseRate)}}
		return j
	}
	j.Probability = linear.Sigmoid(s.logOdds(row))
	for _, e := range s.Entries {
		t, value := terms()[e.column], row[e.column]
		reason := Reason{Text: t.high, Effect: e.effect(row)}
		if t.low == "" {
			reason.Effect = e.Weight * value
		} else if value < e.Usual {
			reason.Text = t.low
		}
		if e.column < len(c.findings) {
			reason.File, reason.Line = c.findings[e.column].file, c.findings[e.column].line
		}
		if math.Abs(reason.Effect) >= leastEffect {
			j.Reasons = append(j.Reasons, reason)
		}
	}
	slices.SortStableFunc(j.Reasons, func(a, b Reason) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	j.Reasons = slices.Clone(j.Reasons[:min(len(j.Reasons), maxReasons)])
	return j
}

// format is the version of a Model's JSON. A new term needs no new version, since terms are stored by name.
const format = 1

type stored struct {
	Format int               `json:"format"`
	Panels map[family]*panel `json:"panels"`
}

// MarshalJSON implements json.Marshaler.
func (m *Model) MarshalJSON() ([]byte, error) { return json.Marshal(stored{format, m.panels}) }

// UnmarshalJSON implements json.Unmarshaler. It refuses a model that uses a term unknown to this release.
func (m *Model) UnmarshalJSON(data []byte) error {
	var s stored
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	if s.Format > format {
		return fmt.Errorf("the evidence model has format %d and this qtr reads up to %d", s.Format, format)
	}
	if s.Panels[general] == nil {
		return errIncomplete
	}
	for _, p := range s.Panels {
		if p == nil {
			return errIncomplete
		}
		if err := cmp.Or(p.Alone.bind(terms()[:len(cues())]), p.Among.bind(terms())); err != nil {
			return err
		}
	}
	m.panels = s.Panels
	return nil
}

var errIncomplete = errors.New("the evidence model is incomplete")

// bind finds each entry's column by its name.
func (s *scorecard) bind(known []term) error {
	for i := range s.Entries {
		e := &s.Entries[i]
		if e.column = slices.IndexFunc(known, func(t term) bool { return t.name == e.Name }); e.column < 0 {
			return fmt.Errorf("the evidence model uses the cue %q, which this qtr does not know", e.Name)
		}
	}
	return nil
}
