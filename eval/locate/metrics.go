package locate

import (
	"math"
	"slices"

	"qtr/locate/rank"
)

// Ranks are the places of an advisory's fixes, from 1 and in order. A fix that missed the shortlist has the place Missed.
type Ranks []int

// Missed is beyond every cut-off.
const Missed = math.MaxInt32

// ranksOf places the fixes among the scores. Ignored commits leave the ranking, and a tie counts against the fix.
func ranksOf(scores []float64, labels []rank.Label, fixes int) Ranks {
	var ranks Ranks
	for i, score := range scores {
		if labels[i] != rank.Fix {
			continue
		}
		place := 1
		for j, other := range scores {
			if labels[j] == rank.Other && other >= score || labels[j] == rank.Fix && (other > score || other == score && j < i) {
				place++
			}
		}
		ranks = append(ranks, place)
	}
	slices.Sort(ranks)
	return append(ranks, slices.Repeat([]int{Missed}, fixes-len(ranks))...)
}

func (r Ranks) last() int { return r[len(r)-1] }

// Recall is 1 if every fix is within the top k, and otherwise 0.
func (r Ranks) Recall(k int) float64 {
	if r.last() <= k {
		return 1
	}
	return 0
}

// Misses is 1 if a fix is not within the top k, and otherwise 0.
func (r Ranks) Misses(k int) float64 { return 1 - r.Recall(k) }

// Effort is how many commits someone reads who stops at the last fix, or gives up after k.
func (r Ranks) Effort(k int) float64 { return float64(min(r.last(), k)) }

// NDCG is the discounted gain of the top k over that of the best possible order.
func (r Ranks) NDCG(k int) float64 {
	var gain, ideal float64
	for i, place := range r[:min(len(r), k)] {
		ideal += 1 / math.Log2(float64(i+2))
		if place <= k {
			gain += 1 / math.Log2(float64(place+1))
		}
	}
	return gain / ideal
}
