package eval

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/internal/fold"
)

// A row is one patch to score.
type row struct {
	id      string
	bug     *corpus.Bug
	correct bool
	// description is set on the protocols of pairs. Elsewhere the built-in describer gives it.
	description string
	pair        *corpus.Pair
	patch       *corpus.Patch // nil for a pair whose diff is not known
	peer        *corpus.PeerVerdict
	role        role
	// original is the counted row that a regenerated or mismatched row varies.
	original int
	// stranger, if set, is the bug whose report the patch is judged against.
	stranger *corpus.Bug
}

// A role says why a row is scored. Only counted rows are trained on and enter the results.
// The others are probes, which the model of their bug's fold scores for one comparison each.
type role int

const (
	counted role = iota
	// peerJudged is a patch that published detectors judged, with their study's label.
	peerJudged
	// regenerated is a developer's patch with generated text in place of its commit message.
	regenerated
	// mismatched is a developer's patch with the report of another bug of its fold.
	mismatched
	// developerFix is the real fix of a bug that has counted rows.
	developerFix
	// otherBug and otherProject are counted rows with a stranger's report.
	otherBug
	otherProject
)

func (r row) byDeveloper() bool { return r.pair != nil && r.pair.Origin == corpus.Developer }

// selectRows returns a protocol's counted rows, followed by its probes.
func selectRows(c *corpus.Corpus, protocol string) ([]row, error) {
	var rows []row
	switch protocol {
	case Paper, Generated:
		rows = pairRows(c, protocol)
	case Tools:
		rows = patchRows(c, c.ToolRows())
		if len(rows) > 0 {
			rows = slices.Concat(rows, soundnessRows(c, rows), peerRows(c))
		}
	default:
		if !slices.Contains(c.Sets(), protocol) && protocol != corpus.SWE {
			known := append([]string{Tools, Paper, Generated}, c.Sets()...)
			return nil, fmt.Errorf("there is no protocol or data set %q; this corpus has %s", protocol, strings.Join(known, ", "))
		}
		rows = patchRows(c, c.Rows(protocol))
		rows = append(rows, soundnessRows(c, rows)...)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("the corpus has no rows for the protocol %s; 'qtr data stats' shows what it has", protocol)
	}
	return rows, nil
}

func patchRows(c *corpus.Corpus, patches []*corpus.Patch) []row {
	rows := make([]row, len(patches))
	for i, p := range patches {
		rows[i] = row{id: p.ID, bug: c.Bug(p.Bug), correct: p.Correct(), patch: p}
	}
	return rows
}

func peerRows(c *corpus.Corpus) []row {
	patches := map[string]*corpus.Patch{}
	for _, p := range c.Patches {
		patches[p.ID] = p
	}
	var rows []row
	for _, v := range c.PeerVerdicts {
		if bug := c.Bug(v.Bug); bug.Title != "" && patches[v.Patch] != nil {
			rows = append(rows, row{id: v.Patch, bug: bug, correct: v.Correct(), patch: patches[v.Patch], peer: v, role: peerJudged})
		}
	}
	return rows
}

func pairRows(c *corpus.Corpus, protocol string) []row {
	patches := map[string]*corpus.Patch{}
	for _, p := range c.Patches {
		for _, id := range append([]string{p.QuatrainID}, p.QuatrainIDs...) {
			patches[id] = p
		}
	}
	var rows, probes []row
	for i, pair := range c.Pairs {
		r := row{id: pair.ID, bug: c.Bug(pair.Bug), correct: pair.Correct(), description: pair.Generated, pair: pair, patch: patches[pair.ID]}
		if protocol == Paper && r.byDeveloper() {
			r.description = cmp.Or(pair.Message, pair.Generated)
			probe := row{id: r.id, bug: r.bug, correct: r.correct, original: i}
			probe.role, probe.description = regenerated, pair.Generated
			probes = append(probes, probe)
			probe.role, probe.description = mismatched, r.description
			probes = append(probes, probe)
		}
		rows = append(rows, r)
	}
	return append(rows, probes...)
}

// A split is one seed's folds. Its rows are the study's, in order, with the mismatched reports drawn.
type split struct {
	seed  uint64
	rows  []row
	folds []int
}

func newSplit(rows []row, k int, seed uint64) *split {
	var groups []string
	for _, r := range rows {
		if r.role == counted {
			groups = append(groups, r.bug.Group)
		}
	}
	sp := &split{seed, slices.Clone(rows), fold.ByGroup(groups, k, seed)}
	foldOf, bugsOf := map[string]int{}, make([][]*corpus.Bug, k)
	for i, group := range groups {
		if _, seen := foldOf[group]; !seen {
			foldOf[group] = sp.folds[i]
			bugsOf[sp.folds[i]] = append(bugsOf[sp.folds[i]], rows[i].bug)
		}
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for i, r := range rows[len(groups):] {
		f, known := foldOf[r.bug.Group]
		if !known {
			// No counted row has this group, so any fold may score it.
			f = random.IntN(k)
			foldOf[r.bug.Group] = f
		}
		sp.folds = append(sp.folds, f)
		if r.role == mismatched {
			others := slices.DeleteFunc(slices.Clone(bugsOf[f]), func(b *corpus.Bug) bool { return b.Group == r.bug.Group })
			if len(others) > 0 {
				sp.rows[len(groups)+i].bug = others[random.IntN(len(others))]
			}
		}
	}
	return sp
}

// parts returns the counted rows outside a fold, and all rows inside it.
func (sp *split) parts(held int) (train, test []int) {
	train, test = fold.Split(sp.folds, held)
	return slices.DeleteFunc(train, func(i int) bool { return sp.rows[i].role != counted }), test
}

// gather returns one property of some rows.
func gather[T any](rows []row, at []int, property func(row) T) []T {
	values := make([]T, len(at))
	for i, r := range at {
		values[i] = property(rows[r])
	}
	return values
}

func labelOf(r row) bool   { return r.correct }
func bugOf(r row) string   { return r.bug.ID }
func groupOf(r row) string { return r.bug.Group }
