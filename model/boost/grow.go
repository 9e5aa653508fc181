package boost

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A grower builds trees leaf by leaf, always splitting the leaf that gains most. It reuses its memory.
type grower struct {
	Options
	columns []column
	random  *rand.Rand
	usable  []int // features that are not constant
	spare   []histogram

	// Of the tree being grown:
	features                  []int
	gradientUnit, hessianUnit float64
	totals, spareTotals       []total
	spareRows                 []int32
	nodes                     []node
	parts                     []part // one per node
}

// A part is the rows that reach one node.
type part struct {
	rows      []int32
	totals    []total // in the order of rows
	sum       total
	depth     int
	low, high float64 // bounds that monotone constraints put on the values below
	histogram histogram
	best      split
}

func newGrower(columns []column, options Options, random *rand.Rand) *grower {
	n := len(columns[0].bins)
	g := &grower{Options: options, columns: columns, random: random,
		totals: make([]total, n), spareTotals: make([]total, n), spareRows: make([]int32, n)}
	for f, c := range columns {
		if slices.ContainsFunc(c.bins, func(bin uint8) bool { return bin != c.bins[0] }) {
			g.usable = append(g.usable, f)
		}
	}
	return g
}

// grow returns a tree, valid until the next call, whose root is node 0. It reorders rows.
func (g *grower) grow(rows []int32, slopes []slope) []node {
	g.features = slices.Clone(g.draw(g.usable, g.ColumnFraction))
	g.nodes, g.parts = g.nodes[:0], g.parts[:0]
	totals, sum := g.quantise(rows, slopes)
	g.addLeaf(part{rows: rows, totals: totals, sum: sum, low: math.Inf(-1), high: math.Inf(1)})
	g.study(&g.parts[0])
	for open, leaves := []int{0}, 1; leaves < g.Leaves; leaves++ {
		open = slices.DeleteFunc(open, func(at int) bool { return g.parts[at].best.gain == 0 })
		if len(open) == 0 {
			break
		}
		best := slices.MaxFunc(open, func(a, b int) int { return g.parts[a].best.compare(g.parts[b].best) })
		g.divide(best, leaves+1 < g.Leaves)
		open = append(open, len(g.parts)-2, len(g.parts)-1)
	}
	// An inner node takes the mean value of the rows below it, which is what Explain measures from.
	for at := len(g.nodes) - 1; at >= 0; at-- {
		g.release(&g.parts[at])
		if left := g.nodes[at].left; left != 0 {
			leftShare := float32(len(g.parts[left].rows)) / float32(len(g.parts[at].rows))
			g.nodes[at].value = leftShare*g.nodes[left].value + (1-leftShare)*g.nodes[left+1].value
		}
	}
	return g.nodes
}

// draw moves a random fraction of the features to the front and returns it.
func (g *grower) draw(features []int, fraction float64) []int {
	if fraction >= 1 || len(features) == 0 {
		return features
	}
	n := share(len(features), fraction)
	for i := range n {
		j := i + g.random.IntN(len(features)-i)
		features[i], features[j] = features[j], features[i]
	}
	return features[:n]
}

// quantise turns slopes into fixed point, in units so fine that the sums just fit.
func (g *grower) quantise(rows []int32, slopes []slope) (totals []total, sum total) {
	gradients, hessians := 1e-100, 1e-100
	for _, row := range rows {
		gradients, hessians = gradients+math.Abs(slopes[row].gradient), hessians+slopes[row].hessian
	}
	g.gradientUnit, g.hessianUnit = gradients/(1<<52), hessians/(1<<(62-countBits))
	perGradient, perHessian := 1/g.gradientUnit, 1/g.hessianUnit
	totals = g.totals[:len(rows)]
	for i, row := range rows {
		totals[i] = total{int64(slopes[row].gradient * perGradient), int64(slopes[row].hessian*perHessian+0.5)<<countBits | 1}
		sum.add(totals[i])
	}
	return totals, sum
}

func (g *grower) addLeaf(p part) {
	value, _ := g.fit(&p, p.sum)
	g.nodes = append(g.nodes, node{value: float32(value * g.LearningRate)})
	g.parts = append(g.parts, p)
}

