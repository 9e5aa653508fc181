package network

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"qtr/model/bert"
	"qtr/model/ort"
)

// A pair is a report and a description to be scored together.
type pair struct{ report, description *bert.Embedding }

// A term is one part of the loss: the log-odds of the pair above should exceed those of the
// pair below. A side left empty has log-odds 0, which makes the term plain cross-entropy.
type term struct {
	above, below pair
	weight       float32
}

// A batch is the terms that one run of the training graph sees.
type batch []term

// A packing lays a batch's distinct texts end to end in lanes, so that each
// is read once however many pairs it is in, and almost no work goes to padding.
type packing struct {
	texts []*bert.Embedding
	// firstRow is where a text's tokens begin among all tokens. Row 0 is the padding token.
	firstRow     map[*bert.Embedding]int
	rows         int
	steps, lanes int
	// layout gives the token at each step, direction and lane; places is its inverse.
	layout, places []int64
}

// A sheet is a report with as many of its pairs as fit in one row of the attention.
type sheet struct {
	report *bert.Embedding
	pairs  []int
	tokens int
}

// sheetTokens balances copying a report for each sheet against padding the sheets to one length.
const sheetTokens = 96

// inputs returns the training graph's inputs after the parameters. Dropout needs a source of randomness.
func (b batch) inputs(w *Weights, dropout float64, random *rand.Rand) []ort.Tensor {
	// Pair 0 collects the padding of the sheets, and stands for a term's empty side.
	pairs, index := []pair{{}}, map[pair]int{{}: 0}
	for _, t := range b {
		for _, p := range []pair{t.above, t.below} {
			if _, seen := index[p]; !seen {
				index[p] = len(pairs)
				pairs = append(pairs, p)
			}
		}
	}
	signs, weights := make([]float32, len(b)*len(pairs)), make([]float32, len(b))
	for i, t := range b {
		row := signs[i*len(pairs):]
		row[index[t.above]]++
		row[index[t.below]]--
		row[0], weights[i] = 0, t.weight
	}
	p := pack(pairs[1:])
	return slices.Concat(
		[]ort.Tensor{p.tokens(w, dropout, random), ort.Ints(p.layout, p.steps, directions, p.lanes)},
		p.sheets(pairs),
		[]ort.Tensor{ort.Floats(signs, len(b), len(pairs)), ort.Floats(weights, len(b), 1), ort.Ints(p.places, p.rows, directions)})
}

func pack(pairs []pair) *packing {
	p := &packing{firstRow: map[*bert.Embedding]int{}, rows: 1}
	for _, pair := range pairs {
		for _, text := range []*bert.Embedding{pair.report, pair.description} {
			if _, seen := p.firstRow[text]; !seen {
				p.firstRow[text] = p.rows
				p.rows += text.Len()
				p.texts = append(p.texts, text)
			}
		}
	}
	longestFirst := slices.Clone(p.texts)
	slices.SortStableFunc(longestFirst, func(a, b *bert.Embedding) int { return cmp.Compare(b.Len(), a.Len()) })
	// Every text is preceded by one padding token, so place 0 always holds a zero state.
	p.steps = longestFirst[0].Len() + 1
	var used []int
	laneOf, startOf := make([]int, len(longestFirst)), make([]int, len(longestFirst))
	for i, text := range longestFirst {
		lane := slices.IndexFunc(used, func(steps int) bool { return steps+1+text.Len() <= p.steps })
		if lane < 0 {
			lane, used = len(used), append(used, 0)
		}
		laneOf[i], startOf[i] = lane, used[lane]+1
		used[lane] += 1 + text.Len()
	}
	p.lanes = len(used)
	p.layout, p.places = make([]int64, p.steps*directions*p.lanes), make([]int64, p.rows*directions)
	for i, text := range longestFirst {
		for token := range text.Len() {
			for direction, offset := range [directions]int{token, text.Len() - 1 - token} {
				place := ((startOf[i]+offset)*directions+direction)*p.lanes + laneOf[i]
				reading := (p.firstRow[text]+token)*directions + direction
				p.layout[place], p.places[reading] = int64(reading), int64(place)
			}
		}
	}
	return p
}

// tokens standardises the vectors. Dropout removes the same inputs from all tokens of a text.
func (p *packing) tokens(w *Weights, dropout float64, random *rand.Rand) ort.Tensor {
	stride := w.width + 2
	data, factors := make([]float32, p.rows*stride), make([]float32, w.width)
	data[stride-1] = 1
	for _, text := range p.texts {
		for j := range factors {
			factors[j] = w.scale / float32(1-dropout)
			if dropout > 0 && random.Float64() < dropout {
				factors[j] = 0
			}
		}
		for token := range text.Len() {
			row := data[(p.firstRow[text]+token)*stride:][:stride]
			for j, value := range text.Row(token) {
				row[j] = (value - w.centre[j]) * factors[j]
			}
			row[w.width] = 1
		}
	}
	return ort.Floats(data, p.rows, stride)
}

// sheets returns, for each sheet, the places of its report's states, the report's mask,
// the places of its descriptions' states, and the pair that each of those belongs to.
func (p *packing) sheets(pairs []pair) []ort.Tensor {
	var sheets []sheet
	var reportTokens, descriptionTokens int
	for i := 1; i < len(pairs); i++ {
		report, length := pairs[i].report, pairs[i].description.Len()
		n := slices.IndexFunc(sheets, func(s sheet) bool { return s.report == report && s.tokens+length <= sheetTokens })
		if n < 0 {
			n, sheets = len(sheets), append(sheets, sheet{report: report})
		}
		sheets[n].pairs = append(sheets[n].pairs, i)
		sheets[n].tokens += length
		reportTokens, descriptionTokens = max(reportTokens, report.Len()), max(descriptionTokens, sheets[n].tokens)
	}
	placesOf := func(text *bert.Embedding) []int64 {
		return p.places[p.firstRow[text]*directions:][:text.Len()*directions]
	}
	reportPlaces, mask := make([]int64, len(sheets)*reportTokens*directions), make([]float32, len(sheets)*reportTokens)
	descriptionPlaces, pairOf := make([]int64, len(sheets)*descriptionTokens*directions), make([]int64, len(sheets)*descriptionTokens)
	for n, s := range sheets {
		copy(reportPlaces[n*reportTokens*directions:], placesOf(s.report))
		for token := s.report.Len(); token < reportTokens; token++ {
			mask[n*reportTokens+token] = closed
		}
		next := n * descriptionTokens
		for _, i := range s.pairs {
			copy(descriptionPlaces[next*directions:], placesOf(pairs[i].description))
			for range pairs[i].description.Len() {
				pairOf[next] = int64(i)
				next++
			}
		}
	}
	return []ort.Tensor{
		ort.Ints(reportPlaces, len(sheets), reportTokens, directions),
		ort.Floats(mask, len(sheets), 1, reportTokens),
		ort.Ints(descriptionPlaces, len(sheets), descriptionTokens, directions),
		ort.Ints(pairOf, len(sheets), descriptionTokens),
	}
}
