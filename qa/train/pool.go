package train

import (
	"context"
	"slices"

	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/agreement"
	"qtr/qa/scorecard"
)

// A pool is examples that are ranked together, sorted by their changes.
type pool struct {
	members []example
	// forDeveloper is true if the pool is there only to place the developer's fix among the rest.
	forDeveloper bool
}

// poolsOf parts a bug's examples by era. The developer's fix joins a copy of the last, so that no tool's patch is compared with it.
func poolsOf(bug []example) []pool {
	var pools []pool
	var fixes []example
	for _, e := range bug {
		switch last := len(pools) - 1; {
		case e.byDeveloper:
			fixes = append(fixes, e)
		case last < 0 || pools[last].members[0].era != e.era:
			pools = append(pools, pool{members: []example{e}})
		default:
			pools[last].members = append(pools[last].members, e)
		}
	}
	if len(pools) > 0 && len(fixes) > 0 {
		pools = append(pools, pool{slices.Concat(pools[len(pools)-1].members, fixes), true})
	}
	for _, p := range pools {
		slices.SortStableFunc(p.members, func(a, b example) int { return byChange(a.Candidate, b.Candidate) })
	}
	return pools
}

// besideRivals returns each member's signals with those of agreement, or nil if the pool has fewer than two changes to compare.
func besideRivals(ctx context.Context, p pool, alone *scorecard.Card) ([][]observe.Signal, error) {
	task := (&observe.Task{Candidates: candidatesOf(p.members)}).Without((*observe.Candidate).RuledOut)
	task.Candidates = slices.CompactFunc(task.Candidates, func(a, b *observe.Candidate) bool { return byChange(a, b) == 0 })
	if len(task.Candidates) < 2 {
		return nil, nil
	}
	for i, shared := range task.Candidates {
		task.Candidates[i] = new(*shared)
		task.Candidates[i].Score = linear.Sigmoid(alone.LogOdds(shared.Signals))
	}
	found, err := agreement.Observer{}.Observe(ctx, task)
	if err != nil {
		return nil, err
	}
	signals := make([][]observe.Signal, len(p.members))
	for i, e := range p.members {
		if at, compared := slices.BinarySearchFunc(task.Candidates, e.Candidate, byChange); compared {
			signals[i] = slices.Concat(e.Signals, found[at].Signals)
		}
	}
	return signals, nil
}
