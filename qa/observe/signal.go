package observe

import (
	"math"
	"slices"
)

// A Signal is a named measure of a candidate. An observer leaves out those that it cannot measure.
type Signal struct {
	Name  string
	Value float64
	// File and Line say where it shows, if that is known.
	File string
	Line int
}

// A Term explains a signal to the scorecard and to people.
type Term struct {
	// Name identifies the signal in model files. If its meaning changes, it gets a new name.
	Name  string
	Prior Prior
	// High and Low word a value above and below the usual one. Low is empty for a signal that is 0 for most patches.
	High, Low string
	// Pool is true for a signal that depends on the other candidates.
	Pool bool
	// Retired is true for a signal that only stored models weigh.
	Retired bool
}

// A Prior is the direction and strength that a signal's weight starts from.
// Fitting never moves the weight to the other side of 0, so that reasons stay sensible.
type Prior float64

// The priors, from the worst sign to a good one.
const (
	Fatal   Prior = -8
	Suspect Prior = -3
	Against Prior = -1
	Neutral Prior = 0
	Favours Prior = 1
)

// Has reports whether a signal was measured.
func (e *Evidence) Has(name string) bool {
	return slices.ContainsFunc(e.Signals, func(s Signal) bool { return s.Name == name })
}

// OneIf is the value of a signal that either shows or does not.
func OneIf(shows bool) float64 {
	if shows {
		return 1
	}
	return 0
}

// Magnitude is the value of a signal that counts something. The first few count most.
func Magnitude[N int | float64](n N) float64 { return math.Log1p(float64(n)) }
