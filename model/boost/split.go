package boost

import (
	"cmp"
	"math"
)

// minGain keeps rounding noise from splitting a leaf.
const minGain = 1e-9

// A split sends left the rows whose feature lies in bins 1 to bin. Its gain is 0 if there is none.
type split struct {
	gain        float64
	feature     int
	bin         uint8
	missingLeft bool
	left        total
}

func (s split) compare(other split) int { return cmp.Compare(s.gain, other.gain) }

func (s split) sendsLeft(bin uint8) bool {
	if bin == 0 {
		return s.missingLeft
	}
	return bin <= s.bin
}

// fit is the best value that p's bounds allow for some of its rows, and twice the loss that this saves.
func (g *grower) fit(p *part, sum total) (value, saving float64) {
	gradient, hessian := float64(sum.gradient)*g.gradientUnit, g.hessian(sum)
	if hessian < g.MinHessian {
		return 0, math.Inf(-1)
	}
	hessian += g.L2
	if value = -gradient / hessian; value < p.low {
		value = p.low
	} else if value > p.high {
		value = p.high
	}
	return value, -value * (2*gradient + hessian*value)
}

func (g *grower) hessian(sum total) float64 {
	return float64(sum.hessianAndCount>>countBits) * g.hessianUnit
}

// trySplits improves p.best with the thresholds of one feature, given the total of each of its bins.
func (g *grower) trySplits(p *part, feature int, bins []total) {
	first, last := 1, len(bins)-1
	for first < last && bins[first].count() == 0 {
		first++
	}
	for first < last && bins[last].count() == 0 {
		last--
	}
	missing := bins[0]
	if missing.count() == 0 {
		last-- // the last threshold only parts the missing from the rest
	}
	var below total
	_, unsplit := g.fit(p, p.sum)
	direction := float64(g.Monotone[feature])
	try := func(bin int, left total, missingLeft bool) {
		right := p.sum.minus(left)
		if left.count() < g.MinRows || right.count() < g.MinRows {
			return
		}
		leftValue, leftSaving := g.fit(p, left)
		rightValue, rightSaving := g.fit(p, right)
		gain := leftSaving + rightSaving - unsplit
		if gain > p.best.gain && gain > minGain && direction*(rightValue-leftValue) >= 0 {
			p.best = split{gain, feature, uint8(bin), missingLeft, left}
		}
	}
	for bin := first; bin <= last; bin++ {
		if bin > first && bins[bin].count() == 0 {
			continue
		}
		below.add(bins[bin])
		if missing.count() == 0 {
			// A value that is missing only later follows the majority.
			try(bin, below, 2*below.count() >= p.sum.count())
			continue
		}
		try(bin, below, false)
		try(bin, below.plus(missing), true)
	}
}
