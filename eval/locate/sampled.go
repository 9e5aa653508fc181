package locate

import (
	"math/rand/v2"
	"slices"

	"qtr/locate"
	"qtr/locate/rank"
	"qtr/locate/terms"
)

const (
	newestCommits    = 1000
	sampledNegatives = 1500
)

// sampledScopes draws LLM-SPL's candidates: a task's fixes, and negatives from the default branch's
// newest commits and the repository's other fixes. All views of an advisory get the same draw.
func sampledScopes(d *locate.Dataset) func(*locate.Task) *rank.Scope {
	pools := map[string][]int{}
	for _, task := range d.Tasks {
		if pools[task.Repo] == nil {
			for commit := task.Index.Len() - 1; commit >= 0 && len(pools[task.Repo]) < newestCommits; commit-- {
				if task.Index.Place(commit).Trunk != 0 {
					pools[task.Repo] = append(pools[task.Repo], commit)
				}
			}
		}
		for commit, label := range task.Labels {
			if label == rank.Fix {
				pools[task.Repo] = append(pools[task.Repo], commit)
			}
		}
	}
	for repo, pool := range pools {
		slices.Sort(pool)
		pools[repo] = slices.Compact(pool)
	}
	return func(task *locate.Task) *rank.Scope {
		if task.Cut != locate.Uncut {
			return nil
		}
		negatives := slices.DeleteFunc(slices.Clone(pools[task.Repo]), func(commit int) bool { return task.Labels[commit] != rank.Other })
		random := rand.New(rand.NewPCG(d.Seed, uint64(terms.Hash(task.ID))))
		random.Shuffle(len(negatives), func(i, j int) { negatives[i], negatives[j] = negatives[j], negatives[i] })
		allowed := make([]bool, task.Index.Len())
		for _, commit := range negatives[:min(len(negatives), sampledNegatives)] {
			allowed[commit] = true
		}
		for commit, label := range task.Labels {
			allowed[commit] = label == rank.Fix
		}
		return &rank.Scope{Allowed: func(commit int) bool { return allowed[commit] }}
	}
}
