package fold

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestGroupsStayWholeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(200) {
		groups, k := make([]string, 1+random.IntN(80)), 2+random.IntN(9)
		for i := range groups {
			groups[i] = strconv.Itoa(random.IntN(30))
		}
		folds, order := ByGroup(groups, k, seed), random.Perm(len(groups))
		if !slices.Equal(ByGroup(Pick(groups, order), k, seed), Pick(folds, order)) {
			t.Fatalf("seed %d: the folds depend on the order of rows", seed)
		}
		sizes := make([]int, k)
		for held := range k {
			train, test := Split(folds, held)
			tested := slices.Compact(slices.Sorted(slices.Values(Pick(groups, test))))
			sizes[held] = len(tested)
			if len(train)+len(test) != len(groups) ||
				slices.ContainsFunc(Pick(groups, train), func(g string) bool { return slices.Contains(tested, g) }) {
				t.Fatalf("seed %d: fold %d loses rows or shares a group", seed, held)
			}
		}
		if slices.Max(sizes)-slices.Min(sizes) > 1 {
			t.Fatalf("seed %d: folds of %v groups", seed, sizes)
		}
	}
}

func TestSeedsDiffer(t *testing.T) {
	groups := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	if slices.Equal(ByGroup(groups, 4, 1), ByGroup(groups, 4, 2)) {
		t.Error("two seeds gave the same folds")
	}
}

func TestByRowSpreadsLabels(t *testing.T) {
	labels := slices.Repeat([]bool{true, false, false, false}, 10)
	positives := make([]int, 5)
	for row, fold := range ByRow(labels, 5, 1) {
		if labels[row] {
			positives[fold]++
		}
	}
	if !slices.Equal(positives, []int{2, 2, 2, 2, 2}) {
		t.Errorf("positives per fold = %v", positives)
	}
}
