package topic

import (
	"maps"
	"math"

	"qtr/internal/words"
	"qtr/qa/observe"
)

// A Vocabulary knows how common each word is in reports and patches: a rare word that two texts share says more.
type Vocabulary struct {
	Bugs int `json:"bugs"`
	// Counts has, for each stem, the number of bugs whose report or patches hold it. Rare stems are left out.
	Counts map[string]int `json:"counts"`
}

// leastCount is the count of the rarest stems that are stored.
const leastCount = 8

// NewVocabulary counts the words of some bugs and their patches.
func NewVocabulary(tasks []*observe.Task) Vocabulary {
	v := Vocabulary{Bugs: len(tasks), Counts: map[string]int{}}
	for _, task := range tasks {
		stems := termsOf(task.Bug.Title + "\n" + task.Bug.Description).stems
		for _, c := range task.Candidates {
			maps.Copy(stems, codeOf(c.Edit).all.stems)
		}
		for stem := range stems {
			v.Counts[stem]++
		}
	}
	maps.DeleteFunc(v.Counts, func(_ string, count int) bool { return count < leastCount })
	return v
}

// rarity is a stem's inverse document frequency. It is a multiple of 1/64, so that sums are exact in any order.
func (v *Vocabulary) rarity(stem string) float64 {
	return math.Round(64*math.Log1p(float64(v.Bugs)/float64(max(v.Counts[stem], leastCount/2)))) / 64
}

// A weight adds up the rarities of some stems.
type weight struct{ sum, squares, most float64 }

// weigh measures the stems of a set or, if others is not nil, those that are in it too.
func (v *Vocabulary) weigh(stems, others words.Set[string]) (w weight) {
	for stem := range stems {
		if others == nil || others.Has(stem) {
			r := v.rarity(stem)
			w = weight{w.sum + r, w.squares + r*r, max(w.most, r)}
		}
	}
	return w
}
