package rival

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
	"qtr/locate/rival/internal/neural"
)

// The paper's cut-offs and number of bins. It does not say how many days make commits near.
const (
	paperVerdicts = 100
	paperPairs    = 8
	bins          = 10
	nearDays      = 3
)

// ErrNeedsLLM reports that LLM-SPL was to run without a language model.
var ErrNeedsLLM = errors.New("llm-spl needs an LLM")

// LLMSPL is the pipeline of LLM-SPL (arXiv 2409.06816): VCMatch; VCMatch again with the LLM's
// verdicts; and a wide-and-deep network, gated with graph attention over the commits' ties.
type LLMSPL struct {
	First  VCMatch       `json:"first"`
	Second VCMatch       `json:"second"`
	Scale  scale         `json:"scale"`
	Params neural.Params `json:"params"`
}

// withVerdicts appends F1, which is 1 where the LLM says yes and 0 for no and for what it was not asked.
func withVerdicts(ctx context.Context, c *rank.Case, judge *rank.Judge, rows [][]float32, scores func() []float64) ([][]float32, error) {
	wider := make([][]float32, len(rows))
	for i, row := range rows {
		wider[i] = append(slices.Clip(row), 0)
	}
	if judge == nil {
		return wider, nil
	}
	top := rank.Top(scores(), cmp.Or(judge.Verdicts, paperVerdicts))
	answers, err := judge.Fixes(ctx, c, top)
	for i, answer := range answers {
		wider[top[i]][vcMatchWidth] = feature.Flag(answer > 0.5)
	}
	return wider, err
}

// graph joins parent and child, one person's commits of a few days, and the best commits that the LLM says go together (F2).
func graph(ctx context.Context, c *rank.Case, judge *rank.Judge, scores func() []float64) ([][]int, error) {
	neighbours := make([][]int, len(c.Candidates))
	for i, a := range c.Candidates {
		for j, b := range c.Candidates {
			first, second := c.Index.Facts(a.Commit), c.Index.Facts(b.Commit)
			near := max(first.Committed-second.Committed, second.Committed-first.Committed) <= nearDays*history.Day
			adjacent := slices.Contains(c.Index.Parents(max(a.Commit, b.Commit)), int32(min(a.Commit, b.Commit)))
			if i != j && (adjacent || near && (first.Author == second.Author || first.Committer == second.Committer)) {
				neighbours[i] = append(neighbours[i], j)
			}
		}
	}
	if judge == nil {
		return neighbours, nil
	}
	top := rank.Top(scores(), cmp.Or(judge.Pairs, paperPairs))
	together, err := judge.Together(ctx, c, top)
	for i, answers := range together {
		for j, answer := range answers {
			if answer > 0.5 && !slices.Contains(neighbours[top[i]], top[j]) {
				neighbours[top[i]] = append(neighbours[top[i]], top[j])
			}
		}
	}
	return neighbours, err
}

func (l *LLMSPL) network(rows [][]float32, neighbours [][]int) neural.Network {
	return func(t *neural.Tape) *neural.Node {
		scaled := l.Scale.matrix(rows)
		handcrafted := vcMatchWidth - 2*embeddingWidth
		binned := mat.NewDense(len(rows), handcrafted*bins, nil)
		for i := range rows {
			for j, value := range scaled.RawRowView(i)[:handcrafted] {
				binned.Set(i, j*bins+min(bins-1, max(0, int(2*value+bins/2))), 1)
			}
		}
		x := neural.Input(scaled)
		deep := t.Layers("deep", x, 32, 16)
		alone := t.Sum(t.Layers("deep out", t.Rectify(deep), 1), t.Sum(t.Layers("wide", x, 1), t.Layers("bins", neural.Input(binned), 1)))
		messages := t.Layers("messages", neural.Input(mat.DenseCopyOf(scaled.Slice(0, len(rows), vcMatchWidth-embeddingWidth, vcMatchWidth))), 16)
		tied := t.GraphAttention("second", t.GraphAttention("first", t.Join(messages, deep), neighbours, 4, 4), neighbours, 4, 4)
		return t.Gate(t.Layers("gate", t.Join(deep, tied), 1), alone, t.Layers("graph out", tied, 1))
	}
}

// Fit implements rank.Ranker. An example without a judge counts as one about which the LLM said no.
func (l *LLMSPL) Fit(ctx context.Context, examples []rank.Example, seed uint64) error {
	rows, err := allVCMatchRows(ctx, examples)
	if err != nil {
		return err
	}
	if err := l.First.fit(ctx, examples, rows, seed); err != nil {
		return err
	}
	for i, e := range examples {
		if rows[i], err = withVerdicts(ctx, e.Case, e.Judge, rows[i], func() []float64 { return l.First.scores(rows[i]) }); err != nil {
			return err
		}
	}
	if err := l.Second.fit(ctx, examples, rows, seed); err != nil {
		return err
	}
	graphs := make([][][]int, len(examples))
	for i, e := range examples {
		if graphs[i], err = graph(ctx, e.Case, e.Judge, func() []float64 { return l.Second.scores(rows[i]) }); err != nil {
			return err
		}
	}
	l.Scale = l.Second.Network.Scale
	l.Params, err = neural.Train(ctx, len(examples), func(i int) (neural.Network, []int8) { return l.network(rows[i], graphs[i]), labelsOf(examples[i]) }, neural.Focal, seed)
	return err
}

// Rank implements rank.Ranker.
func (l *LLMSPL) Rank(ctx context.Context, c *rank.Case, judge *rank.Judge) ([]rank.Stage, error) {
	if judge == nil {
		return nil, ErrNeedsLLM
	}
	rows, err := vcMatchRows(ctx, c)
	if err != nil {
		return nil, err
	}
	first := l.First.scores(rows)
	if rows, err = withVerdicts(ctx, c, judge, rows, func() []float64 { return first }); err != nil {
		return nil, err
	}
	second := l.Second.scores(rows)
	neighbours, err := graph(ctx, c, judge, func() []float64 { return second })
	if err != nil {
		return nil, err
	}
	third := rank.Probabilities(l.Params.Run(l.network(rows, neighbours)))
	return []rank.Stage{{Name: "ranking 0", Scores: first}, {Name: "ranking 1", Scores: second}, {Name: "ranking 2", Scores: third}}, nil
}

// Check implements rank.Ranker.
func (l *LLMSPL) Check([]string) error {
	const commits = 1
	if !l.Scale.fits(vcMatchWidth+1) || !l.Params.Complete(l.network([][]float32{make([]float32, vcMatchWidth+1)}, make([][]int, commits))) {
		return errShape
	}
	return cmp.Or(l.First.check(vcMatchWidth), l.Second.check(vcMatchWidth+1))
}
