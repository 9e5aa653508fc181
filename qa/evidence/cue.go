package evidence

import (
	"math"
	"slices"
	"sync"

	"qtr/data/change"
)

// A lean is which way a cue is believed to point, and how strongly, before any example is seen.
// Fitting moves a weight from its lean but never to the other side of 0, so reasons stay sensible.
type lean float64

const (
	fatal   lean = -8
	suspect lean = -3
	against lean = -1
	neutral lean = 0
	favours lean = 1
)

// A term is one line of a scorecard.
type term struct {
	// name identifies the term in model files. If its meaning changes, it gets a new name.
	name string
	lean lean
	// high and low tell a value above and below the usual. A term without low is 0 for most changes, and is told when it is not.
	high, low string
}

// A cue is a term that is read from one change. It sets one of its functions.
type cue struct {
	term
	measure func(*facts) float64
	// shows makes a flag, which is raised if it is true of any step.
	shows func(*site) bool
	// showsBeside makes a flag of the files other than the main ones. It returns the line that raises it.
	showsBeside func(*change.File) (line int, raised bool)
}

var cues = sync.OnceValue(func() []cue { return slices.Concat(editCues, conditionCues, flowCues, tieCues, fileCues) })

func (c cue) find(f *facts) finding {
	switch {
	case c.measure != nil:
		found := finding{value: c.measure(f)}
		if len(f.sites) > 0 {
			found.file, found.line = f.sites[0].hunk.file.Path, f.sites[0].line.Number
		}
		return found
	case c.shows != nil:
		if at := slices.IndexFunc(f.sites, c.shows); at >= 0 {
			return finding{1, f.sites[at].hunk.file.Path, f.sites[at].line.Number}
		}
	default:
		for _, file := range f.otherFiles {
			if line, raised := c.showsBeside(file); raised {
				return finding{1, file.Path, line}
			}
		}
	}
	return finding{}
}

func flag(raised bool) float64 {
	if raised {
		return 1
	}
	return 0
}

// magnitude tames a count, so that the first few matter most.
func magnitude[N int | float64](n N) float64 { return math.Log1p(float64(n)) }