// divide applies a leaf's best split, and studies the two new leaves if more splits may follow.
func (g *grower) divide(at int, more bool) {
	parent := &g.parts[at]
	s := parent.best
	n := g.partition(parent)
	left := part{rows: parent.rows[:n], totals: parent.totals[:n], sum: s.left}
	right := part{rows: parent.rows[n:], totals: parent.totals[n:], sum: parent.sum.minus(s.left)}
	for _, child := range []*part{&left, &right} {
		child.depth, child.low, child.high = parent.depth+1, parent.low, parent.high
	}
	if direction := g.Monotone[s.feature]; direction != 0 {
		leftValue, _ := g.fit(parent, left.sum)
		rightValue, _ := g.fit(parent, right.sum)
		if middle := (leftValue + rightValue) / 2; direction > 0 {
			left.high, right.low = middle, middle
		} else {
			left.low, right.high = middle, middle
		}
	}
	small, large := &left, &right
	if len(small.rows) > len(large.rows) {
		small, large = large, small
	}
	if more && g.divisible(large) {
		if parent.histogram != nil {
			small.histogram = g.count(small, g.features)
			large.histogram, parent.histogram = parent.histogram, nil
			large.histogram.subtract(small.histogram, g.columns, g.features)
		}
		g.study(small)
		g.study(large)
	}
	g.release(parent)
	parent.best.gain = 0
	g.nodes[at] = node{feature: uint16(s.feature), threshold: g.columns[s.feature].edges[s.bin-1],
		missingLeft: s.missingLeft, left: int32(len(g.nodes))}
	g.addLeaf(left)
	g.addLeaf(right)
}

// partition moves the rows that go left to the front, in order and without branching, and counts them.
func (g *grower) partition(p *part) int {
	var goesLeft [maxBins + 1]uint8
	for bin := range int(p.best.bin) + 1 {
		if p.best.sendsLeft(uint8(bin)) {
			goesLeft[bin] = 1
		}
	}
	bins, left, right := g.columns[p.best.feature].bins, 0, 0
	rows, totals, spareRows, spareTotals := p.rows, p.totals, g.spareRows, g.spareTotals
	for i, row := range rows {
		t, step := totals[i], int(goesLeft[bins[row]])
		rows[left], totals[left], spareRows[right], spareTotals[right] = row, t, row, t
		left, right = left+step, right+1-step
	}
	copy(rows[left:], spareRows)
	copy(totals[left:], spareTotals)
	return left
}

func (g *grower) divisible(p *part) bool {
	if p.depth >= g.Depth || len(p.rows) < 2*g.MinRows {
		return false
	}
	// A forest's trees grow until their leaves are pure. There, a slope is its row's label times a weight.
	label := func(t total) float64 {
		return float64(t.gradient) * g.gradientUnit / (float64(t.hessianAndCount>>countBits) * g.hessianUnit)
	}
	first := label(p.totals[0])
	return !g.Forest || slices.ContainsFunc(p.totals, func(t total) bool { return !(math.Abs(label(t)-first) < 1e-5) })
}

// study finds a leaf's best split. The histogram is kept only if the leaf's children can subtract from it.
func (g *grower) study(p *part) {
	if g.divisible(p) {
		features := g.draw(g.features, g.NodeColumnFraction)
		if p.histogram == nil {
			p.histogram = g.count(p, features)
		}
		for at, feature := range features {
			g.trySplits(p, feature, p.histogram[at][:len(g.columns[feature].edges)+1])
		}
	}
	if p.best.gain == 0 || g.NodeColumnFraction < 1 {
		g.release(p)
	}
}

func (g *grower) count(p *part, features []int) histogram {
	var h histogram
	if last := len(g.spare) - 1; last >= 0 {
		h, g.spare = g.spare[last], g.spare[:last]
	} else {
		h = make(histogram, len(features))
	}
	h.fill(g.columns, features, p.rows, p.totals)
	return h
}

func (g *grower) release(p *part) {
	if p.histogram != nil {
		g.spare, p.histogram = append(g.spare, p.histogram), nil
	}
}

// addScores adds the last tree's output to the score of every row.
func (g *grower) addScores(scores []float64, unseen []int32) {
	for at, n := range g.nodes {
		if n.left == 0 {
			for _, row := range g.parts[at].rows {
				scores[row] += float64(n.value)
			}
		}
	}
	g.addUnseen(0, scores, unseen)
}

// addUnseen sends rows down from a node together, which reads each column in order.
func (g *grower) addUnseen(at int32, scores []float64, rows []int32) {
	n := g.nodes[at]
	if n.left == 0 {
		for _, row := range rows {
			scores[row] += float64(n.value)
		}
		return
	}
	p := part{rows: rows, totals: g.totals[:len(rows)], best: g.parts[at].best}
	left := g.partition(&p)
	g.addUnseen(n.left, scores, rows[:left])
	g.addUnseen(n.left+1, scores, rows[left:])
}
