// Package fold splits rows for cross-validation, the same way for the same seed.
package fold

import (
	"math/rand/v2"
	"slices"
)

// ByGroup gives each row one of k folds, so that a group lies in one fold and the folds' numbers of
// groups differ by at most one. The order of the rows plays no part. With fewer than k groups, the last folds are empty.
func ByGroup(groups []string, k int, seed uint64) []int {
	names := slices.Compact(slices.Sorted(slices.Values(groups)))
	foldOf := make(map[string]int, len(names))
	for i, at := range rand.New(rand.NewPCG(seed, 0)).Perm(len(names)) {
		foldOf[names[at]] = i % k
	}
	folds := make([]int, len(groups))
	for row, group := range groups {
		folds[row] = foldOf[group]
	}
	return folds
}

// ByRow spreads each label evenly over k folds. It ignores groups, so it leaks between related rows.
func ByRow(labels []bool, k int, seed uint64) []int {
	folds, order, dealt := make([]int, len(labels)), rand.New(rand.NewPCG(seed, 0)).Perm(len(labels)), 0
	for _, label := range []bool{true, false} {
		for _, row := range order {
			if labels[row] == label {
				folds[row] = dealt % k
				dealt++
			}
		}
	}
	return folds
}

// Split lists the rows outside and inside one fold.
func Split(folds []int, held int) (train, test []int) {
	for row, fold := range folds {
		if fold == held {
			test = append(test, row)
		} else {
			train = append(train, row)
		}
	}
	return train, test
}

// Pick returns the items at the given rows.
func Pick[T any](items []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = items[row]
	}
	return picked
}
