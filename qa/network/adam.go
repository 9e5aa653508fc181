package network

import (
	"math"

	"qtr/model/ort"
)

const (
	momentumDecay = 0.9
	varianceDecay = 0.999
	averageDecay  = 0.98
)

// adam holds the optimiser's running means for one tensor of parameters.
type adam struct {
	rate               float64
	momentum, variance []float32
	steps              float64
}

func newAdam(parameters ort.Tensor, rate float64) *adam {
	return &adam{rate: rate, momentum: make([]float32, len(parameters.Floats)), variance: make([]float32, len(parameters.Floats))}
}

func (a *adam) step(parameters, gradient []float32) {
	a.steps++
	rate := float32(a.rate * math.Sqrt(1-math.Pow(varianceDecay, a.steps)) / (1 - math.Pow(momentumDecay, a.steps)))
	for i, slope := range gradient {
		momentum := momentumDecay*a.momentum[i] + (1-momentumDecay)*slope
		variance := varianceDecay*a.variance[i] + (1-varianceDecay)*slope*slope
		a.momentum[i], a.variance[i] = momentum, variance
		parameters[i] -= rate * momentum / (float32(math.Sqrt(float64(variance))) + 1e-8)
	}
}

// follow moves a running average towards the parameters, quickly while there are few steps to average.
func (a *adam) follow(average, parameters []float32) {
	share := float32(max(1-averageDecay, 3/(a.steps+2)))
	for i, value := range parameters {
		average[i] += share * (value - average[i])
	}
}
