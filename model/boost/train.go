// Package boost trains and runs ensembles of decision trees on histograms: gradient boosting
// and random forests. The same data, options and seed give the same model on any number of cores.
package boost

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Train fits an ensemble. It does not change or keep data.
func Train(ctx context.Context, data Data, options Options) (*Model, error) {
	if err := data.check(); err != nil {
		return nil, err
	}
	n, width := len(data.Rows), len(data.Rows[0])
	options = options.withDefaults(width)
	if err := options.check(data); err != nil {
		return nil, err
	}
	columns, err := binColumns(ctx, data.Rows, options.Bins)
	if err != nil {
		return nil, err
	}
	objective := newObjective(data, options)
	model := &Model{width: width, base: objective.start(), logOdds: options.Loss != Squared}
	scores := slices.Repeat([]float64{model.base}, n)
	for i, offset := range data.Offsets {
		scores[i] += offset
	}
	random := rand.New(rand.NewPCG(options.Seed, 0))
	grower := newGrower(columns, options, random)
	slopes := make([]slope, n)
	var seen, unseen []int32
	for range options.Trees {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		objective.slopes(scores, slopes)
		seen, unseen = sampleRows(seen[:0], unseen[:0], slopes, options, random)
		root := int32(len(model.nodes))
		tree := grower.grow(seen, slopes)
		if !options.Forest {
			grower.addScores(scores, unseen)
		}
		for _, node := range tree {
			if node.left != 0 {
				node.left += root
			}
			model.nodes = append(model.nodes, node)
		}
		model.roots = append(model.roots, root)
	}
	return model, nil
}

// sampleRows chooses the rows of one tree. A row that a bootstrap draws twice has its slope doubled.
func sampleRows(seen, unseen []int32, slopes []slope, options Options, random *rand.Rand) (_, _ []int32) {
	if options.Forest {
		draws := make([]float64, len(slopes))
		for range share(len(slopes), options.RowFraction) {
			draws[random.IntN(len(draws))]++
		}
		for i, times := range draws {
			if times > 0 {
				slopes[i] = slope{slopes[i].gradient * times, slopes[i].hessian * times}
				seen = append(seen, int32(i))
			}
		}
		return seen, unseen
	}
	for i := range slopes {
		if options.RowFraction >= 1 || random.Float64() < options.RowFraction {
			seen = append(seen, int32(i))
		} else {
			unseen = append(unseen, int32(i))
		}
	}
	return seen, unseen
}

// share is a fraction of n, and at least 1.
func share(n int, fraction float64) int {
	return max(1, int(math.Round(float64(n)*fraction)))
}
